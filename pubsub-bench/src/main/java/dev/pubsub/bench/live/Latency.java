package dev.pubsub.bench.live;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.gte;
import static com.mongodb.client.model.Updates.inc;

import com.mongodb.WriteConcern;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.changestream.FullDocument;
import com.mongodb.client.model.changestream.OperationType;
import dev.pubsub.bench.harness.Bench;
import dev.pubsub.bench.harness.Meter;
import dev.pubsub.bench.harness.Metric;
import dev.pubsub.live.LiveQuery;
import dev.pubsub.live.Observer;
import dev.pubsub.testkit.MongoReplicaSet;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.bson.Document;

/** From the start of an update on one node to the callback on another, one at a time, on a one-member replica set. */
final class Latency {
    /** A second has only some hundred writes: too few for a p99, or to warm the compiler up. */
    private static final int SAMPLES = 3_000;

    private final Node writer;
    private final Node observer;
    private final BlockingQueue<Long> arrivals = new LinkedBlockingQueue<>();

    private Latency(Node writer, Node observer) {
        this.writer = writer;
        this.observer = observer;
    }

    /** A change stream waits for the majority commit whatever the write concern; we wait for the writer's answer. */
    static void run(Bench bench) throws Exception {
        for (WriteConcern concern : List.of(WriteConcern.W1, WriteConcern.MAJORITY)) {
            String title = "Live: write to callback, w=" + concern.getWObject() + ", ";
            if (!bench.wants(title + "p50") && !bench.wants(title + "p99")) {
                continue;
            }
            try (MongoReplicaSet servers = MongoReplicaSet.start(1);
                    Node writer = new Node(servers.uri("live"), bench.redis().uri(), concern);
                    Node observer = new Node(servers.uri("live"), bench.redis().uri(), concern)) {
                writer.driver("latency").insertOne(LiveSuite.document(1));
                Latency latency = new Latency(writer, observer);
                // At w=1 a change stream takes a tenth of a second for each, and the answer is plain without so many.
                int samples = concern.equals(WriteConcern.W1) ? 1 : SAMPLES;
                latency.compare(bench, title + "p50", Metric.P50, samples);
                latency.compare(bench, title + "p99", Metric.P99, samples);
            }
        }
    }

    private void compare(Bench bench, String title, Metric metric, int samples) throws Exception {
        bench.compare(title, metric)
                .add(Bench.OURS, meter -> ours(meter, samples))
                .add("change stream with updateLookup", 1, meter -> changeStream(meter, samples))
                .run();
    }

    private void ours(Meter meter, int samples) throws InterruptedException {
        LiveQuery query = observer.live("latency").find(gte("n", 0)).observe(new Observer() {
            @Override
            public void changed(Document before, Document after) {
                arrivals.add(System.nanoTime());
            }
        });
        measure(meter, samples, () -> writer.live("latency").updateOne(eq(1), inc("n", 1)));
        query.close();
    }

    private void changeStream(Meter meter, int samples) throws InterruptedException {
        MongoCollection<Document> writes = writer.driver("latency");
        // What the last round wrote must be committed by now, or this stream would begin with it.
        writes.withWriteConcern(WriteConcern.MAJORITY).updateOne(eq(1), inc("n", 1));
        try (var cursor = observer.driver("latency")
                .watch()
                .fullDocument(FullDocument.UPDATE_LOOKUP)
                .cursor()) {
            Thread listener = new Thread(() -> {
                while (cursor.next().getOperationType() == OperationType.UPDATE) {
                    arrivals.add(System.nanoTime());
                }
            });
            listener.start();
            measure(meter, samples, () -> writes.updateOne(eq(1), inc("n", 1)));
            writes.replaceOne(eq(1), LiveSuite.document(1)); // Ends the listener.
            listener.join();
        }
    }

    private void measure(Meter meter, int samples, Runnable write) throws InterruptedException {
        Histogram nanos = new Histogram(3);
        meter.start();
        do {
            long start = System.nanoTime();
            write.run();
            Long arrival = arrivals.poll(20, TimeUnit.SECONDS);
            if (arrival == null || arrival < start) {
                throw new IllegalStateException("A change was lost or repeated");
            }
            nanos.recordValue(arrival - start);
        } while (meter.running() || nanos.getTotalCount() < samples);
        meter.stop(nanos.getTotalCount());
        meter.latency(nanos);
    }
}
