package dev.pubsub.bench.wide;

import static dev.pubsub.bench.harness.Bench.OURS;
import static dev.pubsub.bench.wide.Rounds.PAYLOAD;
import static dev.pubsub.bench.wide.Rounds.node;

import dev.pubsub.Message;
import dev.pubsub.PubSub;
import dev.pubsub.bench.harness.Bench;
import dev.pubsub.bench.harness.Comparison;
import dev.pubsub.bench.harness.Meter;
import dev.pubsub.bench.harness.Metric;
import dev.pubsub.bench.harness.Suite;
import dev.pubsub.json.EventType;
import dev.pubsub.json.JsonChannel;
import dev.pubsub.spring.PubSubAutoConfiguration;
import dev.pubsub.spring.PubSubListener;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.json.JsonMapper;

/** Each interface that users call, beside the same work written by hand. */
public final class FeaturesSuite implements Suite {
    private static final int REPLAYED = 300_000;
    private static final AtomicInteger NAMESPACES = new AtomicInteger();

    record Order(String id, Instant at, List<String> items) {}

    record Envelope(String event, Order data) {}

    /** A bean with a listener. */
    public static final class Listening {
        final LongAdder delivered = new LongAdder();

        /** Counts. */
        @PubSubListener("orders")
        public void on(Message message) {
            delivered.increment();
        }
    }

    @Override
    public void run(Bench bench) throws Exception {
        for (int items : new int[] {2, 1_000}) {
            Order order = new Order(
                    "o-1",
                    Instant.EPOCH,
                    IntStream.range(0, items).mapToObj(i -> "item-" + i).toList());
            bench.compare("JSON events of " + Rounds.count(items) + " items, in process", Metric.RATE)
                    .add("JsonChannel", jsonChannel(order))
                    .add("Jackson by hand", jacksonByHand(order))
                    .run();
        }
        bench.compare("A Spring listener, in process", Metric.RATE)
                .add("@PubSubListener", FeaturesSuite::springListener)
                .add("subscribe", FeaturesSuite::bareSubscription)
                .run();
        for (int writes : new int[] {1, 100}) {
            bench.compare("Transactions with " + writes + " HSET and an announcement", Metric.RATE)
                    .add("RedisTransactions", Transactions.ours(bench, writes))
                    .add("Lettuce by hand, with PUBLISH", Transactions.byHand(bench, writes))
                    .run();
        }
        bench.compare("Replay of " + Rounds.count(REPLAYED) + " messages", Metric.RATE)
                .add("Redis", replay(() -> bench.redis().uri()))
                .add("MongoDB", replay(() -> bench.mongo().uri("bench")))
                .run();
        bench.stopServers();
        bench.compare("The command, pub of one message", Metric.MILLIS)
                .add(OURS, Command.startUp(bench))
                .run();
        bench.compare("The command, lines through pub and sub with start-up", Metric.RATE)
                .add("2,000,000 lines", Command.lines(bench, 2_000_000))
                .add("100,000 lines", Command.lines(bench, 100_000))
                .run();
        bench.stopServers();
    }

    private static Comparison.Round jsonChannel(Order order) {
        return meter -> {
            try (PubSub bus = PubSub.create()) {
                EventType<Order> placed = EventType.of("placed", Order.class);
                JsonChannel channel = JsonChannel.of(bus, "orders");
                LongAdder delivered = new LongAdder();
                channel.on(
                        placed,
                        got -> delivered.add(got.items().size() == order.items().size() ? 1 : 0));
                Rounds.deliver(meter, 1, () -> channel.send(placed, order), delivered::sum);
            }
        };
    }

    private static Comparison.Round jacksonByHand(Order order) {
        ObjectWriter writer = JsonMapper.shared().writerFor(Envelope.class);
        ObjectReader reader = JsonMapper.shared().readerFor(Envelope.class);
        return meter -> {
            try (PubSub bus = PubSub.create()) {
                LongAdder delivered = new LongAdder();
                bus.subscribe("orders", message -> {
                    Envelope got = reader.readValue(message.bytes());
                    delivered.add(
                            got.event().equals("placed")
                                            && got.data().items().size()
                                                    == order.items().size()
                                    ? 1
                                    : 0);
                });
                Rounds.deliver(
                        meter,
                        1,
                        () -> bus.broadcast("orders", writer.writeValueAsBytes(new Envelope("placed", order))),
                        delivered::sum);
            }
        };
    }

    private static void springListener(Meter meter) {
        try (var spring = new AnnotationConfigApplicationContext(PubSubAutoConfiguration.class, Listening.class)) {
            PubSub bus = spring.getBean(PubSub.class);
            Rounds.deliver(
                    meter, 1, () -> bus.broadcast("orders", PAYLOAD), spring.getBean(Listening.class).delivered::sum);
        }
    }

    private static void bareSubscription(Meter meter) {
        try (PubSub bus = PubSub.create()) {
            Listening listening = new Listening();
            bus.subscribe("orders", listening::on);
            Rounds.deliver(meter, 1, () -> bus.broadcast("orders", PAYLOAD), listening.delivered::sum);
        }
    }

    private static Comparison.Round replay(Supplier<String> server) {
        return meter -> {
            String uri = server.get();
            try (PubSub node =
                    node(uri + (uri.contains("?") ? "&" : "?") + "namespace=replay" + NAMESPACES.incrementAndGet())) {
                IntStream.range(0, REPLAYED).forEach(i -> node.broadcast("orders", PAYLOAD));
                node.flush();
                LongAdder delivered = new LongAdder();
                meter.start();
                node.on("orders").fromStart().subscribe(message -> delivered.increment());
                Meter.awaitExactly(REPLAYED, delivered::sum);
                meter.stop(REPLAYED);
            }
        };
    }
}
