package dev.pubsub.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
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
