package dev.pubsub.bench.wide;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pubsub.bench.harness.Bench;
import dev.pubsub.bench.harness.Comparison;
import dev.pubsub.bench.harness.Metric;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;

/** Rounds of the {@code ./pubsub} command over Redis, as real processes. */
final class Command {
    private static final String LINE = "x".repeat(99);

    private Command() {}

    static Comparison.Round startUp(Bench bench) {
        return meter -> {
            String uri = bench.redis().uri();
            long start = System.nanoTime();
            succeed(new ProcessBuilder("./pubsub", "pub", "--url", uri, "lines", LINE).start());
            meter.put(Metric.MILLIS, (System.nanoTime() - start) / 1e6);
        };
    }

    static Comparison.Round lines(Bench bench, int count) {
        return meter -> {
            String uri = bench.redis().uri() + "?logSize=512MiB";
            Path input = Files.write(Files.createTempFile("pubsub-bench", ".txt"), Collections.nCopies(count, LINE));
            Process sub = new ProcessBuilder("./pubsub", "sub", "--url", uri, "--count", "" + count, "lines").start();
            try {
                sub.errorReader(UTF_8).readLine();
                long start = System.nanoTime();
                Process pub = new ProcessBuilder("./pubsub", "pub", "--url", uri, "lines")
                        .redirectInput(input.toFile())
                        .start();
                long bytes = sub.getInputStream().transferTo(OutputStream.nullOutputStream());
                meter.put(Metric.RATE, count * 1e9 / (System.nanoTime() - start));
                succeed(pub);
                succeed(sub);
                if (bytes != Files.size(input)) {
                    throw new IllegalStateException("sub printed " + bytes + " of " + Files.size(input) + " bytes");
                }
            } finally {
                sub.destroy();
                Files.delete(input);
            }
        };
    }

    private static void succeed(Process process) throws InterruptedException, IOException {
        if (process.waitFor() != 0) {
            throw new IllegalStateException(new String(process.getErrorStream().readAllBytes(), UTF_8));
        }
    }
}
