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
    private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();
    private final AtomicInteger unfinished = new AtomicInteger();

    @Override
    public void execute(Runnable task) {
        if (unfinished.compareAndSet(0, 1)) {
            run(task);
        } else {
            waiting.add(task);
            if (unfinished.getAndIncrement() != 0) {
                return;
            }
            run(waiting.remove());
        }
        while (unfinished.decrementAndGet() != 0) {
            run(waiting.remove());
        }
    }

    private static void run(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            LoggerFactory.getLogger(Serial.class).error("An internal task failed", e);
        }
    }
}
