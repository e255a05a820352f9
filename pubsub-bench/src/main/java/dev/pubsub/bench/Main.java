package dev.pubsub.bench;

import dev.pubsub.bench.harness.Bench;
import dev.pubsub.bench.harness.Suite;
import dev.pubsub.bench.inprocess.InProcessSuite;
import dev.pubsub.bench.live.LiveSuite;
import dev.pubsub.bench.network.MongoSuite;
import dev.pubsub.bench.network.RedisSuite;
import dev.pubsub.bench.network.ShapesSuite;
import dev.pubsub.bench.wide.FeaturesSuite;
import dev.pubsub.bench.wide.ScaleSuite;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs the suites that are named, or all. A lost message ends it with an error. */
public final class Main {
    private Main() {}

    private static Map<String, Suite> suites() {
        Map<String, Suite> suites = new LinkedHashMap<>();
        suites.put("in-process", new InProcessSuite());
        suites.put("redis", new RedisSuite());
        suites.put("mongodb", new MongoSuite());
        suites.put("live", new LiveSuite());
        suites.put("scale", new ScaleSuite());
        suites.put("shapes", new ShapesSuite());
        suites.put("features", new FeaturesSuite());
        return suites;
    }

    /** Takes {@code [--quick] [--only TEXT] [SUITE...]}. */
    public static void main(String[] args) throws Exception {
        Map<String, Suite> suites = suites();
        List<Suite> chosen = new ArrayList<>();
        boolean quick = false;
        String only = "";
        for (Iterator<String> words = List.of(args).iterator(); words.hasNext(); ) {
            String word = words.next();
            if (word.equals("--quick")) {
                quick = true;
            } else if (word.equals("--only") && words.hasNext()) {
                only = words.next();
            } else if (suites.containsKey(word)) {
                chosen.add(suites.get(word));
            } else {
                System.err.println(
                        "Usage: scripts/bench [--quick] [--only TEXT] [" + String.join("|", suites.keySet()) + "]...");
                System.exit(2);
            }
        }
        // Some peers leave threads behind that would keep the JVM alive.
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace(System.err);
            System.exit(1);
        });
        try (Bench bench = new Bench(quick, only, Path.of("pubsub-bench/target/report"))) {
            for (Suite suite : chosen.isEmpty() ? suites.values() : chosen) {
                suite.run(bench);
            }
        }
        System.exit(0);
    }
}
