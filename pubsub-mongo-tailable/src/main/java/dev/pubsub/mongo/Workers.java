package dev.pubsub.mongo;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The threads that wait for the driver, so that core never does. Core has at most four calls unanswered on a link, and
 * the tail takes one more thread; a broken link keeps its threads until their operations time out.
 */
final class Workers implements Executor {
    private static final AtomicInteger NUMBER = new AtomicInteger();

    /** Time for a tail to come back from its wait and for a healthy server to be told to drop the cursors. */
    private static final int GRACE_MILLIS = 3 * CappedLog.AWAIT_MILLIS;

    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();

    // A link that opened while the adapter closed must still be released, so a late task gets a thread of its own.
    private final ExecutorService pool = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            30,
            SECONDS,
            new SynchronousQueue<>(),
            this::newThread,
            (task, closed) -> newThread(task).start());

    @Override
    public void execute(Runnable task) {
        pool.execute(task);
    }

    /** One thread, which its taker shuts down. A task that the previous one's completion submits wakes nobody. */
    ExecutorService newLane() {
        return Executors.newSingleThreadExecutor(this::newThread);
    }

    <T> CompletableFuture<T> call(Callable<T> task) {
        return call(this, task);
    }

    CompletableFuture<Void> run(Action action) {
        return run(this, action);
    }

    @SuppressWarnings("NullAway") // Null is the only value of Void.
    static CompletableFuture<Void> run(Executor executor, Action action) {
        return call(executor, () -> {
            action.run();
            return null;
        });
    }

    private static <T> CompletableFuture<T> call(Executor executor, Callable<T> task) {
        CompletableFuture<T> result = new CompletableFuture<>();
        try {
            executor.execute(() -> {
                try {
                    result.complete(task.call());
                } catch (Throwable e) {
                    result.completeExceptionally(Errors.explain(e));
                }
            });
        } catch (RuntimeException closed) {
            result.completeExceptionally(closed);
        }
        return result;
    }

    /** A thread that is reading from a silent server cannot be interrupted, and ends when its operation times out. */
    void close() {
        pool.shutdown();
        join();
        // A running thread may be closing a client, which an interrupt would leave half closed.
        for (int round = 0; round < 3; round++) {
            threads.stream()
                    .filter(thread -> thread.getState() != Thread.State.RUNNABLE)
                    .forEach(Thread::interrupt);
            join();
        }
    }

    private void join() {
        long deadline = System.nanoTime() + MILLISECONDS.toNanos(GRACE_MILLIS);
        try {
            for (Thread thread : threads) {
                NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Thread newThread(Runnable task) {
        threads.removeIf(old -> old.getState() == Thread.State.TERMINATED);
        Thread thread = new Thread(task, "pubsub-mongo-" + NUMBER.incrementAndGet());
        thread.setDaemon(true);
        threads.add(thread);
        return thread;
    }

    /** Blocking work with no result. */
    interface Action {
        void run() throws InterruptedException;
    }
}
