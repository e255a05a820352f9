package dev.pubsub.bench.network;

import static dev.pubsub.bench.harness.Bench.OURS;

import dev.pubsub.bench.harness.Bench;
import dev.pubsub.bench.harness.Metric;
import dev.pubsub.bench.harness.Suite;
import dev.pubsub.testkit.RedisCluster;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/** Traffic and set-ups other than those of the targets, where a cliff would hide. */
public final class ShapesSuite implements Suite {

    @Override
    public void run(Bench bench) throws Exception {
        Supplier<String> redis = () -> bench.redis().uri();
        Supplier<String> mongo = () -> bench.mongo().uri("bench");
        Pipe.Opener ours = OurPipe.on(redis);
        RedisPeers peers = new RedisPeers(bench::redis);

        for (Load load : List.of(
                new Load(100, 0), new Load(100, 64 << 10), new Load(100, 1 << 20), new Load(10_000, 100, true))) {
            bench.compare("Redis, " + describe(load), Metric.RATE)
                    .add(OURS, load.flatOut(ours))
                    .add(RedisSuite.JEDIS, load.flatOut(peers.jedis()))
                    .run();
        }
        Load load = new Load(100, 100);
        bench.compare("Redis, kinds of subscription", Metric.RATE)
                .add("exact", load.flatOut(ours))
                .add(
                        "one pattern",
                        load.flatOut(OurPipe.on(redis, (node, topics) -> List.of(node.onPattern("user:*")))))
                .add(
                        "log-fed",
                        load.flatOut(OurPipe.on(
                                redis,
                                (node, topics) -> topics.stream()
                                        .map(topic -> node.on(topic).fromNow())
                                        .toList())))
                .run();
        bench.compare("Redis, plain mode", Metric.RATE)
                .add(OURS, load.flatOut(OurPipe.on(() -> redis.get() + "?format=plain")))
                .add(RedisSuite.LETTUCE, load.flatOut(peers.lettuce(true)))
                .run();
        String title = "Redis Cluster of three";
        if (bench.wants(title)) {
            try (RedisCluster cluster = RedisCluster.start()) {
                bench.compare(title, Metric.RATE)
                        .add("Cluster", load.flatOut(OurPipe.on(cluster::uri)))
                        .add("standalone", load.flatOut(ours))
                        .run();
            }
        }
        bench.stopServers();
        for (Load other : List.of(new Load(100, 64 << 10), new Load(10_000, 100))) {
            bench.compare("MongoDB, " + describe(other), Metric.RATE)
                    .add(OURS, other.flatOut(OurPipe.on(mongo)))
                    .add("insertMany with a tail", other.flatOut(new MongoPeers(mongo).insertMany()))
                    .run();
        }
        bench.stopServers();
    }

    private static String describe(Load load) {
        int bytes = load.payloadBytes();
        return String.format(
                Locale.US,
                "%s on %,d%s topics",
                bytes < 1024 ? bytes + " bytes" : String.format(Locale.US, "%,d KiB", bytes >> 10),
                load.topicCount(),
                load.skewed() ? " skewed" : "");
    }
}
