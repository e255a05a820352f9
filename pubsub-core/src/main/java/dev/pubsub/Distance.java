package dev.pubsub;

import java.time.Duration;

/**
 * Tells from the time that answers take whether a server is far away. A slow answer proves little, as either end may
 * have been busy, while one quick answer settles it. Safe for any thread.
 */
final class Distance {
    /** Above what an idle node, with cold code, takes to ask a server in the same region. */
    private static final long QUICK_NANOS = Duration.ofMillis(5).toNanos();

    private static final int SLOW_ANSWERS = 3;

    private int slow;
    private boolean near;

    synchronized void answeredIn(long nanos) {
        near |= nanos < QUICK_NANOS;
        slow = Math.min(slow + 1, SLOW_ANSWERS);
    }

    synchronized boolean isFar() {
        return !near && slow == SLOW_ANSWERS;
    }
}
