package dev.pubsub.local;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Executor;

/**
 * Runs deliveries on the threads that call the network, each lane's one at a time and in order.
 *
 * <p>Its monitor guards every field, and is not held during a delivery. A lane with work is either in {@code ready} or
 * with one thread. A delivery that calls the network again only posts, so the stack stays flat.
 */
final class Courier {
    private final Queue<Lane> ready = new ArrayDeque<>();
    private final Set<Thread> delivering = new HashSet<>();

    /** What it is given runs at the next {@link #deliver()}. */
    Executor lane() {
        return new Lane();
    }

    /** Returns once all that was posted has run, or is left to a call that is still delivering. */
    void deliver() {
        synchronized (this) {
            if (ready.isEmpty() || !delivering.add(Thread.currentThread())) {
                return;
            }
        }
        while (true) {
            Lane lane;
            List<Runnable> round;
            synchronized (this) {
                lane = ready.poll();
                if (lane == null) {
                    delivering.remove(Thread.currentThread());
                    return;
                }
                round = lane.posted;
                lane.posted = new ArrayList<>();
            }
            round.forEach(Runnable::run);
            synchronized (this) {
                lane.busy = !lane.posted.isEmpty();
                if (lane.busy) {
                    ready.add(lane);
                }
            }
        }
    }

    private final class Lane implements Executor {
        private List<Runnable> posted = new ArrayList<>();
        private boolean busy;

        @Override
        public void execute(Runnable delivery) {
            synchronized (Courier.this) {
                posted.add(delivery);
                if (!busy) {
                    busy = true;
                    ready.add(this);
                }
            }
        }
    }
}
