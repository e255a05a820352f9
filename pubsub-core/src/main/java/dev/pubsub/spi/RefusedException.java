package dev.pubsub.spi;

import org.jspecify.annotations.Nullable;

/** The backend said no, and no retry can cure it: wrong credentials, a missing permission, unusable storage. */
public final class RefusedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The message is shown to users: it names the cause, and never a password. */
    public RefusedException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
