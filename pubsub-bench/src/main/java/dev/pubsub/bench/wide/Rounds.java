package dev.pubsub.bench.wide;

import dev.pubsub.PubSub;
import dev.pubsub.bench.harness.Meter;
import java.util.Locale;
import java.util.function.LongSupplier;

/** What many rounds have in common. */
final class Rounds {
    static final byte[] PAYLOAD = new byte[100];

    private Rounds() {}

    static PubSub node(String uri) {
        return PubSub.builder().route("*", uri).build();
    }

    static String count(int count) {
        return String.format(Locale.US, "%,d", count);
    }

    /** Repeats a step for the length of the round, looking at the clock after every {@code chunk}. Returns how often. */
    static long repeat(Meter meter, int chunk, Runnable step) {
        long done = 0;
        for (; meter.running(); done += chunk) {
            for (int i = 0; i < chunk; i++) {
                step.run();
            }
        }
        return done;
    }

    /** A whole round of sending, which ends when each message has been delivered {@code fanOut} times. */
    static void deliver(Meter meter, int fanOut, Runnable send, LongSupplier delivered) {
        meter.start();
        long deliveries = repeat(meter, Math.max(1, 1_000 / fanOut), send) * fanOut;
        Meter.awaitExactly(deliveries, delivered);
        meter.stop(deliveries);
    }
}
