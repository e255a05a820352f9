package dev.pubsub.live;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.gt;
import static com.mongodb.client.model.Filters.gte;
import static com.mongodb.client.model.Sorts.ascending;
import static com.mongodb.client.model.Sorts.descending;
import static com.mongodb.client.model.Updates.set;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.model.Collation;
import com.mongodb.client.model.CollationStrength;
import com.mongodb.client.model.CreateCollectionOptions;
import com.mongodb.client.model.Indexes;
import com.mongodb.client.model.Sorts;
import dev.pubsub.PubSub;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.bson.Document;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sharing, windows, what only the server can decide, and the observers' contract. */
class QueriesTest extends LiveFixture {
    private static final Collation CASELESS = Collation.builder()
            .locale("en")
            .collationStrength(CollationStrength.SECONDARY)
            .build();

    @Test
    void identicalQueriesShareOneResultAndSubscription() {
        stored.insertMany(numbered(1, 3));
        PubSub bus = bus();
        LiveCollection items = node(bus).collection("items");
        Watched first = watch(items.find(gt("n", 0)).sort(doc("{a: 1, n: -1}")));
        List<Watched> second = new ArrayList<>();
        assertThat(commandsDuring(() -> second.add(watch(items.find(gt("n", 0)).sort(doc("{a: 1, n: -1}"))))))
                .isEmpty();
        assertThat(commandsDuring(() -> items.find(gt("n", 0))
                        .sort(doc("{n: -1, a: 1}"))
                        .observe()
                        .close()))
                .containsExactly("find");
        first.query().close();
        items().insertOne(doc("{_id: 3, n: 3}"));
        second.get(0).awaitIds(3, 2, 1);
        assertThat(first.recorder().calls()).isEmpty();
        assertThat(bus.stats().subscriptions()).isEqualTo(2);
        second.get(0).query().close();
        assertThat(bus.stats().subscriptions()).isZero();
    }

    @Test
    void aWriteCostsOneReadHoweverManyQueriesItConcerns() {
        stored.insertMany(numbered(0, 200));
        LiveCollection items = items();
        List<Watched> tops = IntStream.range(0, 30)
                .mapToObj(
                        i -> watch(items.find(gte("n", i)).sort(descending("n")).limit(5)))
                .toList();
        assertThat(commandsDuring(() -> items.updateOne(eq(3), set("n", 1000)))).containsExactly("update", "find");
        assertThat(commandsDuring(() -> items.deleteMany(gt("n", 195))))
                .filteredOn("find"::equals)
                .as("the writer's and the reader's")
                .hasSize(2);
        tops.forEach(top -> top.awaitIds(195, 194, 193, 192, 191));
    }

    @Test
    void aRowBeyondTheLastHeldWaitsForTheRowsBeforeIt() {
        stored.insertMany(numbered(0, 100));
        LiveCollection items = items();
        Watched watched = watch(items.find().sort(ascending("n")).limit(2));
        for (int i = 0; i < 40; i++) {
            items.updateOne(eq(i), set("n", 1000 + i));
            assertThat(watched.ids()).containsExactly(i + 1, i + 2);
        }
    }

    @Test
    void aDeepSkipShiftsToo() {
        stored.insertMany(numbered(0, 1510));
        LiveCollection items = items();
        Watched watched = watch(items.find(gte("n", 0)).skip(1500).limit(2));
        items.deleteOne(eq(0));
        assertThat(watched.ids()).containsExactly(1501, 1502);
    }

