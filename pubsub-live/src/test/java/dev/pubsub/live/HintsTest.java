package dev.pubsub.live;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Updates.set;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.MongoWriteException;
import com.mongodb.WriteConcern;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.UpdateOneModel;
import dev.pubsub.PubSub;
import java.lang.Thread.State;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.bson.BsonSerializationException;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a writer sends ahead of its acknowledgement. {@link ReaderTest} has the orders in which that can arrive. */
class HintsTest extends LiveFixture {
    private static final Duration WELL_WITHIN_THE_TIMEOUT = Duration.ofSeconds(5);

    private final MongoDatabase majority = database.withWriteConcern(WriteConcern.MAJORITY);
    private final List<String> sent = new CopyOnWriteArrayList<>();

    @BeforeEach
    void listen() {
        stored.insertOne(doc("{_id: 1, n: 0}"));
        bus().subscribe(
                        "items",
                        message -> sent.add(
                                message.text().endsWith("}")
                                        ? "meteor"
                                        : new RawBsonDocument(message.bytes())
                                                .getString("op")
                                                .getValue()));
    }

    private LiveDatabase writer(MongoDatabase settings) {
        return closing(LiveDatabase.create(bus(), settings));
    }

    /** Runs a write whose acknowledgement is kept from it until the condition holds. */
    private static void withheld(String command, Runnable write, Runnable condition) {
        CompletableFuture<Void> answered = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        afterNext(command, () -> {
            answered.complete(null);
            released.join();
        });
        CompletableFuture<Void> written = CompletableFuture.runAsync(write);
        try {
            CompletableFuture.anyOf(answered, written).join();
            condition.run();
        } finally {
            released.complete(null);
        }
        written.join();
    }

    /** A hint is also retracted if its write ends just as it is sent, so retractions are left out. */
    private void awaitSent(String... ops) {
        eventually(
                () -> assertThat(sent).filteredOn(op -> !op.equals("retract")).containsExactly(ops));
    }

    @Test
    void observersShowAWriteBeforeItIsAcknowledgedAndListenersHearItOnce() {
        LiveCollection observer = items();
        Watched all = watch(observer.find());
        Watched one = watch(items().find(eq(1)));
        List<ChangeEvent> events = events(observer);
        LiveCollection items = writer(majority).collection("items");
        stored.updateOne(eq(1), set("n", 1)); // So that no read can be too soon.

        withheld("update", () -> items.bulkWrite(List.of(new UpdateOneModel<>(eq(1), set("n", 1)))), () -> {
            all.await("{_id: 1, n: 1}");
            one.await("{_id: 1, n: 1}");
        });
        items.deleteMany(doc("{}"));

        eventually(() -> assertThat(events)
                .map(ChangeEvent::kind)
                .containsExactly(ChangeEvent.Kind.UPDATE, ChangeEvent.Kind.REMOVE));
        all.awaitCalls("changed 1", "settled", "removed 1", "settled");
    }

    @Test
    void eachWriteOfOneDocumentHasAHintAndThenItsAnnouncement() {
        expectHint(majority, "insert", items -> items.insertOne(doc("{_id: 2}")), "insert");
        expectHint(majority, "update", items -> items.updateOne(eq("n", 0), set("n", 1)), "update");
        expectHint(majority, "update", items -> items.replaceOne(eq(2), doc("{a: 1}")), "update");
        expectHint(majority, "findAndModify", items -> items.findOneAndUpdate(eq(2), set("a", 2)), "update");
        expectHint(majority, "delete", items -> items.deleteOne(eq(2)), "remove");
    }

    @Test
    void theJournalAndAReplicaSetsDefaultAreWaitsToo() {
        for (WriteConcern concern : List.of(WriteConcern.W1.withJournal(true), WriteConcern.ACKNOWLEDGED)) {
            expectHint(database.withWriteConcern(concern), "insert", items -> items.insertOne(doc("{}")), "insert");
        }
    }

