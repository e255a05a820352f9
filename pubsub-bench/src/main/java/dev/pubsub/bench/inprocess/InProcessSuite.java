package dev.pubsub.bench.inprocess;

import dev.pubsub.bench.harness.Bench;
import dev.pubsub.bench.harness.Metric;
import dev.pubsub.bench.harness.Result;
import dev.pubsub.bench.harness.Suite;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs {@link Broadcasts} under JMH, in a JVM of its own for each bus. */
public final class InProcessSuite implements Suite {
    private record Peer(String name, OptionalDouble target) {
        Peer(String name, double target) {
            this(name, OptionalDouble.of(target));
        }
    }

    @Override
    public void run(Bench bench) throws Exception {
        List<Peer> inline =
                List.of(new Peer("greenrobot EventBus", 2), new Peer("MBassador", 2), new Peer("Guava EventBus", 2));
        compare(bench, "In process, inline, 1 subscriber", 1, Bus.INLINE, inline);
        compare(bench, "In process, inline, 16 subscribers", 16, Bus.INLINE, inline);
        compare(
                bench,
                "In process, queued, 1 subscriber",
                1,
                Bus.QUEUED,
                List.of(
                        new Peer("SubmissionPublisher", 1),
                        new Peer("Disruptor", OptionalDouble.empty()),
                        new Peer("Guava AsyncEventBus", 4),
                        new Peer("Vert.x", 4)));
        compare(
                bench,
                "In process, queued, 16 subscribers",
                16,
                Bus.QUEUED,
                List.of(
                        new Peer("SubmissionPublisher", 2),
                        new Peer("Disruptor", 2),
                        new Peer("Guava AsyncEventBus", 2),
                        new Peer("Vert.x", 2)));
    }

    private static void compare(Bench bench, String title, int subscribers, String ours, List<Peer> peers)
            throws Exception {
        if (bench.wants(title)) {
            List<Result.Entry> entries = new ArrayList<>();
            entries.add(new Result.Entry(Bench.OURS, OptionalDouble.empty(), measure(bench, ours, subscribers)));
            for (Peer peer : peers) {
                entries.add(new Result.Entry(peer.name, peer.target, measure(bench, peer.name, subscribers)));
            }
            bench.report(new Result(title, Metric.RATE, entries));
        }
    }

    private static List<Map<Metric, Double>> measure(Bench bench, String name, int subscribers) {
        Options options = new OptionsBuilder()
                .include(Broadcasts.class.getName())
                .param("name", name)
                .param("subscribers", Integer.toString(subscribers))
                .forks(1)
                .jvmArgs("-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch")
                .warmupIterations(2)
                .warmupTime(TimeValue.milliseconds(bench.roundLength().toMillis()))
                .measurementIterations(bench.rounds())
                .measurementTime(TimeValue.milliseconds(bench.roundLength().toMillis()))
                .addProfiler(GCProfiler.class)
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT)
                .build();
        try {
            return new Runner(options)
                    .runSingle().getBenchmarkResults().stream()
                            .flatMap(fork -> fork.getIterationResults().stream())
                            .map(iteration -> figures(iteration, subscribers))
                            .toList();
        } catch (RunnerException e) {
            throw new IllegalStateException(name + " failed with " + subscribers + " subscribers", e);
        }
    }

    private static Map<Metric, Double> figures(IterationResult iteration, int subscribers) {
        var allocated = iteration.getSecondaryResults().get("gc.alloc.rate.norm");
        return Map.of(
                Metric.RATE,
                iteration.getPrimaryResult().getScore() * subscribers,
                Metric.ALLOCATED,
                allocated == null ? 0 : allocated.getScore() / subscribers);
    }
}
