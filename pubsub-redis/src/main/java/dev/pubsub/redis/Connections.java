package dev.pubsub.redis;

import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.RedisCodec;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** An adapter's connections: one to each primary, shared by the partitions that live there. */
final class Connections implements AutoCloseable {
    private final Driver driver;
    private final Topology topology;
    private final Map<String, CompletableFuture<Connection>> byAddress = new ConcurrentHashMap<>();
    private final AtomicBoolean closed = new AtomicBoolean();

    Connections(Deployment deployment) {
        driver = new Driver(deployment);
        topology = switch (deployment.kind()) {
            case STANDALONE ->
                slot -> CompletableFuture.completedFuture(deployment.entries().get(0));
            case SENTINEL -> new SentinelTopology(deployment, driver, this::keepOnly);
            case CLUSTER -> new ClusterTopology(deployment, driver);
        };
    }

    /** The primary as of now; on Cluster, the one that owns the slot. Sentinel or the Cluster is asked each time. */
    CompletableFuture<RedisURI> primary(int slot) {
        return closed.get()
                ? CompletableFuture.failedFuture(new RedisException("the adapter is closed"))
                : topology.primary(slot);
    }

    /** The primary as last heard of, which needs no round trip once it is known. */
    CompletableFuture<RedisURI> lastKnownPrimary(int slot) {
        return topology.lastKnown(slot)
                .filter(server -> !closed.get())
                .map(CompletableFuture::completedFuture)
                .orElseGet(() -> primary(slot));
    }

    boolean isClosed() {
        return closed.get();
    }

    /** A connection for the caller alone, which never reconnects. Closing the adapter closes it too. */
    <K, V> CompletableFuture<StatefulRedisConnection<K, V>> fresh(RedisURI server, RedisCodec<K, V> codec) {
        return driver.connect(server, codec);
    }

    /** The shared connection to the slot's primary. */
    CompletableFuture<Connection> to(int slot) {
        return primary(slot)
                .thenCompose(server -> byAddress.compute(
                        Deployment.address(server),
                        (address, known) ->
                                known == null || Connection.isOver(known) ? Connection.open(driver, server) : known));
    }

    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            topology.close();
            driver.close();
        }
    }

    private void keepOnly(RedisURI master) {
        String current = Deployment.address(master);
        byAddress.forEach((address, connection) -> {
            if (!address.equals(current) && byAddress.remove(address, connection)) {
                connection.thenAccept(old -> old.end(new RedisException("Sentinel made " + current + " the master")));
            }
        });
    }
}
