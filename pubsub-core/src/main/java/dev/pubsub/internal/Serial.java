package dev.pubsub.internal;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.LoggerFactory;

/**
 * Runs short tasks one at a time and in order, on the threads that submit them. Whoever finds it free runs the task,
 * and any that arrive meanwhile. Unlike a lock it never makes a thread wait and is never re-entered, so a task may call
 * an adapter that calls straight back.
 */
public final class Serial implements Executor {
    /** How many of other threads' tasks a submitter runs before it gets on with its own work. */
    private static final int MAX_FAVOURS = 256;

    private final Executor relief;
    private final Queue<Runnable> waiting;
    private final AtomicInteger unfinished = new AtomicInteger();

    /** The relief takes over when tasks keep coming. */
    public Serial(Executor relief) {
        this(relief, new ConcurrentLinkedQueue<>());
    }

    Serial(Executor relief, Queue<Runnable> waiting) {
        this.relief = relief;
        this.waiting = waiting;
    }

    @Override
    public void execute(Runnable task) {
        // A count of 0 does not mean that nothing waits: a task is queued before it is counted, and its submitter may
        // have run another's in its place.
        if (waiting.isEmpty() && unfinished.compareAndSet(0, 1)) {
            run(task);
        } else {
            waiting.add(task);
            if (unfinished.getAndIncrement() != 0) {
                return;
            }
            run(waiting.remove());
        }
        if (!runWaiting(MAX_FAVOURS)) {
            relief.execute(() -> {
                run(waiting.remove());
                runWaiting(Long.MAX_VALUE);
            });
        }
    }

    /** Called after a task has run. Returns false if it stopped with the next one still to run. */
    private boolean runWaiting(long most) {
        for (long done = 0; unfinished.decrementAndGet() != 0; done++) {
            if (done == most) {
                return false;
            }
            run(waiting.remove());
        }
        return true;
    }

    private static void run(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            LoggerFactory.getLogger(Serial.class).error("An internal task failed", e);
        }
    }
}
