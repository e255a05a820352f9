package dev.pubsub.mongo;

import static dev.pubsub.mongo.Probe.await;
import static dev.pubsub.mongo.Servers.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.client.model.CreateCollectionOptions;
import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Interest;
import dev.pubsub.spi.RefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.bson.Document;
import org.junit.jupiter.api.Test;

/** The live side of a link, driven as core drives it. */
class MongoLinkTest {
    private final String namespace = Servers.freshNamespace();
    private final String uri = Servers.uri(namespace);

    @Test
    void rule3_aBatchSentAgainIsStoredAndPushedOnce() {
        try (Probe first = new Probe(uri).listen("");
                Probe second = new Probe(uri)) {
            Batch batch = first.batch("t", "a", "b");
            await(first.link.broadcast(batch));
            await(second.link.broadcast(batch));
            first.mark();

            assertThat(first.received).containsExactly("a", "b");
            assertThat(Servers.log(namespace).countDocuments()).isEqualTo(2); // With the sentinel.
        }
    }

    @Test
    void aBatchThatReturnsAfterItsEvictionHasAnotherId() {
        try (Probe probe = new Probe(uri + "&logSize=4096")) {
            Batch batch = probe.batch("t", "a");
            await(probe.link.broadcast(batch));
            String first = probe.mark();
            IntStream.range(0, 8).forEach(i -> probe.send("t", "x".repeat(1000)));
            await(probe.link.broadcast(batch));
            String second = probe.mark();

            assertThat(second).isNotEqualTo(first);
            assertThat(probe.read(first, second, 1 << 20).gap()).contains("rolled past");
        }
    }

    @Test
    void rule12_onlyAWantedTopicOpensTheCursorAndNoOtherChangeReopensIt() {
        try (Commands commands = new Commands();
                Probe probe = new Probe(commands.adapter(namespace))) {
            probe.send("a", "before");
            probe.mark();
            assertThat(commands.count(Commands.SCAN)).isZero();

            Set<Interest> a = Set.of(new Interest("a", false));
            for (int i = 0; i < 20; i++) {
                await(probe.link.subscribe(a));
                probe.mark();
                await(probe.link.unsubscribe(a));
            }
            probe.listen("b");
            probe.send("a", "unwanted");
            probe.send("b:1", "wanted");
            probe.mark();
            assertThat(probe.received).containsExactly("wanted");
            assertThat(commands.count(Commands.SCAN)).isOne();

            await(probe.link.unsubscribe(Set.of(new Interest("b", true))));
            probe.mark();
            patiently().until(() -> commands.count("killCursors") == 1);
            probe.send("a", "unheard");
            probe.listen("a").send("a", "again");
            probe.mark();
            assertThat(probe.received).containsExactly("wanted", "again");
            assertThat(probe.broken).isNotDone();
        }
    }

    @Test
    void marksWriteNothing() {
        try (Probe listening = new Probe(uri).listen("");
                Probe publishing = new Probe(uri)) {
            for (int i = 0; i < 10; i++) {
                assertThat(listening.mark()).isEqualTo(publishing.mark());
            }
            assertThat(Servers.log(namespace).countDocuments()).isOne();
        }
    }

    @Test
    void anInsertAfterADropCannotBringTheCollectionBackUncapped() {
        try (Probe probe = new Probe(uri)) {
            Servers.log(namespace).drop();

            assertThatThrownBy(() -> probe.send("t", "a")).hasMessageContaining("was dropped");
            assertThatThrownBy(probe::mark).hasMessageContaining("was dropped");
            assertThat(Servers.database().listCollectionNames()).doesNotContain("ns_" + namespace);
        }
    }

    @Test
    void aDropBreaksATail() {
        try (Probe probe = new Probe(uri).listen("")) {
            Servers.log(namespace).drop();
            assertThat(await(probe.broken)).hasMessageContaining("dropped");
        }
    }

    @Test
    void aSmallerCollectionLowersTheLimitAndIsNotWipedByOneBatch() {
        createCapped(16 << 10);
        try (Probe probe = new Probe(uri)) {
            probe.send("t", "kept");

            assertThat(probe.adapter.maxPayload()).isEqualTo(4 << 10);
            assertThatThrownBy(() -> probe.send("t", "x".repeat(20_000)))
                    .hasCauseInstanceOf(RefusedException.class)
                    .hasMessageContaining("would wipe");
            assertThat(Servers.log(namespace).countDocuments()).isEqualTo(2);
        }
    }

    @Test
    void anotherProgramsCappedCollectionIsRefusedAndUntouched() {
        createCapped(4096);
        Document theirs = new Document("event", "theirs");
        Servers.log(namespace).insertOne(theirs);

        assertThatThrownBy(() -> new Probe(uri))
                .hasCauseInstanceOf(RefusedException.class)
                .hasMessageContaining("another program's data");
        assertThat(Servers.log(namespace).find().into(new ArrayList<>())).containsExactly(theirs);
    }

    @Test
    void ourCollectionStaysOursWhenForeignDataHasPushedEverythingOut() {
        new Probe(uri + "&logSize=4096").close();
        Servers.log(namespace).insertOne(new Document("_id", 7).append("junk", "x".repeat(5000)));

        try (Probe probe = new Probe(uri).listen("")) {
            probe.send("t", "a");
            probe.mark();
            assertThat(probe.received).containsExactly("a");
        }
    }

    @Test
    void rule13_foreignDocumentsAreSkippedAndDamagedOnesAreGaps() {
        try (Probe probe = new Probe(uri).listen("")) {
            Servers.log(namespace)
                    .insertMany(List.of(
                            Document.parse("{hello: 'world'}"),
                            Document.parse("{pubsub: 1, slices: [{topic: 't', messages: ['half', 5]}]}"),
                            Document.parse("{pubsub: 2, slices: []}"),
                            Document.parse("{pubsub: 1.0, slices: [{messages: ['whole'], topic: 't', more: 1}]}"),
                            Document.parse("{_id: {a: 1}}")));
            probe.mark();

            assertThat(probe.received).containsExactly("whole");
            assertThat(probe.skips).hasSize(2);
            assertThat(probe.gaps)
                    .satisfiesExactly(
                            gap -> assertThat(gap).contains("neither a string nor binary"),
                            gap -> assertThat(gap).contains("its version is 2"));
        }
    }

    private void createCapped(int size) {
        Servers.database()
                .createCollection(
                        "ns_" + namespace,
                        new CreateCollectionOptions().capped(true).sizeInBytes(size));
    }
}
