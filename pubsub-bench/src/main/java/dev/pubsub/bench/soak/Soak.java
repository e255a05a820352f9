package dev.pubsub.bench.soak;

import static java.util.Objects.requireNonNull;

import dev.pubsub.spi.config.Settings;
import dev.pubsub.testkit.history.Fault;
import dev.pubsub.testkit.history.Totals;
import dev.pubsub.testkit.history.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs the checked workload on each real topology in turn, and prints a row of counts for each. */
@Command(name = "scripts/soak", description = "Checks the delivery rules on real servers under faults.")
public final class Soak implements Callable<Integer> {
    static final Map<String, Function<Random, Topology>> TOPOLOGIES = topologies();

    private static final String ROW = "| %-17s | %10s | %10s | %7s | %6s | %5s | %9s |%n";

    /** So large that no round can fill it, and a gap needs a fault that loses entries. */
    private static final Settings ROOMY = new Settings("roomy", 256L << 20);

    /** So small that it rolls past readers in an outage. */
    private static final Settings TIGHT = new Settings("tight", 256L << 10);

    private static final Duration LEASE = Duration.ofSeconds(3);

    /**
     * How much is run on one topology: some rounds on the roomy log, and one on the tight.
     *
     * @param rounds on the roomy log; all but the first have an upheaval
     * @param blips in each round
     */
    record Length(int rounds, int messages, int blips, Duration pace) {
        static final Length SHORT = new Length(2, 15_000, 3, Duration.ofMillis(500));
        static final Length FULL = new Length(6, 300_000, 6, Duration.ofSeconds(4));
    }

    @Option(names = "--short", description = "The version that the build runs.")
    boolean brief;

    @Option(names = "--seed", paramLabel = "N", description = "Repeats the choices of an earlier run.")
    long seed = new Random().nextLong();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this text.")
    boolean help;

    @Parameters(
            paramLabel = "TOPOLOGY",
            description = "redis, redis-sentinel, redis-cluster, mongo or mongo-replica-set. Default: all.")
    List<String> chosen = new ArrayList<>();

    private Soak() {}

    /** Exits with 0 if every rule held, 1 if not, and 2 on misuse. */
    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Soak()).execute(arguments));
    }

    @Override
    public Integer call() {
        if (!TOPOLOGIES.keySet().containsAll(chosen)) {
            System.err.println("The topologies are " + TOPOLOGIES.keySet() + ", but got " + chosen);
            return 2;
        }
        System.out.printf(
                "Seed %d, heap limit %s%n%n",
                seed, mebibytes(Runtime.getRuntime().maxMemory()));
        System.out.printf(ROW, "Topology", "Messages", "Deliveries", "Resumes", "Faults", "Gaps", "Peak heap");
        System.out.println("|---|--:|--:|--:|--:|--:|--:|");
        Totals all = Totals.NONE;
        long peak = 0;
        boolean held = true;
        for (String name : chosen.isEmpty() ? TOPOLOGIES.keySet() : chosen) {
            HeapWatch.reset();
            try {
                Totals totals = run(name, seed, brief ? Length.SHORT : Length.FULL);
                print(name, totals, HeapWatch.peakBytes());
                all = all.plus(totals);
                peak = Math.max(peak, HeapWatch.peakBytes());
            } catch (AssertionError e) {
                held = false;
                System.out.println("| " + name + " | FAILED |");
                e.printStackTrace();
            }
        }
        print("all", all, peak);
        return held ? 0 : 1;
    }

    /** Throws an {@link AssertionError} if a rule is broken. */
    static Totals run(String name, long seed, Length length) {
        Random random = new Random(seed);
        try (Topology topology = requireNonNull(TOPOLOGIES.get(name)).apply(random)) {
            Deck blips = new Deck(topology.blips(), random);
            Deck upheavals = new Deck(topology.upheavals(ROOMY), random);
            Totals totals;
            try (Workload workload = workload(topology, ROOMY, seed, length)) {
                for (int round = 0; round < length.rounds(); round++) {
                    List<Fault> faults = blips.deal(length.blips());
                    // Late in its round, since a loss excuses the gaps that come after it.
                    faults.addAll(faults.size() - 1, upheavals.deal(round == 0 ? 0 : 1));
                    workload.round(faults);
                }
                totals = workload.totals();
            }
            try (Workload workload = workload(topology, TIGHT, seed, length)) {
                workload.round(blips.deal(length.blips()));
                return totals.plus(workload.totals());
            }
        }
    }

    private static Workload workload(Topology topology, Settings settings, long seed, Length length) {
        Workload.Size size = new Workload.Size(length.messages(), length.pace(), settings.logSize(), LEASE);
        return new Workload(seed, size, node -> topology.adapter(node, settings));
    }

    private static void print(String name, Totals totals, long heap) {
        Stream<String> counts = LongStream.of(
                        totals.messages(), totals.deliveries(), totals.resumes(), totals.faults(), totals.gaps())
                .mapToObj(count -> String.format(Locale.ROOT, "%,d", count));
        System.out.printf(
                ROW,
                Stream.of(Stream.of(name), counts, Stream.of(mebibytes(heap)))
                        .flatMap(cells -> cells)
                        .toArray());
    }

    private static String mebibytes(long bytes) {
        return (bytes >> 20) + " MiB";
    }

    private static Map<String, Function<Random, Topology>> topologies() {
        Map<String, Function<Random, Topology>> all = new LinkedHashMap<>();
        all.put("redis", RedisTopologies.Standalone::new);
        all.put("redis-sentinel", random -> new RedisTopologies.Sentinel());
        all.put("redis-cluster", RedisTopologies.Cluster::new);
        all.put("mongo", MongoTopologies.Standalone::new);
        all.put("mongo-replica-set", random -> new MongoTopologies.ReplicaSet());
        return all;
    }
}
