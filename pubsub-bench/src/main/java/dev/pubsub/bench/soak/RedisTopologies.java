package dev.pubsub.bench.soak;

import static java.util.Objects.requireNonNull;

import dev.pubsub.redis.RedisAdapter;
import dev.pubsub.spi.Adapter;
import dev.pubsub.spi.config.Settings;
import dev.pubsub.testkit.RedisCluster;
import dev.pubsub.testkit.RedisSentinel;
import dev.pubsub.testkit.RedisServer;
import dev.pubsub.testkit.history.Fault;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Redis alone, with Sentinel, and as a Cluster. Whatever changes a log's primary may cause a gap. */
final class RedisTopologies {
    private RedisTopologies() {}

    private static Adapter adapterFor(String uri, Settings settings) {
        return RedisAdapter.builder(uri)
                .namespace(settings.namespace())
                .logSize(settings.logSize())
                .build();
    }

    private static List<Fault> blipsOf(Supplier<RedisServer> primary) {
        return List.of(
                Fault.outage("kill subscribers", () -> primary.get().command("CLIENT", "KILL", "TYPE", "pubsub")),
                Fault.outage("kill other clients", () -> primary.get().command("CLIENT", "KILL", "TYPE", "normal")),
                Fault.outage("flush scripts", () -> primary.get().command("SCRIPT", "FLUSH")),
                Fault.outage("stop the process for a moment", () -> {
                    RedisServer server = primary.get();
                    Topology.lasting(Topology.MOMENT, server::pause, server::resume)
                            .run();
                }));
    }

    static final class Standalone implements Topology {
        private final RedisServer server = RedisServer.start();
        private final Proxies proxies;

        Standalone(Random random) {
            proxies = new Proxies(server.port(), random);
        }

        @Override
        public Adapter adapter(int node, Settings settings) {
            return adapterFor("redis://" + proxies.address(node), settings);
        }

        @Override
        public List<Fault> blips() {
            return Stream.concat(proxies.blips().stream(), blipsOf(() -> server).stream())
                    .toList();
        }

        @Override
        public List<Fault> upheavals(Settings settings) {
            return List.of(
                    Fault.loss("restart", server::restart),
                    Fault.loss("crash back to the last snapshot", () -> {
                        server.kill();
                        server.restart();
                    }),
                    Fault.loss("FLUSHALL", () -> server.command("FLUSHALL")),
                    proxies.silence());
        }

        @Override
        public void close() {
            proxies.close();
            server.close();
        }
    }

    static final class Sentinel implements Topology {
        private final RedisSentinel group = RedisSentinel.start();

        @Override
        public Adapter adapter(int node, Settings settings) {
            return adapterFor(group.uri(), settings);
        }

        @Override
        public List<Fault> blips() {
            return blipsOf(group::master);
        }

        @Override
        public List<Fault> upheavals(Settings settings) {
            return List.of(
                    Fault.loss("kill the master", () -> {
                        group.killMaster().restart();
                        group.awaitHealthy();
                    }),
                    Fault.loss("fail over with the old master running", () -> {
                        group.failOver();
                        group.awaitHealthy();
                    }));
        }

        @Override
        public void close() {
            group.close();
        }
    }

    static final class Cluster implements Topology {
        private final RedisCluster cluster = RedisCluster.startWithReplicas();
        private final Random random;

        Cluster(Random random) {
            this.random = random;
        }

        @Override
        public Adapter adapter(int node, Settings settings) {
            return adapterFor(cluster.uri(), settings);
        }

        @Override
        public List<Fault> blips() {
            return blipsOf(() -> Topology.any(cluster.primaries(), random));
        }

        @Override
        public List<Fault> upheavals(Settings settings) {
            return List.of(
                    Fault.loss("move a slot", () -> cluster.moveSlot(slotInUse(settings))),
                    Fault.loss("kill a primary", () -> {
                        cluster.killPrimary(slotInUse(settings)).restart();
                        cluster.awaitHealthy();
                    }));
        }

        @Override
        public void close() {
            cluster.close();
        }

        /** The slot of one of the longer logs, since some partitions carry none of the workload's topics. */
        private int slotInUse(Settings settings) {
            Map<String, Long> lengths = new HashMap<>();
            for (RedisServer primary : cluster.primaries()) {
                for (Object key : (List<?>) requireNonNull(primary.command("KEYS", settings.namespace() + ":*:log"))) {
                    lengths.put(key.toString(), (Long) requireNonNull(primary.command("XLEN", key)));
                }
            }
            List<String> longest = lengths.keySet().stream()
                    .sorted(Comparator.comparing(lengths::get).reversed())
                    .limit(4)
                    .toList();
            return cluster.slotOf(Topology.any(longest, random));
        }
    }
}
