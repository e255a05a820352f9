package dev.pubsub;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Completes the futures that users hold, on a pool, because completing one runs its callbacks. */
final class Completions {
    /** Half the pool: callbacks that block on a later batch must leave threads to complete that one. */
    private static final int MAX_THREADS_PER_GROUP = 128;

    private final Executor pool;
    private final Set<Group<?>> unfinished = ConcurrentHashMap.newKeySet();

    Completions(Executor pool) {
        this.pool = pool;
    }

    /** Fails the futures if there is a failure, and gives them the value otherwise. */
    <T> void complete(List<? extends CompletableFuture<T>> futures, @Nullable T value, @Nullable Throwable failure) {
        if (!futures.isEmpty()) {
            Group<T> group = new Group<>(futures, value, failure);
            unfinished.add(group);
            pool.execute(group);
        }
    }

    /** Waits until the futures handed over so far are done. It polls, as {@code get} would run their callbacks. */
    boolean await(Deadline deadline) {
        return List.copyOf(unfinished).stream()
                .flatMap(group -> group.futures.stream())
                .allMatch(future -> deadline.awaitTrue(future::isDone));
    }

    /** Waits until their callbacks have returned too, but for the one that this thread is in. */
    void awaitCallbacks(Deadline deadline) {
        await(deadline);
        deadline.awaitTrue(() -> unfinished.stream().allMatch(group -> group.runners.contains(Thread.currentThread())));
    }

    private final class Group<T> implements Runnable {
        private final List<? extends CompletableFuture<T>> futures;
        private final @Nullable T value;
        private final @Nullable Throwable failure;
        private final AtomicInteger next = new AtomicInteger();
        private final Collection<Thread> runners = new ConcurrentLinkedQueue<>();
        private final AtomicInteger done = new AtomicInteger();

        Group(List<? extends CompletableFuture<T>> futures, @Nullable T value, @Nullable Throwable failure) {
            this.futures = futures;
            this.value = value;
            this.failure = failure;
        }

        @Override
        public void run() {
            runners.add(Thread.currentThread());
            if (next.get() < futures.size() - 1 && runners.size() < MAX_THREADS_PER_GROUP) {
                // A callback may block, even on a later future of this group, so another thread must be able to go on.
                pool.execute(this);
            }
            int completed = 0;
            for (int i = next.getAndIncrement(); i < futures.size(); i = next.getAndIncrement()) {
                if (failure == null) {
                    futures.get(i).complete(value);
                } else {
                    futures.get(i).completeExceptionally(failure);
                }
                completed++;
            }
            runners.remove(Thread.currentThread());
            if (done.addAndGet(completed) == futures.size()) {
                unfinished.remove(this);
            }
        }
    }
}
