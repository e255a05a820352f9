package dev.pubsub;

import dev.pubsub.spi.Slice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Something in a subscription's queue. */
sealed interface Item permits Item.Messages, Item.Missed, Item.Stale, Item.Change, Item.Changes, Item.Barrier, Lag {

    /** Part of an array of messages, which other queues may share. */
    final class Messages implements Item {
        final Message[] array;
        final int from;
        final int to;
        final long bytes;
        final long atMillis;

        Messages(Message[] array, int from, int to, long bytes, long atMillis) {
            this.array = array;
            this.from = from;
            this.to = to;
            this.bytes = bytes;
            this.atMillis = atMillis;
        }

        static Messages of(Message message) {
            return new Messages(new Message[] {message}, 0, 1, message.size(), System.currentTimeMillis());
        }

        /** The slice's messages, with ids if it is of a log entry. */
        static Messages of(Slice slice, @Nullable String entry) {
            List<byte[]> payloads = slice.payloads();
            String sender = Backend.nodeOf(slice.sender());
            Position start = entry == null ? null : Position.before(entry, slice.index());
            Message[] array = new Message[payloads.size()];
            long bytes = 0;
            for (int i = 0; i < array.length; i++) {
                array[i] = new Message(slice.topic(), payloads.get(i), sender, start, i);
                bytes += array[i].size();
            }
            return new Messages(array, 0, array.length, bytes, System.currentTimeMillis());
        }

        int count() {
            return to - from;
        }

        Messages first(int count) {
            return count >= count() ? this : new Messages(array, from, from + count, bytesOf(count), atMillis);
        }

        Messages without(int count) {
            return count == 0 ? this : new Messages(array, from + count, to, bytes - bytesOf(count), atMillis);
        }

        private long bytesOf(int count) {
            long sum = 0;
            for (int i = from; i < from + count; i++) {
                sum += array[i].size();
            }
            return sum;
        }
    }

    /** A gap. */
    record Missed(String reason, OptionalLong count, long atMillis) implements Item {
        private static final int MAX_REASON = 500;

        Missed(String reason, OptionalLong count) {
            this(reason, count, System.currentTimeMillis());
        }

        /** One gap for two with nothing between them. */
        Missed and(Missed next) {
            boolean saidEnough = reason.contains(next.reason) || reason.length() > MAX_REASON;
            boolean counted = count.isPresent() && next.count.isPresent();
            return new Missed(
                    saidEnough ? reason : reason + "; " + next.reason,
                    counted ? OptionalLong.of(count.getAsLong() + next.count.getAsLong()) : OptionalLong.empty(),
                    atMillis);
        }
    }

    /** A break began or is over. */
    record Stale(boolean stale) implements Item {}

    /** A join if there was no member before, a part if there is none after, and otherwise an update. */
    record Change(@Nullable Member before, @Nullable Member after, long atMillis) implements Item {
        void tell(Consumer<Member> join, Consumer<Member> update, Consumer<Member> part) {
            if (after != null) {
                (before == null ? join : update).accept(after);
            } else if (before != null) {
                part.accept(before);
            }
        }
    }

    /** The net changes by member id, for a watcher too far behind to queue each one. */
    final class Changes implements Item {
        final Map<String, Change> byMember = new LinkedHashMap<>();
    }

    /** Completes when all before it is done. */
    record Barrier(CompletableFuture<Void> passed) implements Item {}
}
