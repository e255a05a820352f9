package dev.pubsub.live.bson;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.MongoBulkWriteException;
import com.mongodb.MongoException;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.BulkWriteOptions;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.InsertManyOptions;
import com.mongodb.client.model.UpdateOneModel;
import dev.pubsub.PubSubException;
import dev.pubsub.live.bson.Matcher.Verdict;
import dev.pubsub.testkit.MongoServer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;
import org.bson.json.JsonMode;
import org.bson.json.JsonWriterSettings;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Puts generated cases to a real server and to the classes here. They may decline to answer, within a bound, but never
 * differ. Run more with {@code -Dbson.seeds=100}, and one again with {@code -Dbson.firstSeed=7 -Dbson.seeds=1}.
 */
class AgreesWithMongoTest {
    private static final JsonWriterSettings EXACT =
            JsonWriterSettings.builder().outputMode(JsonMode.EXTENDED).build();
    private static final BsonDocument ID = BsonDocument.parse("{_id: 1}");
    /** "Cannot invert inexact bounds": mongod 8.0 fails on a few valid filters, which leaves nothing to compare. */
    private static final int PLANNER_FAULT = 4457011;

    private static MongoServer server;
    private static MongoClient client;

    private final List<String> differences = new ArrayList<>();
    private int cases;
    private int decided;

    @BeforeAll
    static void start() {
        server = MongoServer.start();
        client = MongoClients.create(server.uri("test"));
        for (String path : List.of("a", "b", "a.a", "a.b", "b.a", "a.0", "b.1", "a.0.a", "a.a.b")) {
            collection("indexed").createIndex(new BsonDocument(path, new BsonInt32(1)));
        }
    }

    @AfterAll
    static void stop() {
        client.close();
        server.close();
    }

