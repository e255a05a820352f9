package dev.pubsub.bench.soak;

import dev.pubsub.spi.Adapter;
import dev.pubsub.spi.config.Settings;
import dev.pubsub.testkit.history.Fault;
import java.time.Duration;
import java.util.List;
import java.util.Random;

/** Running servers, and the faults that suit them. Each fault undoes its harm before it returns. */
interface Topology extends AutoCloseable {
    /** Long enough for traffic to meet a fault, and too short for a failover. */
    Duration MOMENT = Duration.ofMillis(250);

    /** The adapter of the workload's node with this index. */
    Adapter adapter(int node, Settings settings);

    /** Faults that take a moment, and must cause no gap. */
    List<Fault> blips();

    /** Faults that take seconds or lose entries of the log. */
    List<Fault> upheavals(Settings settings);

    @Override
    void close();

    /** Does something, lets it last, and undoes it. */
    static Fault.Action lasting(Duration time, Runnable harm, Runnable cure) {
        return () -> {
            harm.run();
            try {
                Thread.sleep(time.toMillis());
            } finally {
                cure.run();
            }
        };
    }

    static <T> T any(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
