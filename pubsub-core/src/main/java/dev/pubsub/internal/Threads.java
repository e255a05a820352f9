package dev.pubsub.internal;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Makes and awaits the library's threads. */
public final class Threads {
    private static final AtomicInteger COUNT = new AtomicInteger();

    private Threads() {}

    /** An unstarted daemon, which inherits no thread-local state from whichever thread happens to need it. */
    public static Thread daemon(String role, Runnable body) {
        Thread thread = new Thread(null, body, "pubsub-" + role + "-" + COUNT.incrementAndGet(), 0, false);
        thread.setDaemon(true);
        return thread;
    }

    /** Waits for another thread to end, until a {@link System#nanoTime} deadline or an interrupt. */
    public static void join(Thread thread, long deadline) {
        try {
            if (thread != Thread.currentThread()) {
                TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
