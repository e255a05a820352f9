package dev.pubsub.live;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Updates.combine;
import static com.mongodb.client.model.Updates.set;
import static com.mongodb.client.model.Updates.unset;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.model.ChangeStreamPreAndPostImagesOptions;
import com.mongodb.client.model.CreateCollectionOptions;
import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.live.ChangeEvent.Kind;
import dev.pubsub.mongo.MongoAdapter;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.bson.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes by a program that knows nothing of the bus. */
class ChangeRelayTest extends LiveFixture {

    @Test
    void anyProgramsWritesAreSeen() {
        database.createCollection("items");
        Watched watched = watch(items().find());
        List<ChangeEvent> events = events(items());
        ChangeRelay relay = ChangeRelay.start(node());
        eventually(() -> assertThat(events).extracting(ChangeEvent::kind).containsExactly(Kind.REQUERY));
        stored.insertMany(docs("{_id: 1, list: [0], gone: 1}", "{_id: 2}"));
        stored.updateOne(eq(1), combine(set("list.0", 5), unset("gone")));
        stored.replaceOne(eq(2), doc("{b: 1}"));
        watched.await("{_id: 1, list: [5]}", "{_id: 2, b: 1}");
        stored.deleteOne(eq(2));
        watched.awaitIds(1);
        eventually(() -> assertThat(relay.relayed()).isEqualTo(5));
        eventually(() -> assertThat(events.subList(1, events.size()))
                .extracting(ChangeEvent::kind, ChangeEvent::id, ChangeEvent::fields)
                .containsExactly(
                        tuple(Kind.INSERT, 1, List.of()),
                        tuple(Kind.INSERT, 2, List.of()),
                        tuple(Kind.UPDATE, 1, List.of("list", "gone")),
                        tuple(Kind.UPDATE, 2, List.of()),
                        tuple(Kind.REMOVE, 2, List.of())));
        database.drop();
        watched.awaitIds();
        stored.insertOne(doc("{_id: 3}"));
        watched.awaitIds(3);
    }

    @Test
    void itResumesFromItsStoredPlaceAndAfterAFailure() {
        List<ChangeEvent> events = events(items());
        ChangeRelay first = ChangeRelay.builder(node()).collections("items").start();
        stored.insertOne(doc("{_id: 1}"));
        eventually(() -> assertThat(first.relayed()).isEqualTo(1));
        first.close();
        stored.insertOne(doc("{_id: 2}"));
        ChangeRelay.builder(node()).collections("items").start();
        eventually(() -> assertThat(events).extracting(ChangeEvent::id).containsExactlyInAnyOrder(null, 1, 2));
        CompletableFuture<Void> reopened = new CompletableFuture<>();
        afterNext("aggregate", () -> reopened.complete(null));
        failCommand("alwaysOn", "{failCommands: ['getMore'], errorCode: 8}");
        eventually(() -> assertThat(reopened).isDone());
        stored.insertOne(doc("{_id: 3}"));
        failCommand("off", "{}");
        eventually(() -> assertThat(events).extracting(ChangeEvent::id).contains(3));
        assertThat(events)
                .filteredOn(event -> event.kind() == Kind.REQUERY)
                .as("only the first start")
                .hasSize(1);
    }

    @Test
    void aLostPlaceMakesEveryQueryRunAgain() {
        ChangeRelay.builder(node()).collections("items").start().close();
        List<ChangeEvent> events = events(items());
        Watched watched = watch(items().find());
        stored.insertOne(doc("{_id: 1}"));
        failCommand(doc("{times: 1}"), "{failCommands: ['aggregate'], errorCode: 286}");
        ChangeRelay.builder(node()).collections("items").start();
        watched.awaitIds(1);
        eventually(() -> assertThat(events).extracting(ChangeEvent::kind).contains(Kind.REQUERY));
    }

    @Test
    void aDatabaseThatIsDroppedWhileItCannotReadEmptiesTheQueries() {
        Watched watched = watch(items().find());
        ChangeRelay.start(node());
        stored.insertOne(doc("{_id: 1}"));
        watched.awaitIds(1);
        failCommand("alwaysOn", "{failCommands: ['getMore', 'aggregate'], errorCode: 8}");
        CompletableFuture<Void> reopening = new CompletableFuture<>();
        afterNext("killCursors", () -> reopening.complete(null));
        eventually(() -> assertThat(reopening).isDone());

        database.drop(); // With it goes the relay's place.
        failCommand("off", "{}");

        watched.awaitIds();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itHonoursNamespacesWithOrWithoutPreImages(boolean preImages) {
        database.createCollection(
                "items",
                new CreateCollectionOptions()
                        .changeStreamPreAndPostImagesOptions(new ChangeStreamPreAndPostImagesOptions(preImages)));
        LiveDatabase relaying = node();
        relaying.collection("items", config -> config.namespaceFrom(document -> document.getString("owner")));
        ChangeRelay.start(relaying);
        LiveCollection observing = items();
        Watched a = watch(observing.withNamespace("a").find(eq("owner", "a")));
        Watched b = watch(observing.withNamespace("b").find(eq("owner", "b")));
        stored.insertOne(doc("{_id: 1, owner: 'a'}"));
        a.awaitIds(1);
        stored.updateOne(eq(1), set("owner", "b"));
        a.awaitIds();
        b.awaitIds(1);
        stored.deleteOne(eq(1));
        b.awaitIds();
    }

    @Test
    void aDeletionOfUnknownNamespaceShiftsAResultThatTheServerSkipsTo() {
        stored.insertMany(numbered(0, 1010));
        stored.updateMany(new Document(), set("owner", "a"));
        LiveDatabase relaying = node();
        relaying.collection("items", config -> config.namespaceFrom(document -> document.getString("owner")));
        List<ChangeEvent> events = events(items());
        ChangeRelay.start(relaying);
        eventually(() -> assertThat(events).isNotEmpty());
        Watched page = watch(
                items().withNamespace("a").find(eq("owner", "a")).skip(1001).limit(2));
        page.awaitIds(1001, 1002);

        stored.deleteOne(eq(0));

        page.awaitIds(1002, 1003);
    }

    @Test
    void itDoesNotRelayABusInTheSameDatabase() {
        PubSub bus = closing(PubSub.builder()
                .route("*", MongoAdapter.builder(database).build())
                .build());
        Watched watched = watch(node(bus).collection("items").find());
        ChangeRelay relay = ChangeRelay.start(node(bus));
        for (int i = 1; i <= 3; i++) {
            stored.insertOne(new Document("_id", i));
            watched.await(stored.find());
            bus.flush();
        }
        eventually(() -> assertThat(relay.relayed()).isEqualTo(3));
    }

    @Test
    void aStandaloneServerIsRefusedWithTheReason() {
        MongoClient client = closing(MongoClients.create(Servers.standalone().uri("test")));
        LiveDatabase live = closing(LiveDatabase.create(bus(), client.getDatabase("test")));
        assertThatThrownBy(() -> ChangeRelay.start(live))
                .isInstanceOf(PubSubException.class)
                .hasMessageContaining("replica set");
    }
}
