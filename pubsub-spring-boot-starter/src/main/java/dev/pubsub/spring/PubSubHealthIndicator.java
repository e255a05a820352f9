package dev.pubsub.spring;

import dev.pubsub.PubSub;
import dev.pubsub.Stats;
import java.util.List;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Up while every server is connected and every listener attached. It reads the nodes' state and calls no server. */
final class PubSubHealthIndicator implements HealthIndicator {
    private final List<PubSub> nodes;
    private final Listeners listeners;

    PubSubHealthIndicator(List<PubSub> nodes, Listeners listeners) {
        this.nodes = nodes;
        this.listeners = listeners;
    }

    @Override
    public Health health() {
        List<Stats.Connection> connections = nodes.stream()
                .flatMap(node -> node.stats().connections().stream())
                .toList();
        List<String> detached = listeners.detached();
        boolean up = detached.isEmpty() && connections.stream().allMatch(Stats.Connection::connected);
        Health.Builder health = up ? Health.up() : Health.down();
        health.withDetail(
                "servers",
                connections.stream().map(PubSubHealthIndicator::describe).toList());
        if (!detached.isEmpty()) {
            health.withDetail("listeners", detached);
        }
        return health.build();
    }

    private static String describe(Stats.Connection connection) {
        return connection.server() + ": "
                + (connection.connected() ? "connected" : connection.problem().orElse("connecting"));
    }
}
