package dev.pubsub;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Local messages that stand, as one item, at the end of every queue of an {@link Audience}. Until somebody seals it, a
 * broadcast joins it with one compare-and-set, however many subscribers there are. The first consumer to reach it seals
 * it, so runs are single messages when subscribers are idle and long when they are busy.
 *
 * <p>{@code state} packs the sealed flag, the count and the bytes. A writer claims a slot there and then fills it, so
 * whoever seals waits for the claimed slots.
 */
final class Run {
    /** Long enough to spread the cost of queueing thin, and short enough to stay in a core's cache. */
    static final int MAX_LENGTH = 1024;

    /** Only a flood makes a run this long, and there one collision stands for many near misses. */
    private static final int BUSY_LENGTH = 32;

    private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(Message[].class);
    private static final long SEALED = Long.MIN_VALUE;
    private static final int COUNT_SHIFT = 40;
    private static final long BYTES_MASK = (1L << COUNT_SHIFT) - 1;

    private final Audience audience;
    private final int version;
    private final Message[] slots;
    private final AtomicLong state;
    private final long atMillis = System.currentTimeMillis();
    private int maxCount;
    private long maxBytes = BYTES_MASK;
    private volatile Item.@Nullable Messages sealed;

    Run(Audience audience, int version, int length, Message first) {
        this.audience = audience;
        this.version = version;
        slots = new Message[length];
        slots[0] = first;
        maxCount = length;
        state = new AtomicLong((1L << COUNT_SHIFT) + first.size());
    }

    /** Keeps it within one queue's room. Called only before other broadcasters can see it. */
    void limit(long count, long bytes) {
        maxCount = (int) Math.min(maxCount, count);
        maxBytes = Math.min(maxBytes, bytes);
    }

    /** Whether it stands in the queues of that version of its audience. */
    boolean isFor(int version) {
        return this.version == version;
    }

    boolean hasRoom(int size) {
        return hasRoom(state.get(), size);
    }

    boolean offer(Message message) {
        int size = message.size();
        int collisions = 0;
        for (long now = state.get(); hasRoom(now, size); now = state.get()) {
            if (state.compareAndSet(now, now + (1L << COUNT_SHIFT) + size)) {
                SLOT.setRelease(slots, count(now), message);
                return true;
            }
            if ((++collisions > 1 || count(now) >= BUSY_LENGTH) && !isSealed()) {
                // Cores that fight over one word are slower together than one alone, so the loser steps aside briefly.
                LockSupport.parkNanos(1);
            }
        }
        return false;
    }

    boolean isSealed() {
        return state.get() < 0;
    }

    int count() {
        return count(state.get());
    }

    long bytes() {
        return state.get() & BYTES_MASK;
    }

    /** Ends it, if nobody has, and returns its messages. */
    @SuppressWarnings("ThreadPriorityCheck") // A slot stays empty for long only if its writer has lost its core.
    Item.Messages seal() {
        Item.Messages messages = sealed;
        if (messages == null) {
            long last = state.getAndUpdate(now -> now | SEALED);
            int count = count(last);
            for (int i = 1; i < count; i++) {
                while (SLOT.getAcquire(slots, i) == null) {
                    Thread.yield();
                }
            }
            messages = new Item.Messages(slots, 0, count, last & BYTES_MASK, atMillis);
            sealed = messages;
            audience.forget(this);
        }
        return messages;
    }

    private boolean hasRoom(long state, int size) {
        return state >= 0 && count(state) < maxCount && (state & BYTES_MASK) + size <= maxBytes;
    }

    private static int count(long state) {
        return (int) ((state & ~SEALED) >>> COUNT_SHIFT);
    }
}
