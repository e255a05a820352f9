package dev.pubsub.redis;

import dev.pubsub.spi.Receiver;
import org.jspecify.annotations.Nullable;

/**
 * Reports a gap where a link first sees a new epoch of its log, in a push or at a mark. A server that was a replica in
 * between keeps its connections, and may have missed or lost messages. Only the I/O thread calls it.
 */
final class Epochs {
    private final Receiver receiver;

    /** The current epoch's ids up to their number. Comparing text spares parsing each batch's id. */
    private @Nullable String prefix;

    Epochs(Receiver receiver) {
        this.receiver = receiver;
    }

    /** Takes an {@link EntryId}'s text, before the receiver hears of that entry. */
    void see(String id) {
        if (prefix != null && id.startsWith(prefix)) {
            return;
        }
        String log = id.substring(0, id.indexOf('-') + 1);
        if (prefix != null && prefix.startsWith(log)) {
            receiver.gap(StreamLog.NEW_PRIMARY);
        }
        prefix = id.substring(0, id.lastIndexOf('-') + 1);
    }
}
