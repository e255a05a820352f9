package dev.pubsub.bench.live;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.gte;
import static com.mongodb.client.model.Filters.lt;
import static com.mongodb.client.model.Updates.inc;

import com.mongodb.WriteConcern;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Indexes;
import dev.pubsub.bench.harness.Bench;
import dev.pubsub.bench.harness.Comparison.Round;
import dev.pubsub.bench.harness.Metric;
import dev.pubsub.bench.harness.Suite;
import dev.pubsub.live.LiveCollection;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.bson.Document;
import org.bson.conversions.Bson;

/** Live collections over Redis, with one writing node and one observing node. */
public final class LiveSuite implements Suite {
    private static final int DOCUMENTS = 100_000;

    /** A document of about 150 bytes. */
    static Document document(int id) {
        return new Document("_id", id).append("n", 0).append("text", "x".repeat(100));
    }

    @Override
    public void run(Bench bench) throws Exception {
        try (Node writer = node(bench)) {
            writes(bench, writer);
            try (Node observer = node(bench)) {
                new TopQueries(writer, observer).run(bench);
                new ManyQueries(writer, observer).run(bench);
            }
        }
        bench.stopServers();
        Latency.run(bench);
        bench.stopServers();
    }

    private static Node node(Bench bench) {
        return new Node(bench.mongo().uri("live"), bench.redis().uri(), WriteConcern.W1);
    }

    /** What announcing costs the writer. */
    private static void writes(Bench bench, Node node) throws Exception {
        LiveCollection live = node.live("writes");
        MongoCollection<Document> driver = node.driver("writes");
        driver.createIndex(Indexes.ascending("key"));
        driver.insertMany(IntStream.range(0, DOCUMENTS)
                .mapToObj(id -> document(id).append("key", id))
                .toList());
        Bson update = inc("n", 1);
        compare(bench, "updateOne by _id", 1, i -> live.updateOne(eq(i), update), i -> driver.updateOne(eq(i), update));
        compare(
                bench,
                "updateOne by another field",
                1,
                i -> live.updateOne(eq("key", i), update),
                i -> driver.updateOne(eq("key", i), update));
        compare(
                bench,
                "updateMany of 1,000",
                1_000,
                i -> live.updateMany(lt("key", 1_000), update),
                i -> driver.updateMany(lt("key", 1_000), update));
        compare(
                bench,
                "updateMany of 100,000",
                DOCUMENTS,
                i -> live.updateMany(gte("key", 0), update),
                i -> driver.updateMany(gte("key", 0), update));
        compare(
                bench,
                "insertOne",
                1,
                i -> live.insertOne(new Document("n", i)),
                i -> driver.insertOne(new Document("n", i)));
        Supplier<List<Document>> thousand = () ->
                IntStream.range(0, 1_000).mapToObj(i -> new Document("n", i)).toList();
        compare(
                bench,
                "insertMany of 1,000",
                1_000,
                i -> live.insertMany(thousand.get()),
                i -> driver.insertMany(thousand.get()));
    }

    private static void compare(Bench bench, String write, int documents, IntConsumer ours, IntConsumer bare)
            throws Exception {
        bench.compare("Live: " + write + ", documents", Metric.RATE)
                .add(Bench.OURS, repeat(documents, ours))
                .add("the bare driver", repeat(documents, bare))
                .run();
    }

    private static Round repeat(int documents, IntConsumer write) {
        return meter -> {
            int count = 0;
            meter.start();
            do {
                write.accept(count++ % DOCUMENTS);
            } while (meter.running());
            meter.stop((long) count * documents);
        };
    }
}
