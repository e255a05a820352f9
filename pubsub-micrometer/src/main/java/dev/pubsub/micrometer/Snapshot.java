package dev.pubsub.micrometer;

import dev.pubsub.PubSub;
import dev.pubsub.Stats;
import io.micrometer.core.instrument.Clock;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Shares one {@code stats()} call, which visits every subscription, among the meters of a scrape. Micrometer does not
 * say where a scrape starts, so a new one is taken to start when a figure is read a second time, or after a pause. The
 * monitor guards all state.
 */
final class Snapshot {
    private static final long MAX_AGE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final PubSub pubsub;
    private final Clock clock;
    private final Set<ToDoubleFunction<Stats>> alreadyRead = new HashSet<>();
    private @Nullable Stats stats;
    private long takenAt;

    Snapshot(PubSub pubsub, Clock clock) {
        this.pubsub = pubsub;
        this.clock = clock;
    }

    synchronized double read(ToDoubleFunction<Stats> figure) {
        if (stats == null || alreadyRead.contains(figure) || clock.monotonicTime() - takenAt > MAX_AGE_NANOS) {
            stats = pubsub.stats();
            takenAt = clock.monotonicTime();
            alreadyRead.clear();
        }
        alreadyRead.add(figure);
        return figure.applyAsDouble(stats);
    }
}