    private void expectHint(MongoDatabase settings, String command, Consumer<LiveCollection> write, String op) {
        sent.clear();
        LiveCollection items = writer(settings).collection("items");
        withheld(command, () -> write.accept(items), () -> awaitSent("hint"));
        awaitSent("hint", op);
    }

    @Test
    void writesThatBeginDuringAHintedOneHaveNoHint() {
        LiveCollection items = writer(majority).collection("items");

        withheld("update", () -> items.updateOne(eq(1), set("n", 1)), () -> {
            awaitSent("hint");
            numbered(2, 5).forEach(items::insertOne);
        });

        awaitSent("hint", "insert", "insert", "insert", "update");
        eventually(() -> {
            items.insertOne(doc("{}"));
            assertThat(sent).filteredOn("hint"::equals).hasSizeGreaterThan(1);
        });
    }

    @Test
    void noHintGoesWhereItWouldBeUselessOrUnwanted() {
        MongoDatabase standalone =
                closing(MongoClients.create(Servers.standalone().uri("test"))).getDatabase(database.getName());
        LiveCollection plain = writer(majority).collection("items");
        List<LiveCollection> writers = List.of(
                items(),
                writer(standalone).collection("items"),
                writer(majority).collection("items", config -> config.earlyHints(false)),
                writer(majority).collection("items", config -> config.protectAgainstRaces(false)),
                writer(majority).collection("items", config -> config.namespaceFrom(document -> null)),
                closing(LiveDatabase.builder(bus(), majority).meteorFormat().build())
                        .collection("items"),
                plain.withoutEvents());

        for (LiveCollection items : writers) {
            for (int i = 0; i < 5; i++) {
                items.insertOne(doc("{}"));
                items.deleteOne(eq("absent")); // With a hint, this is sure to send its retraction.
            }
        }
        LiveDatabase live = writer(majority);
        try (ClientSession session = CLIENT.startSession()) {
            live.withTransaction(
                    session, () -> live.collection("items").withSession(session).deleteOne(eq("absent")));
        }
        plain.deleteMany(eq("n", -1));
        plain.bulkWrite(List.of(new UpdateOneModel<>(eq(1), set("n", 1)), new UpdateOneModel<>(eq(2), set("n", 1))));

        eventually(() -> assertThat(sent).hasSize(32).endsWith("update", "update"));
        assertThat(sent).doesNotContain("hint", "retract");
    }

    @Test
    void aWriteThatChangesNothingEndsNoSyntheticChange() {
        Watched watched = watch(items().find());
        LiveCollection items = writer(majority).collection("items");
        items.synthetic().update(1, set("typing", true));
        items.synthetic().insert(doc("{_id: 2}"));

        withheld(
                "update",
                () -> items.updateOne(doc("{_id: 1, n: 9}"), set("n", 1)),
                () -> eventually(() -> assertThat(sent).contains("hint")));
        assertThatThrownBy(() -> writer(majority).collection("items").insertOne(doc("{_id: 1}")))
                .isInstanceOf(MongoWriteException.class);
        writer(majority).collection("items").deleteOne(eq(2));
        items().insertOne(doc("{_id: 3}"));

        watched.await("{_id: 1, n: 0, typing: true}", "{_id: 2}", "{_id: 3}");
    }

    @Test
    void aSyntheticAnswerToWhatAHintShowedFollowsTheAnnouncementAndLastsEverywhere() {
        LiveCollection items = writer(majority).collection("items");
        LiveCollection answering = items();
        Watched hinted = watch(answering.find());
        List<Watched> all = List.of(hinted, watch(items.find()), watch(items().find()));
        List<ChangeEvent> events = events(items());
        stored.updateOne(eq(1), set("n", 1)); // So that no read can be too soon.
        CompletableFuture<Void> answered = new CompletableFuture<>();

        withheld("update", () -> items.bulkWrite(List.of(new UpdateOneModel<>(eq(1), set("n", 1)))), () -> {
            hinted.await("{_id: 1, n: 1}");
            answering.synthetic().remove(2); // Another document's does not wait.
            Thread answer = new Thread(() -> {
                answering.synthetic().update(1, set("seen", true));
                answered.complete(null);
            });
            answer.start();
            eventually(() -> assertThat(answer.getState()).isIn(State.TIMED_WAITING, State.TERMINATED));
        });

        assertThat(answered).succeedsWithin(WELL_WITHIN_THE_TIMEOUT);
        eventually(() -> assertThat(events).map(ChangeEvent::synthetic).containsExactly(true, false, true));
        all.forEach(watched -> watched.await("{_id: 1, n: 1, seen: true}"));
    }

