package dev.pubsub.bench.live;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Updates.inc;

import com.mongodb.client.model.Indexes;
import com.mongodb.client.model.UpdateOneModel;
import dev.pubsub.bench.harness.Bench;
import dev.pubsub.bench.harness.Comparison.Round;
import dev.pubsub.bench.harness.Meter;
import dev.pubsub.bench.harness.Metric;
import dev.pubsub.live.Observer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.bson.Document;

/** Updates, in bulks of a thousand, to a collection with many equality queries. The rate includes the writing. */
final class ManyQueries {
    private static final int DOCUMENTS = 10_000;
    private static final int BULK = 1_000;

    private final Node writer;
    private final Node observer;

    ManyQueries(Node writer, Node observer) {
        this.writer = writer;
        this.observer = observer;
    }

    /** In a stream the next bulk is written while the last is being observed. In step it waits for that. */
    void run(Bench bench) throws Exception {
        String stream = "Live: 10,000 equality queries, a stream of events";
        String inStep = "Live: 10,000 equality queries, events in step with the writer";
        if (!bench.wants(stream) && !bench.wants(inStep)) {
            return;
        }
        IntFunction<Round> many = ours("many", IntStream.range(0, DOCUMENTS), id -> id, BULK);
        IntFunction<Round> baseline = baseline("manyBaseline");
        IntFunction<Round> wide = ours("wide", IntStream.range(0, 10), id -> id % 10, BULK);
        // Each holds the last document of a bulk, so its callback tells that the bulk is through.
        IntFunction<Round> narrow = ours("narrow", IntStream.rangeClosed(1, 10).map(i -> i * BULK - 1), id -> id, 1);
        bench.compare(stream, Metric.RATE)
                .add(Bench.OURS, many.apply(1))
                .add("baseline", 10, baseline.apply(1))
                .add(Bench.OURS + ", 10 queries that hold all the documents", 1 / 1.5, wide.apply(1))
                .add(Bench.OURS + ", 10 queries that hold one document each", 1 / 1.5, narrow.apply(1))
                .run();
        bench.compare(inStep, Metric.RATE)
                .add(Bench.OURS, many.apply(0))
                .add("baseline", 10, baseline.apply(0))
                .run();
    }

    private IntFunction<Round> ours(String name, IntStream keys, IntUnaryOperator keyOf, int callbacksPerBulk) {
        fill(name, keyOf);
        AtomicLong changes = new AtomicLong();
        Observer counting = new Observer() {
            @Override
            public void changed(Document before, Document after) {
                changes.incrementAndGet();
            }
        };
        together(keys, key -> observer.live(name).find(eq("key", key)).observe(counting));
        return ahead -> updates(name, changes::get, callbacksPerBulk, ahead);
    }

    private IntFunction<Round> baseline(String name) {
        fill(name, id -> id);
        Baseline baseline = new Baseline(observer, name);
        together(IntStream.range(0, DOCUMENTS), key -> baseline.observe(eq("key", key), new Document(), 0));
        return ahead -> updates(name, baseline::changes, BULK, ahead);
    }

    /** Ten thousand first queries, one after another, would take longer than the rounds. */
    private static void together(IntStream keys, IntConsumer observe) {
        ExecutorService threads = Executors.newFixedThreadPool(32);
        try {
            keys.mapToObj(key -> CompletableFuture.runAsync(() -> observe.accept(key), threads))
                    .toList()
                    .forEach(CompletableFuture::join);
        } finally {
            threads.shutdown();
        }
    }

    private void fill(String name, IntUnaryOperator keyOf) {
        writer.driver(name).createIndex(Indexes.ascending("key", "_id"));
        writer.driver(name)
                .insertMany(IntStream.range(0, DOCUMENTS)
                        .mapToObj(id -> LiveSuite.document(id).append("key", keyOf.applyAsInt(id)))
                        .toList());
    }

    private Round updates(String name, LongSupplier callbacks, int callbacksPerBulk, int bulksAhead) {
        return meter -> {
            long goal = callbacks.getAsLong();
            int written = 0;
            meter.start();
            do {
                writer.live(name)
                        .bulkWrite(IntStream.range(written, written + BULK)
                                .mapToObj(i -> new UpdateOneModel<Document>(eq(i % DOCUMENTS), inc("n", 1)))
                                .toList());
                written += BULK;
                goal += callbacksPerBulk;
                Meter.awaitAtLeast(goal - (long) bulksAhead * callbacksPerBulk, callbacks);
            } while (meter.running());
            Meter.awaitExactly(goal, callbacks);
            meter.stop(written);
        };
    }
}
