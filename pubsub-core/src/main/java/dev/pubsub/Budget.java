package dev.pubsub;

import java.util.concurrent.atomic.AtomicLong;

/** The bytes that an adapter's outboxes hold together. The limit is soft: checking and charging are separate steps. */
final class Budget {
    static final long LIMIT = 32 << 20;
    /** How soon a waiter notices that the node is closing. */
    private static final long POLL_MILLIS = 50;

    private final AtomicLong used = new AtomicLong();

    long used() {
        return used.get();
    }

    boolean hasRoom(long bytes) {
        return used.get() + bytes <= LIMIT;
    }

    void charge(long bytes) {
        used.addAndGet(bytes);
    }

    synchronized void release(long bytes) {
        used.addAndGet(-bytes);
        notifyAll();
    }

    /** Waits a little, unless there is room. */
    synchronized void awaitRelease(long bytes, Deadline deadline) {
        if (!hasRoom(bytes)) {
            deadline.waitOn(this, POLL_MILLIS);
        }
    }
}
