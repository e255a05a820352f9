package dev.pubsub.bench.inprocess;

import dev.pubsub.bench.harness.Meter;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Sends a burst of 100-byte messages, and waits until every subscriber has had each one. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls open().
public class Broadcasts {
    @Param(Bus.INLINE)
    public String name;

    @Param("1")
    public int subscribers;

    private final Event event = new Event(new byte[100]);
    private List<Counter> counters;
    private Bus bus;
    private long sent;

    @Setup
    public void open() {
        counters = Stream.generate(Counter::new).limit(subscribers).toList();
        bus = Bus.open(name, counters);
    }

    @Benchmark
    @OperationsPerInvocation(Bus.BURST)
    public void burst() {
        Consumer<Event> publish = bus.publish();
        for (int i = 0; i < Bus.BURST; i++) {
            publish.accept(event);
        }
        bus.endBurst().run();
        sent += Bus.BURST;
        for (Counter counter : counters) {
            Meter.awaitExactly(sent, counter::total);
        }
    }

    @TearDown
    public void close() {
        bus.close().run();
    }
}
