package dev.pubsub.testkit;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** The kit's one way to wait. Its limit is generous, since only a failing test waits that long. */
final class Wait {
    static final Duration LIMIT = Duration.ofSeconds(60);

    private Wait() {}

    static void until(String what, Callable<Boolean> condition) {
        polling().alias(what).until(condition);
    }

    static void untilAsserted(ThrowingRunnable assertion) {
        polling().untilAsserted(assertion);
    }

    /** The stage's result. Its failure is the cause of a {@code CompletionException}. */
    static <T> T result(CompletionStage<T> stage) {
        return stage.toCompletableFuture()
                .copy()
                .orTimeout(LIMIT.toSeconds(), TimeUnit.SECONDS)
                .join();
    }

    static ConditionFactory polling() {
        return Awaitility.await()
                .atMost(LIMIT)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .pollInSameThread()
                .dontCatchUncaughtExceptions();
    }
}
