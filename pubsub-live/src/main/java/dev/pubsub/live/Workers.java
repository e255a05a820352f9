package dev.pubsub.live;

import dev.pubsub.PubSubException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The threads of one {@link LiveDatabase}.
 *
 * <p>Callbacks share a queue, guarded by this object. Once it is filled one more thread is always on its way, so
 * no callback waits behind a blocked one, yet ten thousand quick ones need only a few threads. The library's own tasks
 * bypass that queue and its limit: a callback may be waiting for one of them.
 */
final class Workers {
    private static final int MAX_CALLBACK_THREADS = 256;
    private static final AtomicInteger NUMBERS = new AtomicInteger();

    private final ThreadPoolExecutor threads;
    private final ScheduledThreadPoolExecutor timer;
    private final Queue<Runnable> callbacks = new ArrayDeque<>();
    private int callbackThreads;
    private boolean oneOnItsWay;

    Workers() {
        ThreadFactory daemons = task -> {
            Thread thread = new Thread(task, "pubsub-live-" + NUMBERS.incrementAndGet());
            thread.setDaemon(true);
            return thread;
        };
        var dropOnceClosed = new ThreadPoolExecutor.DiscardPolicy();
        threads = new ThreadPoolExecutor(
                0, Integer.MAX_VALUE, 30, TimeUnit.SECONDS, new SynchronousQueue<>(), daemons, dropOnceClosed);
        timer = new ScheduledThreadPoolExecutor(1, daemons, dropOnceClosed);
        timer.setRemoveOnCancelPolicy(true);
    }

    /** A pause that doubles from a tenth of a second to about six seconds. */
    static Duration backOff(int failures) {
        return Duration.ofMillis(100L << Math.min(failures, 6));
    }

    /** Runs one of the library's tasks at once. */
    void run(Runnable task) {
        threads.execute(task);
    }

    /** Runs a task that never blocks, after a delay. */
    Future<?> later(Duration delay, Runnable task) {
        return timer.schedule(task, TimeUnit.NANOSECONDS.convert(delay), TimeUnit.NANOSECONDS);
    }

    /** Queues users' code, which must not throw. Either of the next two methods must follow. */
    synchronized void queueCallback(Runnable task) {
        callbacks.add(task);
    }

    /** Has another thread run the queued callbacks. */
    void recruit() {
        if (enlist()) {
            run(this::runCallbacks);
        }
    }

    /** Runs the queued callbacks on this thread, one of the pool's with nothing left to do, which saves waking another. */
    void volunteer() {
        if (enlist()) {
            runCallbacks();
        }
    }

    private synchronized boolean enlist() {
        if (oneOnItsWay || callbacks.isEmpty() || callbackThreads == MAX_CALLBACK_THREADS) {
            return false;
        }
        oneOnItsWay = true;
        callbackThreads++;
        return true;
    }

    private void runCallbacks() {
        synchronized (this) {
            oneOnItsWay = false;
        }
        while (true) {
            Runnable task;
            synchronized (this) {
                task = callbacks.poll();
                if (task == null) {
                    callbackThreads--;
                    return;
                }
            }
            recruit();
            task.run();
            Thread.interrupted(); // One observer's interrupt is not the next one's.
        }
    }

    boolean isOpen() {
        return !threads.isShutdown();
    }

    void checkOpen() {
        if (!isOpen()) {
            throw closed();
        }
    }

    static PubSubException closed() {
        return new PubSubException("The live database is closed");
    }

    void close() {
        boolean interrupted = Thread.interrupted();
        timer.shutdownNow();
        threads.shutdownNow();
        if (interrupted) {
            Thread.currentThread().interrupt();
        } else {
            Thread.interrupted(); // A callback that closes the database has just interrupted itself.
        }
    }
}
