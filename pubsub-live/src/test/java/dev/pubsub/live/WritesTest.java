package dev.pubsub.live;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.exists;
import static com.mongodb.client.model.Filters.gt;
import static com.mongodb.client.model.Filters.in;
import static com.mongodb.client.model.Filters.lte;
import static com.mongodb.client.model.Projections.excludeId;
import static com.mongodb.client.model.Sorts.ascending;
import static com.mongodb.client.model.Sorts.descending;
import static com.mongodb.client.model.Updates.combine;
import static com.mongodb.client.model.Updates.inc;
import static com.mongodb.client.model.Updates.mul;
import static com.mongodb.client.model.Updates.set;
import static com.mongodb.client.model.Updates.setOnInsert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.MongoBulkWriteException;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Collation;
import com.mongodb.client.model.CollationStrength;
import com.mongodb.client.model.DeleteManyModel;
import com.mongodb.client.model.DeleteOneModel;
import com.mongodb.client.model.FindOneAndUpdateOptions;
import com.mongodb.client.model.InsertManyOptions;
import com.mongodb.client.model.InsertOneModel;
import com.mongodb.client.model.ReplaceOneModel;
import com.mongodb.client.model.ReplaceOptions;
import com.mongodb.client.model.ReturnDocument;
import com.mongodb.client.model.UpdateManyModel;
import com.mongodb.client.model.UpdateOneModel;
import com.mongodb.client.model.UpdateOptions;
import com.mongodb.client.result.UpdateResult;
import dev.pubsub.PubSub;
import dev.pubsub.live.ChangeEvent.Kind;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.bson.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each write against the bare driver on a twin collection, and what it announces. */
class WritesTest extends LiveFixture {
    private static final UpdateOptions UPSERT = new UpdateOptions().upsert(true);
    private static final Collation CASELESS = Collation.builder()
            .locale("en")
            .collationStrength(CollationStrength.SECONDARY)
            .build();

    /** A method of both {@link LiveCollection} and {@link MongoCollection}, with its arguments. */
    private record Call(String method, List<Object> arguments) {
        Object on(Class<?> type, Object target) throws IllegalAccessException {
            for (Method candidate : type.getMethods()) {
                Class<?>[] types = candidate.getParameterTypes();
                if (candidate.getName().equals(method)
                        && types.length == arguments.size()
                        && IntStream.range(0, types.length).allMatch(i -> types[i].isInstance(arguments.get(i)))) {
                    try {
                        return candidate.invoke(target, arguments.toArray());
                    } catch (InvocationTargetException e) {
                        return e.getCause() instanceof MongoBulkWriteException bulk
                                ? bulk.getWriteResult()
                                : e.getCause().getClass();
                    }
                }
            }
            throw new AssertionError("no method " + method);
        }
    }

    private static Call call(String method, Object... arguments) {
        return new Call(method, List.of(arguments));
    }

