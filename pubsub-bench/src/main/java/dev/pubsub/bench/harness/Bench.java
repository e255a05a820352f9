package dev.pubsub.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pubsub.testkit.MongoServer;
import dev.pubsub.testkit.RedisServer;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One run of the benchmarks: its settings, its servers and its report. */
public final class Bench implements AutoCloseable {
    /** Our name in a comparison with peers. */
    public static final String OURS = "pubsub";

    private final boolean quick;
    private final String only;
    private final Path folder;
    private final List<Result> results = new ArrayList<>();
    private final PrintStream out = new PrintStream(System.out, true, UTF_8);
    private @Nullable RedisServer redis;
    private @Nullable MongoServer mongo;

    /** Runs only the cases whose title contains {@code only}, and writes the report into the folder. */
    public Bench(boolean quick, String only, Path folder) {
        this.quick = quick;
        this.only = only;
        this.folder = folder;
        out.print(Table.HEADER);
    }

    /** Starts a comparison that is judged by this metric. */
    public Comparison compare(String title, Metric metric) {
        return new Comparison(this, title, metric);
    }

    /** Whether the run should be short, at the cost of precision and of the largest sizes. */
    public boolean quick() {
        return quick;
    }

    /** Whether the case was asked for. */
    public boolean wants(String title) {
        return title.contains(only);
    }

    /** How many rounds are measured. */
    public int rounds() {
        return quick ? 3 : 5;
    }

    /** How long a measured round runs. */
    public Duration roundLength() {
        return Duration.ofMillis(quick ? 400 : 1_000);
    }

    /** The most rounds that a contender runs before it is measured. */
    int maxWarmUpRounds() {
        return quick ? 3 : 12;
    }

    /** A standalone Redis, started on first use. */
    public RedisServer redis() {
        if (redis == null) {
            redis = RedisServer.start();
        }
        return redis;
    }

    /** A standalone MongoDB, started on first use. */
    public MongoServer mongo() {
        if (mongo == null) {
            mongo = MongoServer.start();
        }
        return mongo;
    }

    /** Prints a result and adds it to the report. */
    public void report(Result result) throws IOException {
        results.add(result);
        out.print(Table.rows(result));
        Files.createDirectories(folder);
        Files.writeString(
                folder.resolve("results.md"),
                results.stream().map(Table::rows).collect(Collectors.joining("", Table.HEADER, "")));
        Files.writeString(folder.resolve("chart.svg"), Chart.draw(results));
    }

    /** Stops the servers, so that they take no CPU from the next suite. */
    public void stopServers() {
        if (redis != null) {
            redis.close();
            redis = null;
        }
        if (mongo != null) {
            mongo.close();
            mongo = null;
        }
    }

    @Override
    public void close() {
        stopServers();
    }
}
