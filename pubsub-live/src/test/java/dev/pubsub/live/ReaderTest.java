package dev.pubsub.live;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Updates.set;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.live.Event.Op;
import dev.pubsub.live.Marks.Mark;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.bson.Document;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Orders of events that a bus produces too rarely to wait for, handed straight to the reader. */
class ReaderTest extends LiveFixture {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Pace pace = new Pace();
    private Source source;
    private Reader reader;

    @BeforeEach
    void createReader() {
        Workers workers = new Workers();
        closing(workers::close);
        Duration never = Duration.ofHours(1);
        Context context = new Context(bus(), database, "here", "", false, never, never, workers);
        source = new Source(context, "items", new CollectionConfig());
        reader = new Reader(source, pace);
    }

    @Test
    void aLateEventFromAClosedSubscriptionRemovesNothing() {
        stored.insertOne(doc("{_id: 1}"));
        Listener closed = listener("a");
        Result result = everything(listener("a"));
        reader.markAndShow(List.of(new Mark(closed, update(1)))).join();
        assertThat(result.state().rows()).hasSize(1);
    }

    @Test
    void aCopyThatDoesNotCountReplacesNoEventThatDoes() {
        Listener b = listener("b");
        Result result = everything(listener("a"), b);
        stored.insertOne(doc("{_id: 1}"));
        reader.markAndShow(List.of(new Mark(b, update(1)), new Mark(b, update(1, "a", "b"))))
                .join();
        assertThat(result.state().rows()).hasSize(1);
    }

    @Test
    void eventsForOneDocumentFoldWhateverOtherTopicsTheyWentTo() {
        Listener b = listener("b");
        Marks marks = new Marks(source.config);
        for (int i = 0; i < 100; i++) {
            marks.add(new Mark(b, update(1, "a" + i, "b")));
        }
        assertThat(marks.byId.get(source.store.encodeId(1))).hasSize(1);
    }

    @Test
    void anOverflowDuringARetryIsMadeUpFor() {
        Listener a = listener("a");
        Result result = everything(a);
        BsonDocument huge = source.store.encodeStored(new Document("_id", 2).append("big", new byte[33 << 20]));
        Event tooMuch = new Event(Op.INSERT, "there", Documents.id(huge), List.of(), huge, null, true, null, List.of());
        failCommand(doc("{times: 1}"), "{failCommands: ['find'], errorCode: 8}");
        afterNext("find", () -> {
            stored.insertOne(doc("{_id: 1}"));
            reader.markAndShow(List.of(new Mark(a, tooMuch), new Mark(a, update(1))));
            // A round runs its tasks first, so only the second of these is sure to follow the overflow.
            reader.reload(List.of()).join();
            reader.reload(List.of()).join();
        });
        assertThat(reader.reload(List.of(result))).failsWithin(PATIENCE);
        eventually(() -> assertThat(result.state().rows()).hasSize(1));
    }

    @Test
    void eventsGatherWhilePacedUntilAWriteOfThisNode() {
        Listener a = listener("a");
        Result result = everything(a);
        paceForAnHour();
        stored.insertMany(numbered(0, 100));

        List<String> commands = commandsDuring(() -> {
            for (int id = 1; id < 100; id++) {
                reader.mark(new Mark(a, update(id)));
                stored.estimatedDocumentCount(); // Time enough for a reader that does not wait.
            }
            assertThat(reader.markAndShow(List.of(new Mark(a, update(0))))).succeedsWithin(PATIENCE);
        });

        assertThat(commands).containsOnlyOnce("find");
        assertThat(result.state().rows()).hasSize(100);
    }

    @Test
    void aRefreshDoesNotWaitForThePace() {
        Listener a = listener("a");
        Result result = everything(a);
        paceForAnHour();
        reader.mark(new Mark(a, update(1)));

        assertThat(reader.reload(List.of(result))).succeedsWithin(PATIENCE);
    }

    @Test
    void aFullReadDoesNotWaitForThePace() {
        Listener a = listener("a");
        Result result = everything(a);
        paceForAnHour();
        stored.insertMany(numbered(0, Store.IDS_PER_READ));

        for (int id = 0; id < Store.IDS_PER_READ; id++) {
            reader.mark(new Mark(a, update(id)));
        }

        eventually(() -> assertThat(result.state().rows()).hasSize(Store.IDS_PER_READ));
    }

    private void paceForAnHour() {
        long inAnHour = System.nanoTime() + Duration.ofHours(1).toNanos();
        for (int read = 0; read < Pace.SHORTEST_RUN; read++) {
            pace.read(inAnHour, 1); // No event has come yet, so the reader is not using it.
        }
    }

    @Test
    void aHintThatOvertookItsWriteGetsOneMoreLook() {
        stored.insertOne(doc("{_id: 1, n: 0}"));
        Listener a = listener("a");
        Result result = everything(a);

        afterNext("find", () -> stored.updateOne(eq(1), set("n", 1)));
        reader.mark(new Mark(a, hint(1)));
        eventually(() -> assertThat(shown(result)).isEqualTo(docs("{_id: 1, n: 1}")));

        assertThat(commandsDuring(() -> {
                    for (int round = 0; round < 5; round++) {
                        show(round == 0 ? List.of(hint(1)) : List.of(), a);
                    }
                }))
                .containsExactly("find", "find");
    }

