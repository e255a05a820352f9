package dev.pubsub.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.pubsub.PubSub;
import dev.pubsub.Stats;
import dev.pubsub.local.LocalNetwork;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.simple.SimpleConfig;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class PubSubMetricsTest {
    private final MockClock clock = new MockClock();
    private final MeterRegistry registry = new SimpleMeterRegistry(SimpleConfig.DEFAULT, clock);

    @Test
    void everyFigureHasItsMeter() {
        List<Stats.Connection> connections = List.of(
                new Stats.Connection("a", true, Optional.empty()),
                new Stats.Connection("b", true, Optional.empty()),
                new Stats.Connection("b", false, Optional.empty()));
        new PubSubMetrics(reporting(() -> new Stats(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, connections)))
                .bindTo(registry);

        assertThat(scrape())
                .hasToString("{pubsub.bytes.in=4, pubsub.bytes.out=2, pubsub.connected[a]=1, pubsub.connected[b]=0,"
                        + " pubsub.dispatcher.errors=11, pubsub.gaps=9, pubsub.messages.in=3, pubsub.messages.out=1,"
                        + " pubsub.outbox.bytes=8, pubsub.outbox.messages=7, pubsub.queue.messages=6,"
                        + " pubsub.reconnects=10, pubsub.skipped=12, pubsub.subscriptions=5}");
    }

    @Test
    void eachScrapeCallsStatsOnceAndSoDoesAReadAfterAPause() {
        AtomicInteger calls = new AtomicInteger();
        Stats stats = new Stats(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, List.of());
        new PubSubMetrics(reporting(() -> {
                    calls.incrementAndGet();
                    return stats;
                }))
                .bindTo(registry);
        calls.set(0);

        for (int scrapes = 1; scrapes <= 3; scrapes++) {
            scrape();
            assertThat(calls).hasValue(scrapes);
        }
        registry.get("pubsub.gaps").functionCounter().count();
        clock.add(Duration.ofSeconds(1));
        registry.get("pubsub.skipped").functionCounter().count();
        assertThat(calls).hasValue(5);
    }

    @Test
    void followsARealNodeAndGrowsWithNoTopic() {
        LocalNetwork network = LocalNetwork.create();
        try (PubSub pubsub = PubSub.builder().route("*", network.adapter()).build()) {
            new PubSubMetrics(pubsub, Tags.of("bus", "orders")).bindTo(registry);
            int meters = registry.getMeters().size();
            for (int i = 0; i < 100; i++) {
                pubsub.broadcast("topic:" + i, "abc");
            }
            pubsub.flush();
            assertThat(scrape())
                    .hasSize(meters)
                    .containsEntry("pubsub.messages.out[orders]", 100L)
                    .containsEntry("pubsub.bytes.out[orders]", 300L);

            await().until(() -> registry.get("pubsub.connected").gauge().value() == 1);
            network.cut(pubsub);
            await().until(() -> registry.get("pubsub.connected").gauge().value() == 0);
            network.heal(pubsub);
            await().until(() -> scrape().get("pubsub.reconnects[orders]") > 0);
        }
    }

    private Map<String, Long> scrape() {
        Map<String, Long> values = new TreeMap<>();
        registry.forEachMeter(meter -> {
            List<String> tags =
                    meter.getId().getTags().stream().map(tag -> tag.getValue()).toList();
            values.put(meter.getId().getName() + (tags.isEmpty() ? "" : tags), (long)
                    meter.measure().iterator().next().getValue());
        });
        return values;
    }

    private static PubSub reporting(Supplier<Stats> stats) {
        return (PubSub) Proxy.newProxyInstance(
                PubSub.class.getClassLoader(), new Class<?>[] {PubSub.class}, (self, method, args) -> stats.get());
    }
}