    private static List<Call> calls() {
        return List.of(
                call("insertOne", doc("{_id: 1, a: 1, s: 'x', list: [1, 2]}")),
                call("insertOne", doc("{_id: 1}")),
                call("insertMany", docs("{_id: 2, a: 1}", "{_id: 3, a: 2}")),
                call("insertMany", docs("{_id: 4, a: 2}", "{_id: 1, a: 9}", "{_id: 5, a: 9}")),
                call("insertMany", docs("{_id: 2, a: 9}", "{_id: 6, a: 3}"), new InsertManyOptions().ordered(false)),
                call("insertMany", List.of()),
                call("updateOne", eq(1), set("b", 1)),
                call("updateOne", eq(1), set("b", 1)),
                call("updateOne", eq("s", "x"), set("b", 1)),
                call("updateOne", eq("s", "X"), set("b", 2), new UpdateOptions().collation(CASELESS)),
                call("updateOne", eq("list", 2), set("list.$", 5)),
                call(
                        "updateOne",
                        exists("list"),
                        inc("list.$[e]", 1),
                        new UpdateOptions().arrayFilters(List.of(gt("e", 2)))),
                call(
                        "updateOne",
                        doc("{$expr: {$eq: ['$a', '$$x']}}"),
                        docs("{$set: {c: '$$x'}}"),
                        new UpdateOptions().let(doc("{x: 3}"))),
                call("updateOne", eq("a", 77), set("b", 1)),
                call("updateOne", eq("a", 77), doc("{$bogus: {b: 1}}")),
                call("updateOne", eq("a", 77), doc("{b: 1}")),
                call("updateOne", doc("{a: {$bogus: 1}}"), set("b", 1)),
                call("updateOne", eq("s", "x"), inc("s", 1)),
                call("updateOne", eq(7), set("a", 7), UPSERT),
                call("updateOne", eq("a", 8), combine(set("a", 9), setOnInsert("_id", 8)), UPSERT),
                call("updateOne", eq("a", 9), set("b", 9), UPSERT),
                call("updateMany", lte("a", 2), set("b", 2)),
                call("updateMany", eq("a", 77), set("b", 2)),
                call("updateMany", doc("{}"), docs("{$set: {d: {$add: ['$a', 1]}}}")),
                call("updateMany", eq("a", 10), setOnInsert("_id", 10), UPSERT),
                call("updateOne", eq(3), set("e", "text")),
                call("updateMany", lte("_id", 4), inc("e", 1)),
                call("replaceOne", eq("a", 7), doc("{a: 70}")),
                call("replaceOne", eq("a", 11), doc("{_id: 11, a: 11}"), new ReplaceOptions().upsert(true)),
                call("findOneAndUpdate", gt("a", 1), inc("a", 1), new FindOneAndUpdateOptions().sort(descending("a"))),
                call(
                        "findOneAndUpdate",
                        eq("a", 11),
                        inc("a", 1),
                        new FindOneAndUpdateOptions().projection(excludeId()).returnDocument(ReturnDocument.AFTER)),
                call("findOneAndUpdate", eq("a", 12), docs("{$set: {a: 13}}")),
                call("findOneAndUpdate", eq("a", 77), inc("a", 1)),
                call("findOneAndUpdate", eq(12), inc("a", 1), new FindOneAndUpdateOptions().upsert(true)),
                call(
                        "findOneAndUpdate",
                        eq("a", 14),
                        setOnInsert("_id", 14),
                        new FindOneAndUpdateOptions().upsert(true)),
                call(
                        "bulkWrite",
                        List.of(
                                new InsertOneModel<>(doc("{_id: 20, a: 1}")),
                                new UpdateOneModel<>(eq(20), inc("a", 1)),
                                new UpdateOneModel<>(eq(21), set("a", 2), UPSERT),
                                new ReplaceOneModel<>(eq(2), doc("{a: 3}")),
                                new DeleteManyModel<>(in("_id", 10, 11)))),
                call(
                        "bulkWrite",
                        List.of(
                                new UpdateManyModel<>(eq("a", 2), inc("a", 1)),
                                new InsertOneModel<>(doc("{_id: 1}")),
                                new DeleteOneModel<>(eq(1)))),
                call("deleteOne", eq(1)),
                call("deleteOne", eq("a", 71)),
                call("deleteOne", eq("a", 71)),
                call("deleteMany", gt("a", 2)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"default", "previous", "trusting", "namespaces", "meteor"})
    void everyWriteGivesTheDriversResultAndIsSeen(String mode) throws Exception {
        Consumer<CollectionConfig> settings = config -> {
            config.includePreviousDocument(mode.equals("previous")).protectAgainstRaces(!mode.equals("trusting"));
            if (mode.equals("namespaces")) {
                config.namespaceFrom(document -> "all");
            }
        };
        Supplier<LiveCollection> node = () -> {
            LiveDatabase.Builder builder = LiveDatabase.builder(bus(), database);
            return closing((mode.equals("meteor") ? builder.meteorFormat() : builder).build())
                    .collection("items", settings);
        };
        LiveCollection items = node.get();
        Watched watched = watch((mode.equals("namespaces") ? node.get().withNamespace("all") : node.get()).find());
        MongoCollection<Document> twin = database.getCollection("twin");
        int step = 0;
        for (Call call : calls()) {
            assertThat(call.on(LiveCollection.class, items))
                    .as("step %d, %s", step++, call.method())
                    .isEqualTo(call.on(MongoCollection.class, twin));
            assertThat(stored.find()).containsExactlyElementsOf(twin.find());
            watched.await(twin.find().sort(ascending("_id")));
        }
    }

    @Test
    void aWriteThatNamesItsDocumentIsOneRoundTrip() {
        LiveCollection items = items();
        Document document = doc("{a: 1}");
        List<String> commands = commandsDuring(() -> {
            assertThat(items.insertOne(document).getInsertedId().asObjectId().getValue())
                    .isEqualTo(document.get("_id"));
            items.updateOne(eq(document.get("_id")), inc("a", 1));
            items.findOneAndUpdate(eq("a", 2), inc("a", 1));
            items.deleteOne(eq(document.get("_id")));
        });
        assertThat(commands).containsExactly("insert", "update", "findAndModify", "delete");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWriteIsSeenWhenItsCollationConfusesTwoIds(boolean many) {
        stored.insertMany(docs("{_id: 'ada', due: false}", "{_id: 'ADA', due: true}"));
        Watched watched = watch(items().find(eq("done", true)));
        LiveCollection items = items();
        UpdateOptions caseless = new UpdateOptions().collation(CASELESS);
        afterNext("find", () -> stored.updateOne(eq("ada"), set("due", true)));
        if (many) {
            items.updateMany(eq("due", true), set("done", true), caseless);
        } else {
            items.updateOne(eq("due", true), set("done", true), caseless);
        }
        watched.await(stored.find(eq("done", true)).sort(ascending("_id")));
        assertThat(watched.ids()).contains("ada");
    }

    @ParameterizedTest
    @ValueSource(ints = {Announcement.MAX_IDS + 1, 5 * Announcement.MAX_IDS})
    void aWriteToVeryManyDocumentsIsOneRequery(int count) {
        stored.insertMany(numbered(0, count));
        LiveCollection items = items();
        Watched own = watch(items.find().sort(ascending("n")).limit(2));
        Watched remote = watch(items().withNamespace("any").find(eq("n", -5)));
        List<ChangeEvent> events = events(items());
        assertThat(items.updateMany(doc("{}"), mul("n", -1)).getMatchedCount()).isEqualTo(count);
        assertThat(own.ids()).containsExactly(count - 1, count - 2);
        remote.awaitIds(5);
        eventually(() -> assertThat(events).extracting(ChangeEvent::kind).containsExactly(Kind.REQUERY));
    }

    @Test
    void aDocumentThatMovesIsAnnouncedToBothNamespaces() {
        Consumer<CollectionConfig> byOwner = config -> config.namespaceFrom(document -> document.getString("owner"));
        LiveCollection observing = node().collection("items", byOwner);
        Watched a = watch(observing.withNamespace("a").find(eq("owner", "a")));
        Watched b = watch(observing.withNamespace("b").find(eq("owner", "b")));
        LiveCollection items = node().collection("items", byOwner);
        items.insertOne(doc("{_id: 1, owner: 'a'}"));
        a.awaitIds(1);
        items.updateOne(eq(1), set("owner", "b"));
        a.awaitIds();
        b.awaitIds(1);
        items.synthetic().update(1, set("typing", true));
        b.await("{_id: 1, owner: 'b', typing: true}");
        items.deleteMany(doc("{}"));
        b.awaitIds();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aNamespaceThatADocumentOnlyPassedThroughHearsItLeave(boolean many) {
        Consumer<CollectionConfig> byOwner = config -> config.namespaceFrom(document -> document.getString("owner"));
        stored.insertOne(doc("{_id: 1, owner: 'a'}"));
        Watched b = watch(node().collection("items", byOwner).withNamespace("b").find(eq("owner", "b")));
        LiveCollection first = node().collection("items", byOwner);
        LiveCollection second = node().collection("items", byOwner);
        afterNext("find", () -> {
            first.updateOne(eq(1), set("owner", "b"));
            b.awaitIds(1);
        });
        UpdateResult result =
                many ? second.updateMany(eq(1), set("owner", "c")) : second.updateOne(eq(1), set("owner", "c"));
        assertThat(result.getModifiedCount()).isEqualTo(1);
        b.awaitIds();
    }

    @Test
    void aTransactionIsAnnouncedAfterItsCommitOnly() {
        stored.insertOne(doc("{_id: 1, n: 0}"));
        PubSub bus = bus();
        LiveDatabase live = node(bus);
        LiveCollection items = live.collection("items");
        Watched own = watch(items.find());
        Watched remote = watch(items().find());
        try (ClientSession session = CLIENT.startSession()) {
            assertThatThrownBy(() -> live.withTransaction(session, () -> {
                        items.withSession(session).deleteOne(eq(1));
                        throw new IllegalStateException("rolled back");
                    }))
                    .hasMessage("rolled back");

            failCommand(
                    doc("{times: 1}"),
                    "{failCommands: ['commitTransaction'], errorCode: 112, errorLabels: ['TransientTransactionError']}");
            AtomicInteger attempts = new AtomicInteger();
            int last = live.withTransaction(session, () -> {
                items.withSession(session).insertOne(new Document("_id", 10 + attempts.incrementAndGet()));
                items.withSession(session).updateMany(doc("{}"), inc("n", 1));
                assertThat(bus.stats().messagesOut()).isZero();
                return attempts.get();
            });
            assertThat(last).isEqualTo(2);
        }
        assertThat(own.query().documents()).isEqualTo(docs("{_id: 1, n: 1}", "{_id: 12, n: 1}"));
        remote.await("{_id: 1, n: 1}", "{_id: 12, n: 1}");
        assertThat(bus.stats().messagesOut())
                .as("three changes on two topics each")
                .isEqualTo(6);
    }
}
