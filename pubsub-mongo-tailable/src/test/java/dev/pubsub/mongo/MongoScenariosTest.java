package dev.pubsub.mongo;

import static dev.pubsub.mongo.Heard.TOPIC;
import static dev.pubsub.mongo.Probe.await;
import static dev.pubsub.mongo.Servers.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Filters;
import dev.pubsub.Message;
import dev.pubsub.MessageId;
import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.Subscription;
import dev.pubsub.testkit.FaultProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.bson.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What goes wrong with capped collections, through the public API on a standalone server. */
class MongoScenariosTest {
    @RegisterExtension
    final Nodes nodes = new Nodes();

    private final String namespace = Servers.freshNamespace();
    private final String uri = Servers.uri(namespace);

    @Test
    void manyNodesCreateOneNamespaceAtOnce() {
        List<PubSub> all = IntStream.range(0, 8)
                .mapToObj(i -> nodes.start(uri + "&logSize=" + (i + 1) + "MiB"))
                .toList();
        List<Heard> heard = all.stream().map(Heard::on).toList();
        all.forEach(node -> node.broadcast(TOPIC, node.nodeId()));

        List<String> expected = all.stream().map(PubSub::nodeId).toList();
        patiently()
                .untilAsserted(() -> assertThat(heard)
                        .allSatisfy(one -> assertThat(one.texts()).containsExactlyInAnyOrderElementsOf(expected)));
        assertThat(stats().getBoolean("capped")).isTrue();
    }

    @Test
    void rule11_twelveWritersAreSeenInOneOrder() {
        List<Heard> readers = List.of(new Heard(), new Heard(), new Heard());
        nodes.start(uri).on(TOPIC).fromNow().subscribe(readers.get(0));
        nodes.start(uri).on(TOPIC).fromNow().subscribe(readers.get(1));
        Traffic traffic = new Traffic(nodes, uri, 12);
        traffic.flow(1500);
        nodes.start(uri).on(TOPIC).fromStart().subscribe(readers.get(2));
        traffic.flow(500);
        traffic.stop();

        for (Heard reader : readers) {
            traffic.assertEachOnceAndInOrder(reader);
            assertThat(reader.texts()).isEqualTo(readers.get(0).texts());
            assertThat(reader.gaps).isEmpty();
        }
    }

    @Test
    void rule7_killingTheCursorAgainAndAgainLosesNothing() {
        PubSub reader = nodes.start(uri);
        Heard heard = Heard.on(reader);
        Traffic traffic = new Traffic(nodes, uri, 4);
        for (int round = 0; round < 5; round++) {
            long before = reader.stats().reconnects();
            patiently().until(() -> {
                killCursors();
                return reader.stats().reconnects() > before;
            });
            traffic.flow(50);
        }
        traffic.stop();

        traffic.assertEachOnceAndInOrder(heard);
        assertThat(heard.gaps).isEmpty();
    }

    @Test
    void rule11_resumingFromEachIdGivesTheRestAndThenNothing() {
        PubSub writer = nodes.start(uri);
        Heard all = new Heard();
        nodes.start(uri).on(TOPIC).fromNow().subscribe(all);
        for (int i = 0; i < 40; i++) {
            writer.broadcast(TOPIC, "m" + i);
            writer.broadcast("other", "x");
            if (i % 10 == 9) {
                writer.flush();
            }
        }
        List<String> texts = all.through("m39");
        assertThat(Servers.log(namespace).countDocuments(Filters.exists("slices.messages.1")))
                .as("batches with a middle")
                .isPositive();

        PubSub resumer = nodes.start(uri);
        List<Message> messages = List.copyOf(all.messages);
        List<Heard> resumedAgain = new ArrayList<>();
        for (int i = 0; i < 39; i++) {
            Heard rest = new Heard();
            MessageId id = MessageId.parse(messages.get(i).id().orElseThrow().toString());
            Subscription resumed = resumer.on(TOPIC).after(id).subscribe(rest);
            assertThat(rest.through("m39")).isEqualTo(texts.subList(i + 1, 40));
            assertThat(rest.gaps).isEmpty();
            resumed.close();
            resumedAgain.add(new Heard());
            resumer.on(TOPIC).after(resumed.lastId().orElseThrow()).subscribe(resumedAgain.get(i));
        }
        writer.broadcast(TOPIC, "end");
        resumedAgain.forEach(heard -> assertThat(heard.through("end")).containsExactly("end"));
    }

    @Test
    void rule8_aPausedReaderOfAnOverfilledLogGetsOneGap() {
        try (FaultProxy proxy = FaultProxy.to(Servers.standalone().port())) {
            PubSub writer = nodes.start(uri + "&logSize=16KiB");
            await(writer.broadcast("other", "creates the log"));
            Heard heard = Heard.on(nodes.start(Servers.uri(proxy.address(), namespace)));

            proxy.freeze();
            IntStream.range(0, 50).forEach(i -> await(writer.broadcast(TOPIC, i + " " + "x".repeat(1000))));
            await(writer.broadcast(TOPIC, "held"));
            proxy.restore();
            heard.through("held");
            writer.broadcast(TOPIC, "live");

            assertThat(heard.through("live")).doesNotHaveDuplicates().hasSizeBetween(10, 20);
            assertThat(heard.gaps).singleElement().asString().contains("rolled past");
            nodes.closeAll();
        }
    }

