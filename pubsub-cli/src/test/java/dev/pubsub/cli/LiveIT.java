package dev.pubsub.cli;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Updates.set;
import static dev.pubsub.cli.Run.command;
import static dev.pubsub.cli.Run.patiently;
import static dev.pubsub.cli.Run.pubsub;
import static dev.pubsub.cli.Run.shell;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import dev.pubsub.PubSub;
import dev.pubsub.live.LiveCollection;
import dev.pubsub.live.LiveDatabase;
import org.bson.Document;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Run.Cleanup.class)
class LiveIT {
    private final String mongo = Servers.MONGO_SET.uri("app");
    private final String url = Servers.REDIS.freshBus();

    @AutoClose
    private final MongoClient client = MongoClients.create(mongo);

    @Test
    void watchPrintsTheResultAndEachChange() {
        try (PubSub bus = Servers.node(url).build();
                LiveDatabase live = LiveDatabase.create(bus, client.getDatabase("app"))) {
            LiveCollection scores = live.collection("scores");
            scores.insertOne(Document.parse("{_id: 'zoë', n: 2}"));
            scores.insertOne(Document.parse("{_id: 'none', n: 0}"));
            Run watch = pubsub(
                    "watch", "scores", "{n: {$gt: 0}}", "--sort={n: -1}", "--limit=2", "--mongo", mongo, "--url", url);
            watch.listening();

            scores.insertOne(Document.parse("{_id: 'ada', n: 1}"));
            watch.awaitOut("ada");
            scores.updateOne(eq("_id", "ada"), set("n", 3));
            watch.awaitOut("moved");
            scores.deleteOne(eq("_id", "zoë"));
            watch.awaitOut("removed").interrupt().exits(130);

            assertThat(watch.out().replace('"', '\'').lines())
                    .containsExactly(
                            "added 0 {'_id': 'zoë', 'n': 2}",
                            "added 1 {'_id': 'ada', 'n': 1}",
                            "changed {'_id': 'ada', 'n': 3}",
                            "moved 1 0 {'_id': 'ada', 'n': 3}",
                            "removed {'_id': 'zoë', 'n': 2}");
            assertThat(watch.err()).isEqualTo("listening\n");
        }
    }

    @Test
    void relayAnnouncesOtherProgramsWritesAndResumes() {
        MongoCollection<Document> orders = client.getDatabase("app").getCollection("orders");
        String[] relay = {"relay", "orders", "--namespace-from", "orders=shop", "--mongo", mongo};
        Run first = pubsub(relay);
        Run watch = pubsub("watch", "orders", "--namespace=north", "--json", "--mongo", mongo)
                .listening();
        first.listening();

        orders.insertOne(Document.parse("{_id: 'first', shop: 'north'}"));
        watch.awaitOut("first");
        assertThat(first.interrupt().exits(130).err()).isEqualTo("listening\n");
        orders.insertOne(Document.parse("{_id: 'while away', shop: 'north'}"));
        pubsub(relay);

        assertThat(watch.awaitOut("while away").lines().stream().map(Document::parse))
                .containsSubsequence(
                        Document.parse("{event: 'settled', size: 0}"),
                        Document.parse("{event: 'added', index: 0, document: {_id: 'first', shop: 'north'}}"),
                        Document.parse("{event: 'added', index: 1, document: {_id: 'while away', shop: 'north'}}"));
    }

    @Test
    void aClosedPipeEndsWatchQuietly() {
        try (PubSub bus = Servers.node(url).build();
                LiveDatabase live = LiveDatabase.create(bus, client.getDatabase("app"))) {
            Run watch = shell(command("watch", "ticks", "--mongo", mongo, "--url", url) + " | head -n 1")
                    .listening();
            patiently().until(() -> bus.clients().size() == 2);
            patiently().until(() -> {
                live.collection("ticks").insertOne(new Document());
                return bus.clients().size() == 1;
            });
            assertThat(watch.succeeds().err()).isEqualTo("listening\n");
        }
    }

    @Test
    void aBadQueryIsOneLine() {
        pubsub("watch", "scores", "{n: ", "--mongo", mongo).fails(2, "FILTER");
        Run refused = pubsub("watch", "scores", "{n: {$wrong: 1}}", "--mongo", mongo, "--url", url);
        assertThat(refused.fails(1, "$wrong").err()).doesNotContain("errmsg");
    }
}
