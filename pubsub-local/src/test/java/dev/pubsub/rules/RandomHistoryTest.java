package dev.pubsub.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pubsub.PubSub;
import dev.pubsub.local.LocalNetwork;
import dev.pubsub.testkit.history.Fault;
import dev.pubsub.testkit.history.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.parallel.Isolated;

/** Rules 2 to 11 and 15 at once. {@code -Dseed=N} runs one seed again and again, and {@code -Dseeds=N} so many. */
@Isolated
class RandomHistoryTest {
    private static final int SEEDS = Integer.getInteger("seeds", 200);
    private static final Duration PACE = Duration.ofMillis(80);

    /** A run mostly waits, for its pauses and for reconnects. */
    private static final int AT_ONCE = 10;

    @TestFactory
    Stream<DynamicTest> everyHistoryKeepsTheRules() {
        Long given = Long.getLong("seed");
        LongStream seeds = given == null ? new Random().longs() : LongStream.generate(() -> given);
        ExecutorService pool = Executors.newFixedThreadPool(AT_ONCE);
        List<DynamicTest> tests = seeds.limit(SEEDS)
                .mapToObj(seed -> {
                    Future<?> run = pool.submit(() -> run(seed));
                    return DynamicTest.dynamicTest("seed " + seed, run::get);
                })
                .toList();
        pool.shutdown();
        return tests.stream();
    }

    private static void run(long seed) {
        Random random = new Random(seed);
        long logSize = random.nextInt(4) == 0 ? 32 << 10 : 64 << 20;
        LocalNetwork network = LocalNetwork.builder()
                .logSize(logSize)
                .partitions(random.nextInt(4) == 0 ? 3 : 1)
                .build();
        Duration lease = Duration.ofMillis(random.nextBoolean() ? 300 : 1500);
        List<Spy> spies = Stream.generate(() -> new Spy(network.adapter()))
                .limit(Workload.NODES)
                .toList();
        try (Workload workload = new Workload(seed, new Workload.Size(600, PACE, logSize, lease), spies::get)) {
            // The rounds around the one with losses show that a gap needs a cause.
            for (boolean losses : List.of(false, true, false)) {
                List<Fault> faults = new ArrayList<>();
                for (int i = 0; i < 8; i++) {
                    int index = random.nextInt(Workload.NODES);
                    faults.add(
                            losses && i % 3 == 1
                                    ? loss(random, network)
                                    : outage(random, network, workload.node(index), spies.get(index), index));
                }
                IntStream.range(0, Workload.NODES)
                        .forEach(index ->
                                faults.add(Fault.outage("heal " + index, () -> network.heal(workload.node(index)))));
                workload.round(faults);
            }
            assertThat(workload.totals().deliveries()).isPositive();
        }
        spies.forEach(spy -> assertThat(spy.breaches).as("seed %d", seed).isEmpty());
    }

    @Test
    void theWorkloadCatchesAnAdapterThatDropsABatch() {
        LocalNetwork network = LocalNetwork.create();
        Workload.Size size = new Workload.Size(600, PACE, 64 << 20, Duration.ofSeconds(15));
        List<Spy> spies = Stream.generate(() -> new Spy(network.adapter()))
                .limit(Workload.NODES)
                .toList();
        Spy.Bend dropEveryOther = call ->
                spies.get(0).lastBatch.sequence() % 2 == 0 ? CompletableFuture.completedFuture(null) : call.get();
        try (Workload workload = new Workload(1, size, spies::get)) {
            workload.round(List.of());
            spies.get(0).bend("broadcast", dropEveryOther);
            assertThatThrownBy(() -> workload.round(List.of()))
                    .isInstanceOf(AssertionError.class)
                    .hasMessageContainingAll("Seed 1, round 2", "(node 0)", "no gap covers");
        }
    }

    private static Fault loss(Random random, LocalNetwork network) {
        int batches = random.nextInt(12);
        return random.nextInt(4) == 0
                ? Fault.loss("wipe", network::wipe)
                : Fault.loss("lose " + batches, () -> network.loseTail(batches));
    }

    private static Fault outage(Random random, LocalNetwork network, PubSub node, Spy spy, int index) {
        String method = List.of("subscribe", "unsubscribe", "mark", "read", "write", "rows")
                .get(random.nextInt(6));
        Spy.Bend loseReply =
                call -> call.get().thenCompose(result -> CompletableFuture.failedFuture(new IOException("lost")));
        return switch (random.nextInt(9)) {
            case 0 -> Fault.outage("cut " + index, () -> network.cut(node));
            case 1 -> Fault.outage("freeze " + index, () -> network.freeze(node));
            case 2 -> Fault.outage("lose a reply to " + index, () -> network.loseNextReply(node));
            case 3 -> Fault.outage("cut " + index + " mid-batch", () -> network.cutMidBatch(node));
            case 4 -> Fault.outage("fail a " + method + " of " + index, () -> spy.bendOnce(method, loseReply));
            case 5 ->
                Fault.outage("blink " + index, () -> {
                    network.cut(node);
                    network.heal(node);
                });
            case 6 ->
                Fault.outage("restart", () -> {
                    network.stop();
                    network.start();
                });
            default -> Fault.outage("heal " + index, () -> network.heal(node));
        };
    }
}