    @Test
    void rule8_aDropWhileBroadcastingGivesAGapAndACappedCollectionAgain() {
        try (Commands commands = new Commands()) {
            Heard heard = Heard.on(nodes.start(commands.adapter(namespace)));
            Traffic traffic = new Traffic(nodes, uri, 2);
            traffic.flow(100);
            Servers.log(namespace).drop();
            traffic.flow(100);
            traffic.stop();

            assertThat(heard.through(Traffic.END)).doesNotHaveDuplicates();
            assertThat(heard.gaps).singleElement().asString().contains("dropped");
            assertThat(stats().getBoolean("capped")).isTrue();
            assertThat(commands.count(Commands.SCAN)).as("no busy loop").isLessThan(20);
            nodes.closeAll();
        }
    }

    @Test
    void anUncappedCollectionOfThatNameIsRefusedAndUntouched() {
        Document theirs = new Document("order", 17);
        Servers.log(namespace).insertOne(theirs);
        PubSub node = nodes.start(uri);

        assertThatThrownBy(() -> Heard.on(node))
                .isInstanceOf(PubSubException.class)
                .hasMessageContaining("test.ns_" + namespace + " already exists and is not a capped collection");
        assertThatThrownBy(() -> await(node.broadcast(TOPIC, "a"))).hasMessageContaining("not a capped collection");
        assertThat(Servers.log(namespace).find().into(new ArrayList<>())).containsExactly(theirs);
        assertThat(stats().getBoolean("capped")).isFalse();
    }

    @Test
    void theApplicationsCollectionsAreUntouched() {
        MongoDatabase database = Servers.database(namespace);
        List<String> theirs = List.of("clients", "members", "pubsub");
        Document row = Document.parse("{_id: 'pubsub a', namespace: 'pubsub', pubsub: 1, expires: {$date: 0}}");
        theirs.forEach(name -> database.getCollection(name).insertOne(row));

        PubSub node = nodes.start(MongoAdapter.builder(database).build());
        node.on(TOPIC).name("ada").subscribe(new Heard());
        await(node.broadcast(TOPIC, "a"));
        patiently().until(() -> database.getCollection("pubsub_members").countDocuments() == 1);
        assertThat(database.getCollection("pubsub_clients").find().first()).containsEntry("nodeId", node.nodeId());
        node.close();

        assertThat(database.listCollectionNames())
                .containsExactlyInAnyOrder(
                        "clients", "members", "pubsub", "ns_pubsub", "pubsub_clients", "pubsub_members");
        assertThat(database.getCollection("pubsub_clients").countDocuments()).isZero();
        assertThat(database.getCollection("pubsub_members").countDocuments()).isZero();
        for (String name : theirs) {
            assertThat(database.getCollection(name).find().into(new ArrayList<>()))
                    .containsExactly(row);
            assertThat(database.getCollection(name).listIndexes()).hasSize(1);
        }
    }

    @Test
    void theLogStaysWithinItsSizeWhateverTheMessages() {
        int size = 64 << 10;
        PubSub node = nodes.start(uri + "&logSize=" + size);
        for (int payload : new int[] {0, 100, size / 4}) {
            for (int sent = 0; sent < 3 * size; sent += payload + 10) {
                node.broadcast(TOPIC + sent % 1000, new byte[payload]);
            }
            node.flush();
            assertThat(stats().get("size", Number.class).intValue()).isBetween(size / 2, size);
        }
        assertThatThrownBy(() -> node.broadcast(TOPIC, new byte[size / 4 + 1])).isInstanceOf(PubSubException.class);
    }

    @Test
    void aBurstFitsACollectionThatIsSmallerThanLogSize() {
        new Probe(uri + "&logSize=32KiB").close();
        PubSub node = nodes.start(uri);
        await(node.broadcast(TOPIC, "connected"));
        IntStream.range(0, 2000).forEach(i -> node.broadcast(TOPIC, new byte[100]));
        node.flush();

        assertThat(stats().get("size", Number.class).intValue()).isBetween(16 << 10, 32 << 10);
    }

    @Test
    void anIdleNodeWritesNothingToTheLogAndAsksLittle() {
        try (Commands commands = new Commands()) {
            Heard.on(nodes.start(commands.adapter(namespace)));
            patiently()
                    .during(Duration.ofSeconds(3))
                    .until(() -> Servers.log(namespace).countDocuments() == 1);

            assertThat(commands.count("getMore")).isLessThan(30);
            assertThat(commands.count(Commands.SCAN)).isOne();
            nodes.closeAll();
        }
    }

    private Document stats() {
        return Servers.database().runCommand(new Document("collStats", "ns_" + namespace));
    }

    private void killCursors() {
        List<Long> cursors = Servers.database("admin")
                .aggregate(List.of(
                        Document.parse("{$currentOp: {idleCursors: true}}"),
                        new Document(
                                "$match", new Document("ns", "test.ns_" + namespace).append("cursor.awaitData", true))))
                .map(operation -> operation.getEmbedded(List.of("cursor", "cursorId"), Long.class))
                .into(new ArrayList<>());
        if (!cursors.isEmpty()) {
            Servers.database().runCommand(new Document("killCursors", "ns_" + namespace).append("cursors", cursors));
        }
    }
}
