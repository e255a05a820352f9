package dev.pubsub.spi;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The backend said no, and no retry can cure it: wrong credentials, a missing permission, unusable storage. */
public final class RefusedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Set<String> topics;

    /** The message is shown to users: it names the cause, and never a password. */
    public RefusedException(String message, @Nullable Throwable cause) {
        this(message, cause, Set.of());
    }

    /**
     * Refuses only these topics of a batch. A plain link has published the others. Any other link has stored nothing,
     * and gets the batch again without them. Of a subscribe it refuses the interests with these {@linkplain
     * Interest#name names}, and the link has added the others.
     */
    public RefusedException(String message, @Nullable Throwable cause, Set<String> topics) {
        super(message, cause);
        this.topics = Set.copyOf(topics);
    }

    /** Empty unless the refusal is only of some topics. */
    public Set<String> topics() {
        return topics;
    }
}
