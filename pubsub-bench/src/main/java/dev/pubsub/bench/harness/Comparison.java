package dev.pubsub.bench.harness;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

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

    /** Runs a round of each to warm up, then the measured rounds, and reports. */
    public void run() throws Exception {
        if (!bench.wants(title)) {
            return;
        }
        Map<String, Result.Entry> entries = new LinkedHashMap<>();
        for (int round = 0; round <= bench.rounds(); round++) {
            for (Map.Entry<String, Contender> contender : contenders.entrySet()) {
                Meter meter = new Meter(round == 0 ? bench.warmUp() : bench.roundLength());
                contender.getValue().round.run(meter);
                if (round > 0) {
                    entries.computeIfAbsent(
                                    contender.getKey(),
                                    name -> new Result.Entry(name, contender.getValue().target, new ArrayList<>()))
                            .rounds()
                            .add(meter.values());
                }
            }
        }
        bench.report(new Result(title, metric, List.copyOf(entries.values())));
    }
}
