package dev.pubsub.bench.harness;

import static java.util.Objects.requireNonNull;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.concurrent.TimeUnit;

/** Contenders that take turns, round after round, so that a drift of the machine hits all alike. The first is ours. */
public final class Comparison {

    /** Sets up, measures with the meter, checks that nothing was lost, and cleans up. */
    public interface Round {
        void run(Meter meter) throws Exception;
    }

    private record Contender(Round round, OptionalDouble target) {}

    private final Bench bench;
    private final String title;
    private final Metric metric;
    private final Map<String, Contender> contenders = new LinkedHashMap<>();

    Comparison(Bench bench, String title, Metric metric) {
        this.bench = bench;
        this.title = title;
        this.metric = metric;
    }

    /** Adds a contender. */
    public Comparison add(String name, Round round) {
        contenders.put(name, new Contender(round, OptionalDouble.empty()));
        return this;
    }

    /** Adds a contender that the first should be this many times as good as. */
    public Comparison add(String name, double target, Round round) {
        contenders.put(name, new Contender(round, OptionalDouble.of(target)));
        return this;
    }

    /** Warms each contender up, runs the measured rounds, and reports. */
    public void run() throws Exception {
        if (!bench.wants(title)) {
            return;
        }
        Map<String, Result.Entry> entries = new LinkedHashMap<>();
        for (Map.Entry<String, Contender> contender : contenders.entrySet()) {
            warmUp(contender.getValue().round);
            entries.put(
                    contender.getKey(),
                    new Result.Entry(contender.getKey(), contender.getValue().target, new ArrayList<>()));
        }
        for (int round = 0; round < bench.rounds(); round++) {
            for (Result.Entry entry : entries.values()) {
                Meter meter = new Meter(bench.roundLength());
                requireNonNull(contenders.get(entry.name())).round.run(meter);
                entry.rounds().add(meter.values());
            }
        }
        bench.report(new Result(title, metric, List.copyOf(entries.values())));
    }

    /** On few cores the compiler takes one away, so rounds count only once it has all but finished. */
    private void warmUp(Round round) throws Exception {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        for (int i = 0; i < bench.maxWarmUpRounds(); i++) {
            long compiledBefore = compiler.getTotalCompilationTime();
            long start = System.nanoTime();
            round.run(new Meter(bench.roundLength()));
            long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
            if (compiler.getTotalCompilationTime() - compiledBefore <= millis / 5) {
                return;
            }
        }
    }
}
