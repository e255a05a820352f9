package dev.pubsub.live;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Updates.addToSet;
import static com.mongodb.client.model.Updates.inc;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.model.Collation;
import com.mongodb.client.model.CollationStrength;
import com.mongodb.client.model.DeleteOneModel;
import com.mongodb.client.model.UpdateOptions;
import com.mongodb.client.result.UpdateResult;
import dev.pubsub.PubSub;
import dev.pubsub.redis.RedisAdapter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.bson.Document;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.Test;

/** Meteor's side is played by plain Redis and events that the npm package {@code ejson} encoded. */
class MeteorTest extends LiveFixture {
    private static final ObjectId OID = new ObjectId("5f1d7f3e9b1e8a3c4d5e6f70");
    private static final String ID = "Xk3fQ9pLm2ZtRw7Ab";

    private final String prefix = database.getName() + ".";

    private PubSub plain() {
        return closing(PubSub.builder()
                .route("*", RedisAdapter.plain(Servers.redis().uri()))
                .build());
    }

    private LiveCollection meteor(Consumer<CollectionConfig> config) {
        return closing(LiveDatabase.builder(plain(), database)
                        .meteorFormat()
                        .topicPrefix(prefix)
                        .build())
                .collection("items", config);
    }

    private static String fixture(String name) throws IOException {
        return Files.readAllLines(Path.of("src/test/resources/meteor/events.tsv")).stream()
                .filter(line -> line.startsWith(name + "\t"))
                .map(line -> line.substring(name.length() + 1))
                .findFirst()
                .orElseThrow();
    }

    private void publish(String channel, String name) throws IOException {
        Servers.redis().command("PUBLISH", prefix + channel, fixture(name));
    }

    private List<String> heard(String channel) {
        List<String> texts = new CopyOnWriteArrayList<>();
        plain().subscribe(prefix + channel, message -> texts.add(message.text()));
        return texts;
    }

    /** As plain JSON, without the sender. */
    private static Document json(String text) {
        Document event = Document.parse(text);
        event.remove("u");
        return event;
    }

    @Test
    void javaSeesMeteorsWrites() throws IOException {
        LiveCollection items = meteor(config -> {});
        Watched all = watch(items.find());
        Watched seven = watch(items.find(eq(7L)));

        stored.insertOne(new Document("_id", ID));
        publish("items", "insert");
        all.awaitIds(ID);
        stored.insertOne(new Document("_id", OID));
        publish("items", "update");
        all.awaitIds(ID, OID);
        stored.deleteOne(eq(ID));
        publish("items", "remove");
        all.awaitIds(OID);
        stored.insertOne(doc("{_id: 7.0}"));
        publish("items::~7", "updateNumberId");
        seven.awaitIds(7.0);

        publish("items", "syntheticInsert");
        all.awaitIds("draft", OID);
        publish("items", "syntheticUpdate");
        publish("items", "syntheticRemove");
        all.await(List.of(new Document("_id", OID).append("typing", List.of("ada"))));
    }

    @Test
    void meteorSeesJavasWrites() throws IOException {
        stored.insertOne(new Document("_id", OID).append("tags", List.of("a")));
        List<String> all = heard("items");
        List<String> direct = heard("items::" + OID.toHexString());
        LiveCollection items = meteor(config -> {});

        items.insertOne(new Document("_id", ID).append("text", "hi"));
        items.updateOne(eq(OID), doc("{$set: {text: 'x', 'tags.0': 'b'}}"));
        items.deleteOne(eq(ID));
        items.synthetic().insert(doc("{_id: 'draft', text: 'typing'}"));
        items.synthetic().update(OID, addToSet("typing", "ada"));
        items.synthetic().remove("draft");

        List<Document> expected = List.of(
                json(fixture("insert")),
                json(fixture("update")),
                json(fixture("remove")),
                json(fixture("syntheticInsert")),
                json(fixture("syntheticUpdate")).append("f", List.of("typing")),
                json(fixture("syntheticRemove")));
        eventually(() -> assertThat(all).map(MeteorTest::json).isEqualTo(expected));
        eventually(() -> assertThat(direct).containsExactly(all.get(1), all.get(4)));
    }

