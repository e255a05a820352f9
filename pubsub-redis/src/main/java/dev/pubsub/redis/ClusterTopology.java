package dev.pubsub.redis;

import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.codec.StringCodec;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Asks a Cluster who owns a slot. A link asks only after a fault, so its answer is never cached.
 *
 * <p>The monitor guards the fields. Partitions that ask at the same time share one look-up.
 */
final class ClusterTopology implements Topology {
    /** Enough that a dead node or two go unnoticed, and few enough for a large Cluster. */
    private static final int ASKED_AT_ONCE = 3;

    private final Deployment deployment;
    private final Driver driver;
    private List<RedisURI> nodes;
    private int nextNode;
    private CompletableFuture<List<Range>> lookup = CompletableFuture.completedFuture(List.of());

    private record Range(long first, long last, RedisURI primary) {}

    ClusterTopology(Deployment deployment, Driver driver) {
        this.deployment = deployment;
        this.driver = driver;
        nodes = deployment.entries();
    }

    @Override
    public synchronized CompletableFuture<RedisURI> primary(int slot) {
        if (lookup.isDone()) {
            List<CompletableFuture<List<Range>>> attempts = new ArrayList<>();
            List<RedisURI> known = nodes;
            for (int i = 0; i < Math.min(ASKED_AT_ONCE, known.size()); i++) {
                attempts.add(ask(known.get(Math.floorMod(nextNode++, known.size()))));
            }
            lookup = Topology.first(attempts);
        }
        return lookup.thenApply(ranges -> owner(ranges, slot)
                .orElseThrow(() -> new RedisException("no node of the Cluster serves slot " + slot)));
    }

    @Override
    public synchronized Optional<RedisURI> lastKnown(int slot) {
        return lookup.isDone() && !lookup.isCompletedExceptionally() ? owner(lookup.join(), slot) : Optional.empty();
    }

    private static Optional<RedisURI> owner(List<Range> ranges, int slot) {
        return ranges.stream()
                .filter(range -> range.first() <= slot && slot <= range.last())
                .findFirst()
                .map(Range::primary);
    }

    private CompletableFuture<List<Range>> ask(RedisURI node) {
        return driver.connect(node, StringCodec.UTF8)
                .thenCompose(connection -> driver.withDeadline(
                                connection.async().clusterSlots().toCompletableFuture())
                        .whenComplete((slots, error) -> Driver.disconnect(connection)))
                .thenApply(slots -> learn(node, slots));
    }

    /** Each element holds a first and a last slot, then the primary, then its replicas. */
    private synchronized List<Range> learn(RedisURI asked, List<Object> slots) {
        Map<String, RedisURI> known = new LinkedHashMap<>();
        deployment.entries().forEach(seed -> known.put(Deployment.address(seed), seed));
        List<Range> ranges = new ArrayList<>();
        for (Object element : slots) {
            List<?> range = (List<?>) element;
            List<RedisURI> servers = range.stream()
                    .skip(2)
                    .map(server -> server(asked, (List<?>) server))
                    .toList();
            servers.forEach(server -> known.putIfAbsent(Deployment.address(server), server));
            ranges.add(new Range((Long) range.get(0), (Long) range.get(1), servers.get(0)));
        }
        nodes = List.copyOf(known.values());
        return ranges;
    }

    /** A node without a known address is reached at the host that was asked. */
    private RedisURI server(RedisURI asked, List<?> server) {
        String host = server.get(0) instanceof String given && !given.isEmpty() ? given : asked.getHost();
        return deployment.at(host, ((Long) server.get(1)).intValue());
    }
}
