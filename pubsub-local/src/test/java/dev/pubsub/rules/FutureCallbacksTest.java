package dev.pubsub.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.PubSub;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What closing does to the callbacks of broadcasts' futures. */
class FutureCallbacksTest extends Rig {
    @Test
    void rule14_closeRunsNoCallbackItselfSoNoneCanHoldItPastItsTimeout() {
        PubSub node = impatientNode();
        cut(node);
        Thread closer = Thread.currentThread();
        AtomicInteger runByCloser = new AtomicInteger();
        CountDownLatch over = new CountDownLatch(1);
        for (int i = 0; i < 40; i++) {
            CompletableFuture<Void> stored = node.broadcast("t", "unsent");
            for (int callback = 0; callback < 2; callback++) {
                stored.whenComplete((unused, failure) -> {
                    if (Thread.currentThread() == closer) {
                        runByCloser.incrementAndGet();
                    } else {
                        blockUndisturbed(over, PATIENCE.toMillis());
                    }
                });
            }
        }

        node.close();
        over.countDown();

        assertThat(runByCloser).hasValue(0);
    }

    @Test
    void rule14_closeLetsARunningCallbackFinishWhileThereIsTime() {
        PubSub node = node();
        cut(node);
        CountDownLatch started = new CountDownLatch(1);
        CompletableFuture<Boolean> undisturbed = node.broadcast("t", "saved").thenApply(unused -> {
            started.countDown();
            return blockUndisturbed(new CountDownLatch(1), 2_000);
        });
        network.heal(node);
        await().until(() -> started.getCount() == 0);

        node.close();

        assertThat(done(undisturbed)).as("finished without an interrupt").isTrue();
    }

    private static boolean blockUndisturbed(CountDownLatch until, long millis) {
        try {
            var unused = until.await(millis, TimeUnit.MILLISECONDS);
            return true;
        } catch (InterruptedException e) {
            return false;
        }
    }
}