    static LongStream seeds() {
        long first = Long.getLong("bson.firstSeed", 1);
        return LongStream.range(first, first + Long.getLong("bson.seeds", 2));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void filtersWithAndWithoutIndexes(long seed) {
        Generator generator = new Generator(seed);
        List<BsonDocument> documents = store(150, generator::document);
        Set<BsonValue> indexed = storeIndexed(documents);
        for (int i = 0; i < 400; i++) {
            BsonDocument filter = generator.filter(2);
            checkFilter(filter, documents, "plain");
            checkFilter(
                    filter,
                    documents.stream().filter(d -> indexed.contains(id(d))).toList(),
                    "indexed");
        }
        assertAgreed(seed, 0.85);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void regularExpressions(long seed) {
        Generator generator = new Generator(seed);
        List<BsonDocument> documents = store(150, id -> withId(id).append("a", new BsonString(generator.text())));
        for (int i = 0; i < 300; i++) {
            checkFilter(new BsonDocument("a", generator.regex()), documents, "plain");
        }
        assertAgreed(seed, 0.5);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void sorts(long seed) {
        Generator generator = new Generator(seed);
        List<BsonDocument> documents = store(150, generator::document);
        Set<BsonValue> indexed = storeIndexed(documents);
        for (int i = 0; i < 60; i++) {
            BsonDocument sort = generator.sort();
            Sorter sorter = Sorter.compile(sort).orElseThrow();
            List<BsonDocument> ours = documents.stream()
                    .filter(document -> count(sorter.key(document).isPresent()))
                    .sorted(Comparator.comparing(
                            document -> sorter.key(document).orElseThrow()))
                    .toList();
            checkOrder(sort, ours, "plain");
            checkOrder(sort, ours.stream().filter(d -> indexed.contains(id(d))).toList(), "indexed");
        }
        assertAgreed(seed, 0.75);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void projections(long seed) {
        Generator generator = new Generator(seed);
        List<BsonDocument> documents = store(60, id -> {
            BsonDocument document = generator.document(id);
            return id % 5 == 0 ? document.append("_id", withId(id).append("a", new BsonInt32(1))) : document;
        });
        for (int i = 0; i < 150; i++) {
            BsonDocument projection = generator.projection();
            Optional<Projector> projector = Projector.compile(projection);
            List<BsonDocument> theirs;
            try {
                theirs = collection("plain").find().projection(projection).into(new ArrayList<>());
            } catch (MongoException refused) {
                expect(projector.isEmpty(), "compiled", projection, refused.getMessage());
                continue;
            }
            for (int d = 0; d < documents.size(); d++) {
                BsonDocument document = documents.get(d);
                Optional<BsonDocument> ours = projector.flatMap(p -> p.apply(document));
                if (count(ours.isPresent())) {
                    expect(
                            exact(ours.get()).equals(exact(theirs.get(d))),
                            projection,
                            document,
                            ours.get(),
                            theirs.get(d));
                }
            }
        }
        assertAgreed(seed, 0.9);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void updates(long seed) {
        Generator generator = new Generator(seed);
        List<BsonDocument> documents = store(3000, generator::document);
        List<BsonDocument> updates =
                documents.stream().map(d -> generator.update()).toList();
        Map<Integer, String> refusals = updateOnServer(updates);
        List<BsonDocument> theirs = collection("plain").find().sort(ID).into(new ArrayList<>());
        for (int i = 0; i < documents.size(); i++) {
            BsonDocument document = documents.get(i);
            BsonDocument update = updates.get(i);
            String before = exact(document) + exact(update);
            try {
                BsonDocument ours = Updater.compile(update).apply(document);
                count(true);
                boolean same = !refusals.containsKey(i) && exact(ours).equals(exact(theirs.get(i)));
                expect(same, update, document, ours, refusals.containsKey(i) ? refusals.get(i) : theirs.get(i));
            } catch (PubSubException e) {
                if (!refusals.containsKey(i)) {
                    count(false);
                    expect(e.getMessage().contains("only the server"), update, document, e.getMessage(), theirs.get(i));
                }
            }
            assertThat(exact(document) + exact(update)).isEqualTo(before);
        }
        assertThat(refusals.size()).isBetween(300, 2000);
        assertAgreed(seed, 0.97);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void keysAreEqualWhenTheServerGroupsThem(long seed) {
        Generator generator = new Generator(seed);
        List<BsonDocument> documents = store(1500, id -> withId(id).append("a", generator.value(id % 3)));
        BsonDocument group = BsonDocument.parse("{$group: {_id: {v: ['$a']}, ids: {$push: '$_id'}}}");
        List<BsonDocument> sure =
                documents.stream().filter(d -> count(BsonOrder.isSure(d))).toList();
        Set<ValueKey> keys = new HashSet<>();
        Set<String> texts = new HashSet<>();
        for (BsonDocument equal :
                collection("plain").aggregate(List.of(new BsonDocument("$match", among(sure)), group))) {
            List<ValueKey> members = equal.getArray("ids").stream()
                    .map(id ->
                            ValueKey.of(documents.get(id.asInt32().getValue()).get("a")))
                    .toList();
            ValueKey first = members.get(0);
            expect(keys.add(first) && texts.add(first.text()), "not distinct", first);
            members.forEach(key -> expect(key.equals(first) && key.text().equals(first.text()), key, first));
        }
        assertAgreed(seed, 0.95);
    }

    private void checkFilter(BsonDocument filter, List<BsonDocument> documents, String collection) {
        Optional<Matcher> matcher = Matcher.compile(filter);
        Set<BsonValue> matching;
        try {
            matching = collection(collection)
                    .find(filter)
                    .projection(ID)
                    .map(d -> id(d))
                    .into(new HashSet<>());
        } catch (MongoException refused) {
            expect(matcher.isEmpty() || refused.getCode() == PLANNER_FAULT, "compiled", filter, refused.getMessage());
            return;
        }
        List<Equality> equalities = Equality.of(filter);
        for (BsonDocument document : documents) {
            boolean matches = matching.contains(id(document));
            Verdict verdict = matcher.map(m -> m.test(document)).orElse(Verdict.UNKNOWN);
            if (count(verdict != Verdict.UNKNOWN)) {
                expect(verdict == Verdict.of(matches), collection, filter, document, verdict);
            }
            for (Equality equality : matches ? equalities : List.<Equality>of()) {
                Set<ValueKey> keys = Equality.keys(document, equality.path()).orElse(equality.values());
                expect(!Collections.disjoint(keys, equality.values()), collection, filter, document, keys);
            }
        }
    }

    private void checkOrder(BsonDocument sort, List<BsonDocument> ours, String collection) {
        List<BsonDocument> theirs =
                collection(collection).find(among(ours)).sort(sort).into(new ArrayList<>());
        assertThat(theirs).hasSameSizeAs(ours);
        IntStream.range(0, ours.size())
                .filter(i -> !id(ours.get(i)).equals(id(theirs.get(i))))
                .findFirst()
                .ifPresent(i -> expect(false, collection, sort, ours.get(i), theirs.get(i)));
    }

    private static Map<Integer, String> updateOnServer(List<BsonDocument> updates) {
        Map<Integer, String> refusals = new HashMap<>();
        try {
            collection("plain")
                    .bulkWrite(
                            IntStream.range(0, updates.size())
                                    .mapToObj(i -> new UpdateOneModel<BsonDocument>(withId(i), updates.get(i)))
                                    .toList(),
                            new BulkWriteOptions().ordered(false));
        } catch (MongoBulkWriteException e) {
            e.getWriteErrors().forEach(error -> refusals.put(error.getIndex(), error.getMessage()));
        }
        return refusals;
    }

    /** Every other document comes back in its raw form, which the classes must take as well. */
    private static List<BsonDocument> store(int count, IntFunction<BsonDocument> generate) {
        List<BsonDocument> documents = IntStream.range(0, count)
                .mapToObj(i -> i % 2 == 0
                        ? generate.apply(i)
                        : new RawBsonDocument(generate.apply(i), new BsonDocumentCodec()))
                .toList();
        collection("plain").deleteMany(new BsonDocument());
        collection("plain").insertMany(documents);
        return documents;
    }

    /** Returns the ids stored: an index on a numeric path refuses documents where that path is ambiguous. */
    private static Set<BsonValue> storeIndexed(List<BsonDocument> documents) {
        collection("indexed").deleteMany(new BsonDocument());
        Set<BsonValue> stored = new HashSet<>(documents.stream().map(d -> id(d)).toList());
        try {
            collection("indexed").insertMany(documents, new InsertManyOptions().ordered(false));
        } catch (MongoBulkWriteException e) {
            e.getWriteErrors().forEach(error -> stored.remove(id(documents.get(error.getIndex()))));
        }
        return stored;
    }

    private static MongoCollection<BsonDocument> collection(String name) {
        return client.getDatabase("test").getCollection(name, BsonDocument.class);
    }

    private static BsonDocument among(List<BsonDocument> documents) {
        return Filters.in("_id", documents.stream().map(d -> id(d)).toList()).toBsonDocument();
    }

    private static BsonDocument withId(int id) {
        return new BsonDocument("_id", new BsonInt32(id));
    }

    private static BsonValue id(BsonDocument document) {
        return document.get("_id");
    }

    /** Unlike equals, this text shows the order of fields and the type of each number. */
    private static String exact(BsonDocument document) {
        return document.toJson(EXACT);
    }

    private boolean count(boolean wasDecided) {
        cases++;
        decided += wasDecided ? 1 : 0;
        return wasDecided;
    }

    private void expect(boolean agrees, Object... evidence) {
        if (!agrees && differences.size() < 2) {
            differences.add("\n"
                    + String.join(
                            "\n    ", Stream.of(evidence).map(String::valueOf).toList()));
        }
    }

    private void assertAgreed(long seed, double leastShareDecided) {
        System.out.printf("seed %d: %d of %d cases decided in memory%n", seed, decided, cases);
        assertThat(differences).as("differences with seed %d", seed).isEmpty();
        assertThat((double) decided / cases)
                .as("share decided with seed %d", seed)
                .isGreaterThan(leastShareDecided);
    }
}
