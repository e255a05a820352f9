package dev.pubsub;

import static java.util.Objects.requireNonNull;

import dev.pubsub.spi.Slice;
import org.jspecify.annotations.Nullable;

/** A slice on its way into the mailboxes that want it, which share its messages. */
final class Arrival {
    final @Nullable String entry;
    /** Whether this node broadcast it. */
    final boolean own;
    /** Its number among all that the feed has passed. */
    final long step;
    /** How many repeats the feed has dropped before it. */
    final long repeats;

    private final Slice slice;
    private Item.@Nullable Messages messages;

    Arrival(Slice slice, @Nullable String entry, boolean own, long step, long repeats) {
        this.slice = slice;
        this.entry = entry;
        this.own = own;
        this.step = step;
        this.repeats = repeats;
    }

    Item.Messages messages() {
        if (messages == null) {
            messages = Item.Messages.of(slice, entry);
        }
        return messages;
    }

    Position start() {
        return Position.before(requireNonNull(entry), slice.index());
    }

    Position end() {
        return Position.before(requireNonNull(entry), slice.index() + 1);
    }
}
