package dev.pubsub.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.live.Event.Op;
import dev.pubsub.live.Marks.Mark;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.bson.BsonDocument;
import org.bson.Document;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Orders of events that a bus produces too rarely to wait for, handed straight to the reader. */
class ReaderTest extends LiveFixture {
    private Source source;
    private Reader reader;

    @BeforeEach
    void createReader() {
        Workers workers = new Workers();
        closing(workers::close);
        Duration never = Duration.ofHours(1);
        Context context = new Context(bus(), database, "here", "", false, never, never, workers);
        source = new Source(context, "items", new CollectionConfig());
        reader = new Reader(source);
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
        assertThat(reader.reload(List.of(result))).failsWithin(Duration.ofSeconds(30));
        eventually(() -> assertThat(result.state().rows()).hasSize(1));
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
        Map<String, Listener> listeners =
                Arrays.stream(heard).collect(Collectors.toMap(listener -> listener.topic, listener -> listener));
        BsonDocument none = new BsonDocument();
        Query query = new Query(none, none, none, 0, 0, null, listeners.keySet(), false, null);
        Result result = new Result(query, new Plan(source.store, query), listeners, reader.holders);
        reader.attach(result);
        result.ready.join();
        return result;
    }
}
