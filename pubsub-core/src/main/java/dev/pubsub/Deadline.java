package dev.pubsub;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * A time by which a wait must end. An interrupt ends any wait too, and stays set.
 *
 * @param nanoTime that time, by {@link System#nanoTime}
 */
record Deadline(long nanoTime) {
    /** Longer than any program runs, and short enough that sums of nanoseconds do not overflow. */
    static final Duration FOREVER = Duration.ofDays(36_500);

    private static final long MAX_POLL_NANOS = 1_000_000;

    static Deadline after(Duration wait) {
        return new Deadline(System.nanoTime() + (wait.compareTo(FOREVER) < 0 ? wait : FOREVER).toNanos());
    }

    boolean isOver() {
        return nanosLeft() <= 0 || Thread.currentThread().isInterrupted();
    }

    /** Whether the future ended in time, well or not. */
    boolean await(Future<?> future) {
        try {
            if (!future.isDone()) {
                future.get(nanosLeft(), TimeUnit.NANOSECONDS);
            }
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return future.isDone();
        } catch (ExecutionException | TimeoutException | RuntimeException e) {
            return future.isDone();
        }
    }

    /** Polls, for the rare waits that are not worth a signal on a hot path. */
    boolean awaitTrue(BooleanSupplier condition) {
        for (long pause = 10_000; !condition.getAsBoolean(); pause = Math.min(MAX_POLL_NANOS, 2 * pause)) {
            if (isOver()) {
                return false;
            }
            LockSupport.parkNanos(pause);
        }
        return true;
    }

    /** Waits once on a monitor that the caller holds, for at most {@code maxMillis}. */
    void waitOn(Object monitor, long maxMillis) {
        try {
            TimeUnit.NANOSECONDS.timedWait(monitor, Math.min(nanosLeft(), TimeUnit.MILLISECONDS.toNanos(maxMillis)));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** How a wait of this length ended without success, for an error. */
    static String gaveUp(Duration wait) {
        long millis = wait.toMillis();
        return Thread.currentThread().isInterrupted()
                ? "when the thread was interrupted"
                : "after " + (millis % 1000 == 0 ? millis / 1000 + " s" : millis + " ms");
    }

    long nanosLeft() {
        return nanoTime - System.nanoTime();
    }
}
