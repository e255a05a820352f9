package dev.pubsub;

import org.jspecify.annotations.Nullable;

/**
 * Where a log-fed subscription would resume. While the mailbox has work its consumer moves it; while the mailbox is
 * idle it follows the feed, under the mailbox's monitor. Positions cannot be compared, so the feed's step numbers keep it
 * from moving back.
 */
final class Checkpoint {
    private volatile @Nullable Position position;
    private long step = Long.MAX_VALUE;

    @Nullable
    Position position() {
        return position;
    }

    void start(Position start, Fanout.Progress reached) {
        position = start;
        step = reached.step();
    }

    void passed(@Nullable Position done) {
        position = done;
    }

    void arrived(Arrival arrival, boolean idle) {
        step = arrival.step;
        if (idle) {
            position = arrival.start();
        }
    }

    /** The progress must have been read before the mailbox was found idle. */
    void catchUp(Fanout.Progress reached) {
        if (reached.step() >= step) {
            start(reached.position(), reached);
        }
    }
}
