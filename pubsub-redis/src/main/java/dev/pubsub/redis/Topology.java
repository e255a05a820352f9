package dev.pubsub.redis;

import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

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

    /**
     * The first answer, so that a frozen server delays nothing. If all fail, a refusal says the most; but it
     * is final only if all refuse, since a server that is down might have answered.
     */
    static <T> CompletableFuture<T> first(List<CompletableFuture<T>> attempts) {
        CompletableFuture<T> first = new CompletableFuture<>();
        AtomicInteger left = new AtomicInteger(attempts.size());
        Queue<RuntimeException> failures = new ConcurrentLinkedQueue<>();
        for (CompletableFuture<T> attempt : attempts) {
            attempt.whenComplete((answer, error) -> {
                if (error == null) {
                    first.complete(answer);
                    return;
                }
                failures.add(Errors.explain(error));
                if (left.decrementAndGet() == 0) {
                    RuntimeException telling = failures.stream()
                            .filter(Errors::isRefusal)
                            .findFirst()
                            .orElse(failures.element());
                    boolean unanimous = failures.stream().allMatch(Errors::isRefusal);
                    first.completeExceptionally(unanimous ? telling : new RedisException(telling.getMessage()));
                }
            });
        }
        return first;
    }
}
