package dev.pubsub.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SerialTest {
    private final Serial serial =
            new Serial(task -> Threads.daemon("relief", task).start());

    @Test
    void runsEveryTaskAloneAndInItsThreadsOrder() throws Exception {
        int threads = 4;
        int each = 50_000;
        // Unguarded on purpose: an overlap or a missing fence loses an element.
        List<Integer> ran = new ArrayList<>();
        CountDownLatch done = new CountDownLatch(threads);

        Race.run(threads, thread -> {
            IntStream.range(thread * each, (thread + 1) * each).forEach(task -> serial.execute(() -> ran.add(task)));
            serial.execute(done::countDown);
        });
        Race.await(done);

        int[] next = new int[threads];
        assertThat(ran.stream()
                        .filter(task -> task % each != next[task / each]++)
                        .count())
                .isZero();
        assertThat(next).containsOnly(each);
    }

    @Test
    void keepsTheOrderWhileAnotherThreadHasQueuedATaskAndNotYetCountedIt() throws Exception {
        List<String> ran = new ArrayList<>();
        Runnable slow = () -> ran.add("slow");
        CountDownLatch busy = new CountDownLatch(1);
        CountDownLatch queued = new CountDownLatch(1);
        CountDownLatch resume = new CountDownLatch(1);
        Serial pausing = new Serial(Runnable::run, new ConcurrentLinkedQueue<>() {
            @Override
            public boolean add(Runnable task) {
                super.add(task);
                if (task == slow) {
                    queued.countDown();
                    Race.await(resume);
                }
                return true;
            }
        });

        Race.run(2, thread -> {
            if (thread == 0) {
                Race.await(busy);
                pausing.execute(slow);
                return;
            }
            pausing.execute(() -> {
                busy.countDown();
                Race.await(queued);
                pausing.execute(() -> ran.add("first"));
            });
            pausing.execute(() -> ran.add("second"));
            resume.countDown();
        });

        assertThat(ran).containsExactly("slow", "first", "second");
    }

    @Test
    void letsASubmitterGoWhileTasksKeepComing() {
        CountDownLatch returned = new CountDownLatch(1);
        CountDownLatch ended = new CountDownLatch(1);

        serial.execute(new Runnable() {
            @Override
            public void run() {
                serial.execute(returned.getCount() == 0 ? ended::countDown : this);
            }
        });
        returned.countDown();

        Race.await(ended);
        assertThat(ended.getCount()).isZero();
    }

    @Test
    void isNotReenteredAndOutlivesAFailure() {
        List<String> ran = new ArrayList<>();

        serial.execute(() -> {
            serial.execute(() -> ran.add("inner"));
            ran.add("outer");
            throw new IllegalStateException("on purpose");
        });
        serial.execute(() -> ran.add("later"));

        assertThat(ran).containsExactly("outer", "inner", "later");
    }
}
