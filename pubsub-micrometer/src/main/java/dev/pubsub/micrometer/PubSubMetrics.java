package dev.pubsub.micrometer;

import dev.pubsub.PubSub;
import dev.pubsub.Stats;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * Shows a node's {@link Stats} as meters named {@code pubsub.*}. It adds no work to a broadcast or a dispatch, and no
 * meter is tagged by topic.
 */
public final class PubSubMetrics implements MeterBinder {
    private record Figure(String name, String description, ToDoubleFunction<Stats> value) {}

    private static final List<Figure> COUNTERS = List.of(
            new Figure("pubsub.messages.out", "Broadcasts accepted, local ones included", Stats::messagesOut),
            new Figure("pubsub.bytes.out", "Payload bytes of the broadcasts accepted", Stats::bytesOut),
            new Figure("pubsub.messages.in", "Messages that came from a backend", Stats::messagesIn),
            new Figure("pubsub.bytes.in", "Payload bytes that came from a backend", Stats::bytesIn),
            new Figure("pubsub.gaps", "Gaps reported to subscriptions", Stats::gaps),
            new Figure("pubsub.reconnects", "Links made again after a break", Stats::reconnects),
            new Figure("pubsub.dispatcher.errors", "Callbacks that threw", Stats::dispatcherErrors),
            new Figure("pubsub.skipped", "Foreign data in a backend that was passed over", Stats::skipped));

    private static final List<Figure> GAUGES = List.of(
            new Figure("pubsub.subscriptions", "Open subscriptions", Stats::subscriptions),
            new Figure("pubsub.queue.messages", "Messages queued or being dispatched", Stats::queuedMessages),
            new Figure("pubsub.outbox.messages", "Messages accepted and not yet stored", Stats::outboxMessages),
            new Figure("pubsub.outbox.bytes", "What those count against the outboxes' limit", Stats::outboxBytes));

    private final PubSub pubsub;
    private final Tags tags;

    /** Meters for a node, with no tags. */
    public PubSubMetrics(PubSub pubsub) {
        this(pubsub, Tags.empty());
    }

    /** Meters for a node, with tags that tell it from other nodes in the same registry. */
    public PubSubMetrics(PubSub pubsub, Iterable<Tag> tags) {
        this.pubsub = pubsub;
        this.tags = Tags.of(tags);
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Snapshot snapshot = new Snapshot(pubsub, registry.config().clock());
        for (Figure counter : COUNTERS) {
            FunctionCounter.builder(counter.name(), pubsub, node -> snapshot.read(counter.value()))
                    .description(counter.description())
                    .tags(tags)
                    .register(registry);
        }
        for (Figure gauge : GAUGES) {
            register(gauge, tags, snapshot, registry);
        }
        pubsub.stats().connections().stream()
                .map(Stats.Connection::server)
                .distinct()
                .forEach(server -> register(connected(server), tags.and("server", server), snapshot, registry));
    }

    private static void register(Figure gauge, Tags tags, Snapshot snapshot, MeterRegistry registry) {
        Gauge.builder(gauge.name(), () -> snapshot.read(gauge.value()))
                .description(gauge.description())
                .tags(tags)
                .register(registry);
    }

    private static Figure connected(String server) {
        return new Figure(
                "pubsub.connected", "1 while every link to the server is up", stats -> isUp(stats, server) ? 1 : 0);
    }

    /** Several adapters, one for each namespace, may name the same server. */
    private static boolean isUp(Stats stats, String server) {
        return stats.connections().stream()
                .filter(connection -> connection.server().equals(server))
                .allMatch(Stats.Connection::connected);
    }
}
