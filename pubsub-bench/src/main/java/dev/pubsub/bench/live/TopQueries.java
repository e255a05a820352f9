package dev.pubsub.bench.live;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.gte;
import static com.mongodb.client.model.Updates.set;

import com.mongodb.client.model.UpdateOneModel;
import dev.pubsub.bench.harness.Bench;
import dev.pubsub.bench.harness.Meter;
import dev.pubsub.bench.harness.Metric;
import dev.pubsub.live.LiveQuery;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.bson.Document;
import org.bson.conversions.Bson;

/** The observing node's reads, for a hundred top-20 queries under random updates of the score. */
final class TopQueries {
    private static final Metric READS = new Metric("reads per 1,000 writes", false);
    private static final int DOCUMENTS = 10_000;
    private static final int QUERIES = 100;
    private static final int TOP = 20;
    private static final Bson ORDER = new Document("score", -1).append("_id", 1);

    private final Node writer;
    private final Node observer;
    private int collections;

    TopQueries(Node writer, Node observer) {
        this.writer = writer;
        this.observer = observer;
    }

    /** How many queries a write concerns decides the baseline's reads, and how many writes come together, ours. */
    void run(Bench bench) throws Exception {
        compare(bench, "overlapping, single updates", group -> gte("group", group), 1, 100);
        compare(bench, "disjoint, updates in bulks of 100", group -> eq("group", group), 100, 1_000);
        compare(bench, "disjoint, single updates", group -> eq("group", group), 1, 1_000);
    }

    private void compare(Bench bench, String shape, IntFunction<Bson> filterOf, int bulk, int writes) throws Exception {
        String title = "Live: 100 top-20 queries, " + shape;
        if (!bench.wants(title)) {
            return;
        }
        List<Bson> filters = IntStream.range(0, QUERIES).mapToObj(filterOf).toList();
        String ours = fill();
        List<LiveQuery> live = filters.stream()
                .map(filter ->
                        observer.live(ours).find(filter).sort(ORDER).limit(TOP).observe())
                .toList();
        String theirs = fill();
        Baseline baseline = new Baseline(observer, theirs);
        List<Baseline.Query> plain = filters.stream()
                .map(filter -> baseline.observe(filter, ORDER, TOP))
                .toList();
        Random ourUpdates = new Random(1);
        Random theirUpdates = new Random(1);
        bench.compare(title, READS)
                .add(
                        Bench.OURS,
                        meter -> measure(meter, writes, () -> {
                            update(ours, ourUpdates, bulk, writes);
                            awaitRight(
                                    ours,
                                    filters,
                                    query -> live.get(query).documents().stream()
                                            .map(Document::toBsonDocument)
                                            .toList());
                        }))
                .add(
                        "baseline",
                        10,
                        meter -> measure(meter, writes, () -> {
                            long goal = baseline.events() + writes;
                            update(theirs, theirUpdates, bulk, writes);
                            Meter.awaitExactly(goal, baseline::events);
                            awaitRight(
                                    theirs, filters, query -> plain.get(query).documents());
                        }))
                .run();
        live.forEach(LiveQuery::close);
    }

    private void measure(Meter meter, int writes, Runnable work) {
        long before = observer.reads();
        work.run();
        meter.put(READS, (observer.reads() - before) * 1000.0 / writes);
    }

    private String fill() {
        String name = "top" + collections++;
        Random random = new Random(0);
        writer.driver(name)
                .createIndex(new Document("group", 1).append("score", -1).append("_id", 1));
        writer.driver(name).createIndex(ORDER);
        writer.driver(name)
                .insertMany(IntStream.range(0, DOCUMENTS)
                        .mapToObj(id -> LiveSuite.document(id)
                                .append("group", id % QUERIES)
                                .append("score", random.nextDouble()))
                        .toList());
        return name;
    }

    private void update(String name, Random random, int bulk, int writes) {
        for (int written = 0; written < writes; written += bulk) {
            writer.live(name)
                    .bulkWrite(IntStream.range(0, bulk)
                            .mapToObj(i -> new UpdateOneModel<Document>(
                                    eq(random.nextInt(DOCUMENTS)), set("score", random.nextDouble())))
                            .toList());
        }
    }

    /** The writer runs the checks, so that they do not count as reads. */
    private void awaitRight(String name, List<Bson> filters, IntFunction<List<BsonDocument>> shown) {
        for (int i = 0; i < QUERIES; i++) {
            int query = i;
            List<BsonDocument> fresh = writer.driver(name)
                    .find(filters.get(query), BsonDocument.class)
                    .sort(ORDER)
                    .limit(TOP)
                    .into(new ArrayList<>());
            Meter.awaitAtLeast(1, () -> shown.apply(query).equals(fresh) ? 1 : 0);
        }
    }
}