    @Test
    void filtersThatOnlyTheServerCanDecide() {
        stored.createIndex(Indexes.text("text"));
        stored.createIndex(Indexes.geo2dsphere("at"));
        LiveCollection observing = items();
        Watched expr = watch(observing.find(doc("{$expr: {$gt: ['$a', '$b']}}")));
        Watched text = watch(observing.find(doc("{$text: {$search: 'run'}}")).sort(Sorts.metaTextScore("score")));
        Watched near = watch(observing
                .find(doc("{at: {$near: {$geometry: {type: 'Point', coordinates: [0, 0]}}}}"))
                .limit(2));
        LiveCollection items = items();
        items.insertMany(docs(
                "{_id: 1, a: 2, b: 1, text: 'we went running by a long river', at: [3, 3]}",
                "{_id: 2, a: 1, b: 2, text: 'runs', at: [2, 2]}",
                "{_id: 3, text: 'walk', at: [1, 1]}"));
        expr.awaitIds(1);
        text.awaitIds(2, 1);
        near.awaitIds(3, 2);
        items.updateOne(eq(1), doc("{$set: {b: 5, text: 'sit', at: [0, 0]}}"));
        expr.awaitIds();
        text.awaitIds(2);
        near.awaitIds(1, 3);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{_id: 0}",
                "{_id: 0, a: 1}",
                "{_id: 0, twice: {$multiply: ['$a', 2]}}",
                "{_id: '$a'}",
                "{'list.$': 1}",
                "{list: {$slice: -1}}",
                "{list: {$elemMatch: {$gt: 1}}}"
            })
    void anyProjection(String projection) {
        stored.insertOne(doc("{_id: 1, a: 1, list: [1, 2]}"));
        LiveCollection items = items();
        Watched watched = watch(items.find(gt("list", 1)).projection(doc(projection)));
        items.insertOne(doc("{_id: 2, a: 1, list: [0, 3, 4]}"));
        items.updateOne(eq(1), doc("{$set: {a: 4, list: [7, 8]}}"));
        watched.await(stored.find(gt("list", 1)).projection(doc(projection)));
    }

    @Test
    void aCollectionsDefaultCollationHoldsEvenIfItIsCreatedLater() {
        LiveCollection observing = items();
        Watched named = watch(observing.find(eq("name", "ADA")));
        Watched sorted = watch(observing.find().sort(ascending("name")));
        database.createCollection("items", new CreateCollectionOptions().collation(CASELESS));
        Watched byId = watch(observing.find(eq("X")));
        LiveCollection items = items();
        items.insertMany(docs("{_id: 'x', name: 'ada'}", "{_id: 'y', name: 'Bob'}"));
        named.awaitIds("x");
        sorted.awaitIds("x", "y");
        byId.awaitIds("x");
        items.updateOne(eq("X"), set("name", "cy"));
        named.awaitIds();
        sorted.awaitIds("y", "x");
    }

    @Test
    void aQuerysOwnCollation() {
        LiveCollection items = items();
        Watched caseless = watch(items.find(eq("name", "ADA")).collation(CASELESS));
        Watched exact = watch(items.find(eq("name", "ADA")));
        items.insertOne(doc("{_id: 1, name: 'ada'}"));
        assertThat(caseless.ids()).containsExactly(1);
        assertThat(exact.ids()).isEmpty();
    }

    @Test
    void anyIdWorksAndEqualNumbersAreOneId() {
        LiveCollection observing = items();
        LiveCollection items = items().withChannel("elsewhere");
        List<Object> ids = Arrays.asList(
                new ObjectId(),
                "x".repeat(3000),
                "",
                doc("{a: 1, b: [2]}"),
                UUID.randomUUID(),
                Date.from(Instant.EPOCH),
                true,
                null,
                "~control",
                "*");
        for (Object id : ids) {
            Watched watched = watch(observing.find(eq("_id", id)));
            items.insertOne(new Document("_id", id));
            watched.awaitIds(new Object[] {id});
        }
        Watched one = watch(observing.find(eq(1.0)));
        items.insertOne(new Document("_id", 1L));
        one.awaitIds(1L);
        items.deleteOne(eq(1));
        one.awaitIds();
    }

    @Test
    void collectionsAndDatabasesMayShareATopic() {
        Consumer<CollectionConfig> trusting = config -> config.protectAgainstRaces(false);
        Watched watched =
                watch(node().collection("items", trusting).withChannel("shared").find());
        PubSub bus = bus();
        LiveDatabase twin = closing(LiveDatabase.create(bus, CLIENT.getDatabase(database.getName() + "twin")));
        LiveDatabase live = node(bus);
        twin.collection("items", trusting).withChannel("shared").insertOne(doc("{_id: 1}"));
        live.collection("others", trusting).withChannel("shared").insertOne(doc("{_id: 2}"));
        live.collection("items", trusting).withChannel("shared").insertOne(doc("{_id: 3}"));
        watched.awaitCalls("added 3 at 0", "settled");
    }

    @Test
    void theSlowRequeryFindsWhatNobodyAnnounced() {
        LiveDatabase live = closing(LiveDatabase.builder(bus(), database)
                .requeryInterval(Duration.ofMillis(50))
                .build());
        Watched watched = watch(live.collection("items").find());
        stored.insertOne(doc("{_id: 1}"));
        watched.awaitIds(1);
        stored.deleteOne(eq(1));
        watched.awaitIds();
    }

    @Test
    void aSlowQueryHoldsUpNoOther() {
        LiveCollection items = items();
        Watched quick = watch(items.find());
        CompletableFuture<Void> running = new CompletableFuture<>();
        CompletableFuture<Void> unblock = new CompletableFuture<>();
        afterNext("find", () -> {
            running.complete(null);
            unblock.join();
        });
        CompletableFuture<LiveQuery> slow =
                CompletableFuture.supplyAsync(() -> items.find(gt("_id", 0)).observe());
        running.join();
        items.insertOne(doc("{_id: 1}"));
        assertThat(quick.ids()).containsExactly(1);
        unblock.complete(null);
        assertThat(slow.join().documents()).containsExactly(doc("{_id: 1}"));
    }

    @Test
    void observersThatBlockThrowOrChangeTheirDocumentsAffectNobody() {
        LiveCollection items = items();
        CompletableFuture<Void> unblock = new CompletableFuture<>();
        for (int i = 0; i < 20; i++) {
            items.find().observe(new Observer() {
                @Override
                public void added(Document document, int index) {
                    document.get("nested", Document.class).clear();
                    unblock.join();
                }
            });
        }
        Watched throwing = watch(items.find(), new Recorder() {
            @Override
            public void added(Document document, int index) {
                super.added(document, index);
                throw new AssertionError("on purpose");
            }
        });
        items.insertMany(docs("{_id: 1, nested: {a: 1}}", "{_id: 2, nested: {a: 2}}"));
        throwing.query().documents().get(0).clear();
        throwing.await(stored.find());
        unblock.complete(null);
    }

    @Test
    void closeWaitsForARunningCallbackAndNoOtherStarts() {
        LiveCollection items = items();
        CompletableFuture<Void> running = new CompletableFuture<>();
        CompletableFuture<Void> unblock = new CompletableFuture<>();
        Watched watched = watch(items.find(), new Recorder() {
            @Override
            public void added(Document document, int index) {
                running.complete(null);
                unblock.join();
                super.added(document, index);
            }
        });
        items.insertMany(numbered(0, 5));
        running.join();
        Thread closer = new Thread(watched.query()::close);
        closer.start();
        eventually(() -> assertThat(closer.getState()).isEqualTo(Thread.State.TIMED_WAITING));
        unblock.complete(null);
        eventually(() -> assertThat(closer.isAlive()).isFalse());
        assertThat(watched.recorder().calls()).containsExactly("added 0 at 0");
    }

    @Test
    void aCallbackMayCloseTheDatabaseAndNoThreadIsLeft() {
        LiveDatabase live = node();
        LiveCollection items = live.collection("items");
        CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
        items.find().observe(new Observer() {
            @Override
            public void added(Document document, int index) {
                live.close();
                interrupted.complete(Thread.interrupted());
            }
        });
        items.insertOne(doc("{_id: 1}"));
        assertThat(interrupted).succeedsWithin(Duration.ofSeconds(9)).isEqualTo(false);
        eventually(() -> assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("pubsub-live")));
    }
}
