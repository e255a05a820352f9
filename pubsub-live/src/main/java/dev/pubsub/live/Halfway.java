package dev.pubsub.live;

import dev.pubsub.live.bson.ValueKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * This node's changes that are being passed to its own queries and to the bus. An observer on the side that has one
 * first may answer it, and the answer must not overtake it on the other side.
 */
final class Halfway {
    private static final class Change {
        final Thread maker = Thread.currentThread();
        final CompletableFuture<Void> passed = new CompletableFuture<>();
        final List<Notice> notices;

        Change(List<Notice> notices) {
            this.notices = notices;
        }

        boolean names(ValueKey id) {
            return notices.stream().anyMatch(notice -> id.equals(notice.event().id()));
        }
    }

    private record Deferred(List<Change> behind, Runnable action) {
        boolean isDue() {
            return behind.stream().allMatch(change -> change.passed.isDone());
        }
    }

    private final List<Change> changes = new ArrayList<>();
    private final List<Deferred> deferred = new ArrayList<>();
    private final Duration limit;

    /** A wait ends at half the timeout: the maker may be waiting for room in the queue of the thread that waits. */
    Halfway(Duration timeout) {
        limit = timeout.dividedBy(2);
    }

    <T> T during(List<Notice> notices, Supplier<T> passToBoth) {
        Change change = new Change(notices);
        synchronized (this) {
            changes.add(change);
        }
        try {
            return passToBoth.get();
        } finally {
            end(change);
        }
    }

    private synchronized void end(Change change) {
        changes.remove(change);
        change.passed.complete(null);
        deferred.stream().filter(Deferred::isDue).forEach(due -> due.action().run());
        deferred.removeIf(Deferred::isDue);
    }

    /** Waits until both sides have the changes to this document that other threads are passing now. */
    void await(ValueKey id) {
        for (Change change : naming(id)) {
            if (!change.maker.equals(Thread.currentThread())) {
                Waiting.succeeds(change.passed, limit);
            }
        }
    }

    /** Runs an action that never blocks, once both sides have the changes to this document. One id's keep their order. */
    synchronized void after(ValueKey id, Runnable action) {
        List<Change> behind = naming(id);
        if (behind.isEmpty()) {
            action.run();
        } else {
            deferred.add(new Deferred(behind, action));
        }
    }

    private synchronized List<Change> naming(ValueKey id) {
        return changes.isEmpty()
                ? List.of()
                : changes.stream().filter(change -> change.names(id)).toList();
    }
}