    @Test
    void wholeDocumentsGoBothWaysWithoutRaceProtection() throws IOException {
        Document whole = new Document("_id", OID)
                .append("text", "héllo")
                .append("at", Date.from(Instant.ofEpochMilli(1700000000123L)));
        LiveCollection items = meteor(config -> config.protectAgainstRaces(false));
        Watched watched = watch(items.find());
        publish("items", "insertWhole");
        watched.await(List.of(whole));

        List<String> heard = heard("items");
        items.insertOne(whole);
        Document expected = json(fixture("insertWhole"));
        eventually(() -> assertThat(heard).map(MeteorTest::json).containsExactly(expected));
    }

    @Test
    void thePreviousDocumentGoesInDAndAReplacementNamesItsFields() {
        stored.insertOne(doc("{_id: 'a', old: 1}"));
        List<String> heard = heard("items");
        meteor(config -> config.includePreviousDocument(true)).replaceOne(eq("a"), doc("{fresh: 1}"));
        eventually(() -> assertThat(heard)
                .map(MeteorTest::json)
                .containsExactly(doc("{e: 'u', d: {_id: 'a', old: 1}, f: ['old', 'fresh']}")));
    }

    @Test
    void meteorIsToldOfARemovalOnlyIfItHappened() {
        stored.insertMany(docs("{_id: 1, a: 1}", "{_id: 2, a: 1}"));
        List<String> heard = heard("items");
        meteor(config -> {}).bulkWrite(List.of(new DeleteOneModel<>(eq("a", 1))));
        eventually(() -> assertThat(heard)
                .map(MeteorTest::json)
                .containsExactlyInAnyOrder(doc("{e: 'r', d: {_id: 1}}"), doc("{e: 'u', d: {_id: 2}, f: ['a']}")));
    }

    @Test
    void meteorIsToldEachIdOfAHugeWrite() {
        int count = Announcement.MAX_IDS + 5;
        stored.insertMany(numbered(0, count));
        List<String> heard = heard("items");
        assertThat(meteor(config -> {}).updateMany(doc("{}"), inc("n", 1)).getModifiedCount())
                .isEqualTo(count);
        eventually(() -> assertThat(heard.size()).isEqualTo(count));
        assertThat(Set.copyOf(heard)).hasSize(count);
    }

    @Test
    void idsThatACollationTakesAsEqualAreUpdatedOnceThoughTheyFallIntoTwoParts() {
        stored.insertMany(numbered(0, Announcement.MAX_IDS - 1));
        stored.insertMany(docs("{_id: 'ada', n: 0}", "{_id: 'ADA', n: 0}"));
        int count = Announcement.MAX_IDS + 1;
        List<String> heard = heard("items");
        Collation caseless = Collation.builder()
                .locale("en")
                .collationStrength(CollationStrength.SECONDARY)
                .build();

        UpdateResult result =
                meteor(config -> {}).updateMany(doc("{}"), inc("n", 1), new UpdateOptions().collation(caseless));

        assertThat(stored.find(doc("{_id: {$type: 'string'}}")))
                .containsExactlyInAnyOrder(doc("{_id: 'ada', n: 1}"), doc("{_id: 'ADA', n: 1}"));
        assertThat(result).isEqualTo(UpdateResult.acknowledged(count, (long) count, null));
        eventually(() -> assertThat(Set.copyOf(heard).size()).isEqualTo(count));
    }

    @Test
    void whatEjsonCannotCarryStillReachesJavaAndAnEchoCountsOnce() {
        LiveCollection items = meteor(config -> {});
        Watched own = watch(items.find());
        Watched remote = watch(meteor(config -> {}).find());
        items.insertOne(new Document("_id", UUID.randomUUID()));
        remote.await(stored.find());
        items.synthetic().insert(doc("{_id: 1, n: 0}"));
        items.synthetic().update(1, inc("n", 1));
        meteor(config -> {}).synthetic().insert(doc("{_id: 2}"));
        eventually(() -> assertThat(own.query().documents()).startsWith(doc("{_id: 1, n: 1}"), doc("{_id: 2}")));
    }
}
