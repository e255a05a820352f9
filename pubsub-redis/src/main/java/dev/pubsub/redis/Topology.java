package dev.pubsub.redis;

import io.lettuce.core.RedisURI;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** Finds the server that takes writes. */
interface Topology extends AutoCloseable {

    /** The primary as of now; on Cluster, the one that owns the slot. */
    CompletableFuture<RedisURI> primary(int slot);

    /** What the latest look-up said, if there was one. */
    default Optional<RedisURI> lastKnown(int slot) {
        return Optional.empty();
    }

    @Override
    default void close() {}

    /** The first answer, so that a frozen server delays nothing. If all fail, a refusal says the most. */
    static <T> CompletableFuture<T> first(List<CompletableFuture<T>> attempts) {
        CompletableFuture<T> first = new CompletableFuture<>();
        AtomicInteger left = new AtomicInteger(attempts.size());
        AtomicReference<Throwable> failure = new AtomicReference<>();
        for (CompletableFuture<T> attempt : attempts) {
            attempt.whenComplete((answer, error) -> {
                if (error == null) {
                    first.complete(answer);
                    return;
                }
                failure.updateAndGet(known -> known != null && Errors.isRefusal(known) ? known : error);
                if (left.decrementAndGet() == 0) {
                    first.completeExceptionally(Errors.explain(failure.get() == null ? error : failure.get()));
                }
            });
        }
        return first;
    }
}
