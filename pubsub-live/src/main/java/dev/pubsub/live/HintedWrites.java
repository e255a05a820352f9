package dev.pubsub.live;

import dev.pubsub.live.Event.Op;
import dev.pubsub.live.bson.ValueKey;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * Other nodes' writes of which this node has heard the hint, but not yet the announcement. An observer here may show such
 * a write and answer it with a synthetic change. That has to follow the announcement, which would otherwise end it.
 */
final class HintedWrites {
    private record Write(Listener via, String origin, ValueKey id) {}

    private record Wait(long since, CompletableFuture<Void> over) {}

    private final Map<Write, Wait> waits = new ConcurrentHashMap<>();
    private final Duration limit;

    HintedWrites(Duration limit) {
        this.limit = limit;
    }

    /** Comes before the reader gets the event, so that no observer can be quicker. */
    void hearing(Listener via, Event event) {
        if (event.op() == Op.HINT) {
            Write write = write(via, event);
            end(write); // A writer hints one write at a time, so an earlier one is over.
            // With no registry, nothing else ends the wait for a writer that has died.
            waits.values().removeIf(wait -> System.nanoTime() - wait.since() > limit.toNanos());
            waits.put(write, new Wait(System.nanoTime(), new CompletableFuture<>()));
        }
    }

    /** Comes once the reader has the event, so that an answer is queued after it here too. */
    void heard(Listener via, Event event) {
        if (event.op() != Op.HINT && !event.synthetic() && !waits.isEmpty()) {
            end(write(via, event));
        }
    }

    /** The listener is closed, or may have missed events. */
    void forget(Listener via) {
        endAll(write -> write.via().equals(via));
    }

    void forgetWriter(String origin) {
        endAll(write -> write.origin().equals(origin));
    }

    /** Waits until the writes to this document are announced, or have been under way for the whole limit. */
    void await(ValueKey id) {
        waits.forEach((write, wait) -> {
            if (write.id().equals(id)) {
                Waiting.succeeds(wait.over(), limit.minusNanos(System.nanoTime() - wait.since()));
            }
        });
    }

    private void endAll(Predicate<Write> which) {
        waits.keySet().stream().filter(which).forEach(this::end);
    }

    private void end(Write write) {
        Wait wait = waits.remove(write);
        if (wait != null) {
            wait.over().complete(null);
        }
    }

    private static Write write(Listener via, Event event) {
        return new Write(via, event.origin(), event.requireId());
    }
}
