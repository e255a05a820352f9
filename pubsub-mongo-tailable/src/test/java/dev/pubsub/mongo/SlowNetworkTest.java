package dev.pubsub.mongo;

import static dev.pubsub.mongo.Heard.TOPIC;
import static dev.pubsub.mongo.Probe.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.event.CommandListener;
import com.mongodb.event.CommandStartedEvent;
import dev.pubsub.PubSub;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Inserts, replays and first reads that take longer than the usual deadline, each time they are tried. */
class SlowNetworkTest {
    /** Starts the name of a namespace whose newest entries are slow to download. */
    private static final String LARGE = "large";

    @RegisterExtension
    final Nodes nodes = new Nodes();

    @AutoClose
    private final MongoClient client = MongoClients.create(MongoClientSettings.builder()
            .applyConnectionString(new ConnectionString(Servers.standalone().uri(Servers.DATABASE)))
            .addCommandListener(new Delay())
            .build());

    @Test
    void rule6_aSlowInsertReplayAndFirstReadGetThroughInTheEnd() {
        String written = Servers.freshNamespace();
        String replayed = Servers.freshNamespace();
        String tailed = LARGE + Servers.freshNamespace();
        Heard live = Heard.on(nodes.start(Servers.uri(written)));
        await(nodes.start(Servers.uri(replayed)).broadcast(TOPIC, "old"));

        CompletableFuture<Void> stored = slowNode(written).broadcast(TOPIC, "slow");
        Heard resumed = new Heard();
        slowNode(replayed).on(TOPIC).fromStart().subscribeAsync(resumed);
        Heard joined = new Heard();
        CompletableFuture<?> listening = slowNode(tailed).on(TOPIC).subscribeAsync(joined);

        assertThat(stored).succeedsWithin(Duration.ofMinutes(2));
        assertThat(live.through("slow")).containsExactly("slow");
        assertThat(resumed.through("old")).containsExactly("old");
        assertThat(resumed.gaps).isEmpty();
        assertThat(listening).succeedsWithin(Duration.ofMinutes(2));
        await(nodes.start(Servers.uri(tailed)).broadcast(TOPIC, "new"));
        assertThat(joined.through("new")).containsExactly("new");
    }

    private PubSub slowNode(String namespace) {
        return nodes.start(MongoAdapter.builder(client.getDatabase(Servers.DATABASE))
                .namespace(namespace)
                .build());
    }

    /** The driver calls it on the sending thread, and within the operation's time. */
    private static final class Delay implements CommandListener {
        @Override
        public void commandStarted(CommandStartedEvent event) {
            BsonDocument command = event.getCommand();
            boolean read = command.containsKey("tailable")
                    && (!command.containsKey("awaitData")
                            || command.getString("find").getValue().contains(LARGE));
            if (read || (command.containsKey("insert") && command.toJson().contains("\"slow\""))) {
                try {
                    Thread.sleep(8000);
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                }
            }
        }
    }
}
