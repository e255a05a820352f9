package dev.pubsub.live;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Sorts.descending;
import static com.mongodb.client.model.Updates.addToSet;
import static com.mongodb.client.model.Updates.inc;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import dev.pubsub.PubSub;
import dev.pubsub.redis.RedisAdapter;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.bson.Document;
import org.junit.jupiter.api.Test;

/** The snippets of the manual. */
class ManualTest extends LiveFixture {

    @Test
    void aFirstQuery() {
        PubSub pubsub = bus();
        List<String> shown = new CopyOnWriteArrayList<>();

        LiveDatabase live = LiveDatabase.create(pubsub, database);
        LiveCollection messages = live.collection("messages");

        LiveQuery query = messages.find(eq("thread", 7))
                .sort(descending("at"))
                .limit(50)
                .observe(new Observer() {
                    @Override
                    public void added(Document message, int index) {
                        shown.add(index, message.getString("text"));
                    }
                });

        messages.insertOne(new Document("thread", 7).append("at", 1).append("text", "hello"));
        List<Document> now = query.documents(); // has the message already

        assertThat(now).hasSize(1);
        eventually(() -> assertThat(shown).containsExactly("hello"));
        live.close();
    }

    @Test
    void tenants() {
        LiveDatabase live = node();

        LiveCollection tasks =
                live.collection("tasks", config -> config.namespaceFrom(task -> "company::" + task.get("company")));
        LiveQuery open =
                tasks.withNamespace("company::7").find(eq("company", 7)).observe();
        tasks.insertOne(new Document("_id", 1).append("company", 7));

        tasks.synthetic().update(1, addToSet("editing", "ada"));

        assertThat(open.documents()).containsExactly(doc("{_id: 1, company: 7, editing: ['ada']}"));
    }

    @Test
    void aTransaction() {
        MongoClient client = CLIENT;
        stored.insertMany(docs("{_id: 'ada', balance: 5}", "{_id: 'bob', balance: 0}"));
        LiveDatabase live = node();
        LiveCollection accounts = live.collection("items");
        Watched watched = watch(accounts.find());

        try (ClientSession session = client.startSession()) {
            LiveCollection inSession = accounts.withSession(session);
            live.withTransaction(session, () -> {
                inSession.updateOne(eq("ada"), inc("balance", -5));
                return inSession.updateOne(eq("bob"), inc("balance", 5));
            });
        }

        watched.awaitCalls("changed ada", "changed bob", "settled");
    }

    @Test
    void aRelay() {
        LiveDatabase live = node();
        Watched watched = watch(node().collection("orders").find());

        ChangeRelay relay = ChangeRelay.builder(live).collections("orders").start();

        database.getCollection("orders").insertOne(doc("{_id: 1}"));
        watched.awaitIds(1);
        relay.close();
    }

    @Test
    void meteor() {
        String redisUri = Servers.redis().uri();

        PubSub pubsub =
                PubSub.builder().route("*", RedisAdapter.plain(redisUri)).build();
        LiveDatabase live =
                LiveDatabase.builder(pubsub, database).meteorFormat().build();

        closing(pubsub);
        Watched watched = watch(closing(live).collection("orders").find());
        database.getCollection("orders").insertOne(doc("{_id: 'a'}"));
        Servers.redis().command("PUBLISH", "orders", "{\"e\":\"i\",\"d\":{\"_id\":\"a\"}}");
        watched.awaitIds("a");
    }
}