    @Test
    void aSyntheticChangeWaitsForNoWriteThatChangedNothingOrThatThisNodeNoLongerHears() {
        LiveCollection items = writer(majority).collection("items");
        LiveCollection answering = items();
        Watched watched = watch(answering.find());
        Runnable answer = () -> assertThat(
                        CompletableFuture.runAsync(() -> answering.synthetic().update(1, set("seen", true))))
                .succeedsWithin(WELL_WITHIN_THE_TIMEOUT);

        stored.updateOne(eq(1), set("n", 1));
        withheld(
                "update",
                () -> items.updateOne(doc("{_id: 1, n: 9}"), set("n", 1)),
                () -> watched.await("{_id: 1, n: 1}"));
        answer.run();

        watched.query().refresh();
        stored.updateOne(eq(1), set("n", 2));
        withheld("update", () -> writer(majority).collection("items").updateOne(eq(1), set("n", 2)), () -> {
            watched.await("{_id: 1, n: 2}");
            watched.query().close();
            answer.run();
        });
    }

    @Test
    void noHintFollowsTheEarlyAnnouncementOfAWriteToManyDocuments() {
        LiveCollection items =
                writer(database.withWriteConcern(WriteConcern.ACKNOWLEDGED)).collection("items");
        watch(items.find());
        // The hint is held up until the write is announced, and the write until its own node has read it.
        afterNext("hello", () -> awaitSent("update"));
        Runnable slowRead =
                () -> Awaitility.await().during(Duration.ofMillis(500)).until(() -> sent.contains("update"));
        afterNext("update", () -> afterNext("find", slowRead));

        items.updateMany(eq("n", 0), set("n", 1));
        items.insertMany(numbered(2, 4));

        eventually(() -> assertThat(sent).endsWith("insert", "insert"));
        assertThat(sent).containsExactly("update", "insert", "insert");
    }

    @Test
    void aSyntheticChangeWaitsForAStalledWriteOnlyUpToTheTimeout() {
        LiveCollection items = writer(majority).collection("items");
        LiveCollection answering = closing(LiveDatabase.builder(bus(), database)
                        .timeout(Duration.ofSeconds(3))
                        .build())
                .collection("items");
        Watched watched = watch(answering.find());
        stored.updateOne(eq(1), set("n", 1));

        withheld("update", () -> items.updateOne(eq(1), set("n", 1)), () -> {
            watched.await("{_id: 1, n: 1}");
            answering.synthetic().update(1, set("seen", true));
            watched.await("{_id: 1, n: 1, seen: true}");
        });
    }

    @Test
    void whatAHintShowedIsTakenBackIfTheWriteEndsUpMatchingNothing() {
        Watched watched = watch(items().find());
        LiveCollection items = writer(majority).collection("items");
        stored.updateOne(eq(1), set("n", 1)); // As if a first attempt had done this,

        withheld("update", () -> items.updateOne(doc("{_id: 1, n: 9}"), set("n", 1)), () -> {
            watched.await("{_id: 1, n: 1}");
            stored.updateOne(eq(1), set("n", 0)); // and a failover had undone it.
        });

        watched.await("{_id: 1, n: 0}");
    }

    @Test
    void whatAHintShowedIsTakenBackFromUnderASyntheticUpdateToo() {
        Watched watched = watch(items().find());
        LiveCollection items = writer(majority).collection("items");
        stored.updateOne(eq(1), set("n", 1));

        withheld("update", () -> items.updateOne(doc("{_id: 1, n: 9}"), set("n", 1)), () -> {
            watched.await("{_id: 1, n: 1}");
            items().synthetic().update(1, set("typing", true)); // That node listens to nothing, so it does not wait.
            watched.await("{_id: 1, n: 1, typing: true}");
            stored.updateOne(eq(1), set("n", 0));
        });

        watched.await("{_id: 1, n: 0}");
    }

