package dev.pubsub.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WorkerPoolTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final WorkerPool pool = new WorkerPool();

    @AfterEach
    void stop() {
        pool.stop(System.nanoTime() + PATIENCE.toNanos());
    }

    @Test
    void runsEveryTaskOnce() throws Exception {
        int each = 50_000;
        AtomicIntegerArray runs = new AtomicIntegerArray(4 * each);
        CountDownLatch done = new CountDownLatch(runs.length());

        Race.run(
                4,
                thread -> IntStream.range(thread * each, (thread + 1) * each)
                        .forEach(task -> pool.execute(() -> {
                            runs.incrementAndGet(task);
                            done.countDown();
                        })));
        Race.await(done);

        assertThat(IntStream.range(0, runs.length()).map(runs::get).distinct()).containsExactly(1);
    }

    /** No later task comes to the rescue of one whose wake-up was lost. */
    @Test
    void aLoneTaskIsSeenByAWorkerThatIsFallingAsleep() {
        SplittableRandom pauses = new SplittableRandom(41);
        for (int i = 0; i < 1_500; i++) {
            CountDownLatch ran = new CountDownLatch(1);
            pool.execute(ran::countDown);
            Race.await(ran);
            for (long until = System.nanoTime() + pauses.nextLong(40_000); until - System.nanoTime() > 0; ) {
                Thread.onSpinWait();
            }
        }
    }

    @Test
    void rule10_growsWhileTasksBlockUpTo256Threads() {
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        CountDownLatch release = new CountDownLatch(1);
        CountDownLatch done = new CountDownLatch(300);
        for (int i = 0; i < 300; i++) {
            pool.execute(() -> {
                threads.add(Thread.currentThread());
                Race.await(release);
                done.countDown();
            });
        }

        await().atMost(PATIENCE).during(Duration.ofMillis(200)).until(() -> threads.size() == 256);
        release.countDown();
        Race.await(done);
        stop();

        assertThat(threads).hasSize(256).allMatch(Thread::isDaemon).noneMatch(Thread::isAlive);
    }

    @Test
    void rule14_stopDoesNotWaitForATaskThatIgnoresIt() {
        CountDownLatch started = new CountDownLatch(1);
        CountDownLatch release = new CountDownLatch(1);
        CountDownLatch ended = new CountDownLatch(1);
        pool.execute(() -> {
            started.countDown();
            while (release.getCount() > 0) {
                Thread.interrupted();
                LockSupport.parkNanos(1_000_000);
            }
            ended.countDown();
        });
        Race.await(started);

        pool.stop(System.nanoTime() + 50_000_000);

        assertThat(ended.getCount()).isOne();
        release.countDown();
    }
}
