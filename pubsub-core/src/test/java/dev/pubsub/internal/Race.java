package dev.pubsub.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Runs a test's threads against each other. */
public final class Race {
    private static final long PATIENCE_SECONDS = 60;

    /** What one thread does. */
    public interface Runner {
        void run(int thread) throws Exception;
    }

    private Race() {}

    /** Starts the threads together, waits for them, and throws what any of them threw. */
    public static void run(int threads, Runner runner) throws Exception {
        CyclicBarrier start = new CyclicBarrier(threads);
        List<FutureTask<Boolean>> tasks = IntStream.range(0, threads)
                .mapToObj(thread -> new FutureTask<>(() -> {
                    start.await();
                    runner.run(thread);
                    return true;
                }))
                .toList();
        tasks.forEach(task -> Threads.daemon("race", task).start());
        for (FutureTask<Boolean> task : tasks) {
            task.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
        }
    }

    /** Fails unless the latch opens. */
    public static void await(CountDownLatch latch) {
        try {
            assertThat(latch.await(PATIENCE_SECONDS, TimeUnit.SECONDS))
                    .as("%s opened", latch)
                    .isTrue();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
