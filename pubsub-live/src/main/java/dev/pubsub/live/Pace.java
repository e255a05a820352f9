package dev.pubsub.live;

import java.time.Duration;

/**
 * Decides when the reader should let events gather, so that a heavy stream costs the database a hundred reads a second
 * instead of one for nearly each event.
 *
 * <p>Pacing begins after a run of reads at more than 500 a second, and lasts while events keep up that rate. A stream
 * that stops as soon as the reader waits is one whose writer waits for the reader; waiting gains nothing there, so each
 * such attempt doubles the run that the next one takes. Times are {@link System#nanoTime()}'s. Its owner guards it.
 */
final class Pace {
    /** From the start of one paced read to the start of the next, and so the longest that an event is held. */
    static final Duration INTERVAL = Duration.ofMillis(10);

    /** Long enough for the writes of one request to pass as a burst. */
    static final int SHORTEST_RUN = 32;

    private static final int LONGEST_RUN = 1024;

    /** A stream is heavy with less than this between its events. An interval then gathers five or more. */
    private static final long HEAVY_GAP_NANOS = Duration.ofMillis(2).toNanos();

    private int runNeeded = SHORTEST_RUN;
    private int run;
    private long runStart;
    private long lastRead;
    private boolean pacing;
    private boolean gained;

    /** The nanoseconds until the next read is due; not positive if it is. */
    long delay(long now) {
        return pacing ? lastRead + INTERVAL.toNanos() - now : 0;
    }

    /** Notes a read that starts now, for so many events. */
    void read(long now, int events) {
        if (!pacing) {
            count(now);
        } else if (delay(now) <= 0) {
            judge(events * HEAVY_GAP_NANOS >= now - lastRead);
        }
        lastRead = now;
    }

    private void count(long now) {
        if (run == 0 || now - runStart > run * HEAVY_GAP_NANOS + INTERVAL.toNanos()) {
            run = 0;
            runStart = now;
        }
        if (++run == runNeeded) {
            pacing = now - runStart < (run - 1) * HEAVY_GAP_NANOS;
            gained = false;
            run = 0;
        }
    }

    private void judge(boolean heavy) {
        pacing = heavy;
        gained |= heavy;
        runNeeded = gained ? SHORTEST_RUN : Math.min(2 * runNeeded, LONGEST_RUN);
    }
}