    @Test
    void aSyntheticChangeWaitsForNoWriteThatWasAnnouncedAsAReQuery() {
        LiveCollection answering = items();
        Watched watched = watch(answering.find());
        LiveCollection items = writer(majority).collection("items");
        Document tooManyForAnEvent = new Document();
        IntStream.range(0, 1100).forEach(i -> tooManyForAnEvent.append(i + "x".repeat(1000), 1));
        stored.updateOne(eq(1), set("n", 1)); // So that the observer shows that it has the hint, whenever it reads.

        withheld(
                "update",
                () -> items.updateOne(eq(1), new Document("$set", tooManyForAnEvent)),
                () -> eventually(
                        () -> assertThat(watched.query().documents().get(0)).containsEntry("n", 1)));
        eventually(() -> assertThat(watched.query().documents().get(0)).hasSize(1102));

        assertThat(CompletableFuture.runAsync(() -> answering.synthetic().remove(1)))
                .succeedsWithin(WELL_WITHIN_THE_TIMEOUT);
    }

    @Test
    void aSyntheticAnswerToAnEventDoesNotWaitEvenOnTheOnlyDispatchingThread() {
        ExecutorService oneThread = Executors.newSingleThreadExecutor();
        closing(oneThread::shutdownNow);
        PubSub bus = closing(PubSub.builder()
                .executor(oneThread)
                .route("*", network.adapter())
                .build());
        LiveCollection answering = node(bus).collection("items");
        CompletableFuture<Void> answered = new CompletableFuture<>();
        answering.events(event -> {
            if (!event.synthetic()) {
                answering.synthetic().update(1, set("seen", true));
                answered.complete(null);
            }
        });
        Watched watched = watch(answering.find());
        LiveCollection items = writer(majority).collection("items");
        stored.updateOne(eq(1), set("n", 1));

        withheld(
                "update",
                () -> items.bulkWrite(List.of(new UpdateOneModel<>(eq(1), set("n", 1)))),
                () -> watched.await("{_id: 1, n: 1}"));

        assertThat(answered).succeedsWithin(WELL_WITHIN_THE_TIMEOUT);
    }

    @Test
    void anIdThatNoEventCanCarryGetsNoHint() {
        List<String> control = new CopyOnWriteArrayList<>();
        bus().subscribe(
                        "items::~control",
                        message -> control.add(new RawBsonDocument(message.bytes())
                                .getString("op")
                                .getValue()));
        LiveDatabase tooLong = writer(majority);
        LiveDatabase invalid = writer(majority);

        tooLong.collection("items").deleteOne(eq("x".repeat(2 << 20)));
        tooLong.close();
        assertThatThrownBy(() -> invalid.collection("items").deleteOne(eq(new Document("a\0", 1))))
                .isInstanceOf(BsonSerializationException.class);
        invalid.close();

        eventually(() -> assertThat(control).containsExactly("goodbye", "goodbye"));
    }

    @Test
    void hintsDoNotPileUpInAnOutage() {
        PubSub bus = bus();
        LiveCollection items = closing(LiveDatabase.create(bus, majority)).collection("items");
        items.insertMany(numbered(2, 4));
        awaitSent("insert", "insert");
        network.cut(bus);
        long before = bus.stats().messagesOut();

        withheld(
                "insert",
                () -> items.insertOne(doc("{}")),
                () -> eventually(() -> assertThat(bus.stats().messagesOut()).isGreaterThan(before)));
        numbered(4, 24).forEach(items::insertOne);
        network.heal(bus);

        eventually(() -> assertThat(sent).filteredOn("insert"::equals).hasSize(23));
        assertThat(sent).containsOnlyOnce("hint");
    }
}