    @Test
    void aHintOnVeryManyTopicsGetsNoThirdLook() {
        stored.insertOne(doc("{_id: 1}"));
        Listener[] many =
                IntStream.range(0, 1500).mapToObj(i -> listener("t" + i)).toArray(Listener[]::new);
        everything(many);

        List<String> commands = commandsDuring(() -> {
            reader.markAndShow(Arrays.stream(many)
                            .map(via -> new Mark(via, hint(1)))
                            .toList())
                    .join();
            for (int round = 0; round < 20; round++) {
                reader.markAndShow(List.of()).join();
            }
        });

        assertThat(commands).containsExactly("find", "find");
    }

    @Test
    void aHintRunsNoQueryAgain() {
        stored.insertOne(doc("{_id: 1}"));
        Listener a = listener("a");
        Result result = everything(BsonDocument.parse("{$natural: 1}"), a);
        long loadedAt = result.loadedAt();

        show(List.of(hint(1)), a);

        assertThat(result.loadedAt()).isEqualTo(loadedAt);
    }

    @Test
    void aHintShowsNothingThatARetractionCouldNotTakeBack() {
        Listener a = listener("a");
        Result result = everything(BsonDocument.parse("{$natural: 1}"), a);

        stored.insertOne(doc("{_id: 1}"));
        show(List.of(hint(1)), a);
        stored.deleteOne(eq(1)); // As a failover would.
        show(List.of(Event.hint(Op.RETRACT, "there", source.store.encodeId(1))), a);

        assertThat(shown(result)).isEmpty();
    }

    @Test
    void aQueryThatSkippedAHintTakesItsAnnouncementDespiteASyntheticChange() {
        stored.insertMany(numbered(0, 1003));
        Listener a = listener("a");
        BsonDocument none = new BsonDocument();
        Query far = new Query(none, BsonDocument.parse("{n: 1}"), none, 1001, 0, null, Set.of("a"), false, null);
        Result result = load(far, Map.of("a", a));

        stored.updateOne(eq(0), set("n", 5000));
        show(List.of(hint(0)), a);
        show(List.of(synthetic(0, "seen")), a);
        show(List.of(update(0)), a);

        assertThat(shown(result)).map(each -> each.get("_id")).containsExactly(1002, 0);
    }

    @Test
    void anAnnouncementEndsTheSyntheticChangesFromBeforeItsHint() {
        stored.insertOne(doc("{_id: 1}"));
        Listener a = listener("a");
        Result result = everything(a);
        stored.updateOne(eq(1), set("n", 1));

        show(List.of(synthetic(1, "typing"), hint(1)), a);
        assertThat(shown(result)).isEqualTo(docs("{_id: 1, n: 1, typing: true}"));

        show(List.of(update(1)), a);
        assertThat(shown(result)).isEqualTo(docs("{_id: 1, n: 1}"));
    }

    @Test
    void anAnnouncementEndsTheSyntheticChangesToWhatAHintShowedTooSoon() {
        stored.insertOne(doc("{_id: 1}"));
        Listener a = listener("a");
        Result result = everything(a);
        show(List.of(hint(1)), a);
        show(List.of(synthetic(1, "typing")), a);

        stored.updateOne(eq(1), set("n", 1));
        show(List.of(update(1)), a);

        assertThat(shown(result)).isEqualTo(docs("{_id: 1, n: 1}"));
    }

    /** Has the reader take the events in one round. */
    private void show(List<Event> events, Listener via) {
        reader.markAndShow(events.stream().map(event -> new Mark(via, event)).toList())
                .join();
    }

    private List<Document> shown(Result result) {
        return result.state().rows().stream()
                .map(row -> source.store.decode(row.shown()))
                .toList();
    }

    private Event hint(int id) {
        return Event.hint(Op.HINT, "there", source.store.encodeId(id));
    }

    private Event synthetic(int id, String flag) {
        BsonDocument update = set(flag, true).toBsonDocument();
        return new Event(Op.UPDATE, "there", source.store.encodeId(id), List.of(), null, null, true, update, List.of());
    }

    private Listener listener(String topic) {
        return new Listener(source, reader, topic);
    }

    private Event update(int id, String... topics) {
        return new Event(
                Op.UPDATE, "there", source.store.encodeId(id), List.of(), null, null, false, null, List.of(topics));
    }

    /** A loaded query for all documents. */
    private Result everything(Listener... heard) {
        return everything(new BsonDocument(), heard);
    }

    private Result everything(BsonDocument sort, Listener... heard) {
        Map<String, Listener> listeners =
                Arrays.stream(heard).collect(Collectors.toMap(listener -> listener.topic, listener -> listener));
        BsonDocument none = new BsonDocument();
        return load(new Query(none, sort, none, 0, 0, null, listeners.keySet(), false, null), listeners);
    }

    private Result load(Query query, Map<String, Listener> listeners) {
        Result result = new Result(query, new Plan(source.store, query), listeners, reader.holders);
        reader.attach(result);
        result.ready.join();
        return result;
    }
}
