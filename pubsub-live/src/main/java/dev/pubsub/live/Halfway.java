package dev.pubsub.live;

import dev.pubsub.live.bson.ValueKey;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/**
 * This node's changes that are being passed to its own queries and to the bus. An observer on the side that has one
 * first may answer it, and the answer must not overtake it on the other side.
 */
final class Halfway {
    private record Change(CompletableFuture<Void> passed, List<Notice> notices) {}

    private final Collection<Change> changes = new ConcurrentLinkedQueue<>();
    private final Duration limit;

    Halfway(Duration limit) {
        this.limit = limit;
    }

    <T> T during(List<Notice> notices, Supplier<T> passToBoth) {
        Change change = new Change(new CompletableFuture<>(), notices);
        changes.add(change);
        try {
            return passToBoth.get();
        } finally {
            changes.remove(change);
            change.passed().complete(null);
        }
    }

    /** Waits until both sides have the changes that name this document. */
    void await(ValueKey id) {
        for (Change change : changes) {
            if (change.notices().stream()
                    .anyMatch(notice -> id.equals(notice.event().id()))) {
                Waiting.succeeds(change.passed(), limit);
            }
        }
    }
}
