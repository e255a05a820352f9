package dev.pubsub.bench.wide;

import dev.pubsub.PubSub;
import dev.pubsub.bench.harness.Bench;
import dev.pubsub.bench.harness.Comparison;
import dev.pubsub.bench.harness.Meter;
import dev.pubsub.redis.RedisAdapter;
import dev.pubsub.redis.RedisTransactions;
import io.lettuce.core.RedisClient;
import java.util.Objects;
import java.util.stream.IntStream;

/** Rounds of WATCH, a read, some writes and an announcement, one transaction at a time. */
final class Transactions {
    private static final String KEY = "config";
    private static final String NOTICE = "x".repeat(100);

    private Transactions() {}

    static Comparison.Round ours(Bench bench, int writes) {
        return meter -> {
            RedisAdapter adapter = RedisAdapter.create(bench.redis().uri());
            try (PubSub node = PubSub.builder().route("*", adapter).build()) {
                RedisTransactions transactions =
                        RedisTransactions.of(node, adapter).watch(KEY);
                measure(
                        bench,
                        meter,
                        () -> transactions.run(tx -> {
                            String next = next(tx.read().hget(KEY, "0"));
                            IntStream.range(0, writes)
                                    .forEach(field -> tx.queue(redis -> redis.hset(KEY, "" + field, next)));
                            tx.broadcast("changed", Rounds.PAYLOAD);
                            return next;
                        }));
            }
        };
    }

    static Comparison.Round byHand(Bench bench, int writes) {
        return meter -> {
            RedisClient client = RedisClient.create(bench.redis().uri());
            var redis = client.connect().async();
            measure(bench, meter, () -> {
                redis.watch(KEY);
                String next = next(redis.hget(KEY, "0").toCompletableFuture().join());
                redis.multi();
                IntStream.range(0, writes).forEach(field -> redis.hset(KEY, "" + field, next));
                redis.publish("changed", NOTICE);
                redis.exec().toCompletableFuture().join();
            });
            client.shutdown();
        };
    }

    private static void measure(Bench bench, Meter meter, Runnable transaction) {
        transaction.run();
        bench.redis().command("HSET", KEY, "0", "0");
        meter.start();
        long done = Rounds.repeat(meter, 1, transaction);
        meter.stop(done);
        Meter.awaitExactly(
                done, () -> Long.parseLong(String.valueOf(bench.redis().command("HGET", KEY, "0"))));
    }

    private static String next(String version) {
        return Long.toString(Long.parseLong(Objects.requireNonNullElse(version, "0")) + 1);
    }
}
