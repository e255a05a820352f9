package dev.pubsub.bench.network;

import static dev.pubsub.bench.harness.Bench.OURS;

import dev.pubsub.bench.harness.Bench;
import dev.pubsub.bench.harness.Metric;
import dev.pubsub.bench.harness.Suite;

/** Throughput and latency on a standalone Redis. We also write the log; the peers only publish. */
public final class RedisSuite implements Suite {
    static final String JEDIS = "Jedis, pipelined";
    static final String LETTUCE = "Lettuce, pipelined";
    private static final String ASYNC = "Lettuce, async";
    private static final String REDISSON = "Redisson, batched";
    private static final String SPRING = "Spring Data Redis";

    @Override
    public void run(Bench bench) throws Exception {
        Pipe.Opener ours = OurPipe.on(() -> bench.redis().uri());
        RedisPeers peers = new RedisPeers(bench::redis);

        Load one = new Load(1, 100);
        bench.compare("Redis, 1 topic", Metric.RATE)
                .add(OURS, one.flatOut(ours))
                .add(JEDIS, 2, one.flatOut(peers.jedis()))
                .add(LETTUCE, one.flatOut(peers.lettuce(true)))
                .run();
        Load hundred = new Load(100, 100);
        bench.compare("Redis, 100 topics", Metric.RATE)
                .add(OURS, hundred.flatOut(ours))
                .add(JEDIS, 2, hundred.flatOut(peers.jedis()))
                .add(LETTUCE, 4, hundred.flatOut(peers.lettuce(true)))
                .add(ASYNC, hundred.flatOut(peers.lettuce(false)))
                .add(REDISSON, hundred.flatOut(peers.redisson()))
                .add(SPRING, hundred.flatOut(peers.springData()))
                .run();
        Load many = new Load(10_000, 100);
        bench.compare("Redis, 10,000 topics", Metric.RATE)
                .add(OURS, many.flatOut(ours))
                .add(JEDIS, many.flatOut(peers.jedis()))
                .add(LETTUCE, 2, many.flatOut(peers.lettuce(true)))
                .run();
        Load large = new Load(100, 4096);
        bench.compare("Redis, 4 KiB on 100 topics", Metric.RATE)
                .add(OURS, large.flatOut(ours))
                .add(JEDIS, large.flatOut(peers.jedis()))
                .add(LETTUCE, large.flatOut(peers.lettuce(true)))
                .add(ASYNC, 1, large.flatOut(peers.lettuce(false)))
                .run();
        bench.compare("Redis, one message at a time", Metric.P50)
                .add(OURS, one.oneAtATime(ours))
                .add("Lettuce", 1 / 1.5, one.oneAtATime(peers.lettuce(false)))
                .add(SPRING, one.oneAtATime(peers.springData()))
                .run();
        bench.compare("Redis, 5,000 a second", Metric.P50)
                .add(OURS, hundred.atRate(ours, 5_000))
                .add("Lettuce", hundred.atRate(peers.lettuce(false), 5_000))
                .run();
        bench.stopServers();
    }
}
