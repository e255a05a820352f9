package dev.pubsub.mongo;

import static dev.pubsub.mongo.Heard.TOPIC;
import static dev.pubsub.mongo.Probe.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.ReadConcern;
import com.mongodb.ReadPreference;
import com.mongodb.ServerApi;
import com.mongodb.ServerApiVersion;
import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoDatabase;
import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.spi.RefusedException;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.bson.Document;
import org.bson.codecs.StringCodec;
import org.bson.codecs.configuration.CodecRegistries;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** URIs, the application's own client, and the manual's examples. */
class MongoAdapterTest {
    @RegisterExtension
    final Nodes nodes = new Nodes();

    private final String namespace = Servers.freshNamespace();

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "localhost:27017                                | expected scheme://",
                "mongodb://                                     | expected scheme://",
                "redis://u:hunter2@localhost                    | the scheme must be",
                "mongodb://u:hunter2@localhost:port             | port",
                "mongodb://u:hunter2@localhost:99999            | port",
                "mongodb://u:hun/ter2@localhost                 | percent-encoded",
                "mongodb://u:hun@ter2@localhost                 | encoded",
                "mongodb://u:hun:ter2@localhost                 | encoded",
                "mongodb://u:%hunter2@localhost                 | decoded",
                "mongodb://u:hunter2@localhost/a%20b            | databaseName",
                "mongodb://u:hunter2@localhost/?tls=true&ssl=no | tls",
                "mongodb://u:hunter2@localhost/?logSize=lots    | logSize must be",
                "mongodb://u:hunter2@localhost/?logSize=10      | at least 4096",
                "mongodb://u:hunter2@localhost/?namespace=a$b   | namespace must be",
                "mongodb+srv://u:hunter2@db.example.invalid:1   | no port",
            })
    void aBadUriIsRefusedAtOnceWithoutItsPassword(String uri, String cause) {
        assertThatThrownBy(() -> MongoAdapter.create(uri))
                .isInstanceOf(PubSubException.class)
                .hasNoCause()
                .hasMessageContaining(cause)
                .hasMessageNotContainingAny("hun", "hu\"", "ter2");
    }

    @Test
    void anSrvUriIsAcceptedWithoutDns() {
        try (MongoAdapter adapter = MongoAdapter.create(
                "mongodb+srv://u:hunter2@db.example.invalid/shop?srvServiceName=x&namespace=a&logSize=1MiB")) {
            assertThat(adapter.server()).isEqualTo("mongodb+srv://db.example.invalid/shop");
            assertThat(adapter.maxPayload()).isEqualTo(256 << 10);
        }
    }

    @Test
    void aUriWithoutADatabaseUsesPubsub() {
        String address = Servers.standalone().address();
        await(nodes.start("MongoDB://" + address + "?w=0&namespace=" + namespace + "&readPreference=secondary")
                .broadcast(TOPIC, "a"));

        assertThat(Servers.database("pubsub").listCollectionNames()).contains("ns_" + namespace);
    }

    @Test
    void theApplicationsClientMayHaveAnySettingsAndStaysOpen() {
        try (MongoClient client = MongoClients.create(MongoClientSettings.builder()
                .applyConnectionString(new ConnectionString(Servers.replicaSet().uri(namespace)))
                .codecRegistry(CodecRegistries.fromCodecs(new StringCodec()))
                .readPreference(ReadPreference.secondary())
                .readConcern(ReadConcern.SNAPSHOT)
                .writeConcern(WriteConcern.UNACKNOWLEDGED)
                .timeout(100, TimeUnit.MILLISECONDS)
                .build())) {
            MongoDatabase database = client.getDatabase(namespace);
            PubSub a = nodes.start(MongoAdapter.builder(database).build());
            PubSub b = nodes.start(MongoAdapter.builder(database).build());
            Heard heard = new Heard();
            b.on(TOPIC).name("ada").subscribe(heard);
            a.broadcast(TOPIC, "a");

            assertThat(heard.through("a")).containsExactly("a");
            Servers.patiently().until(() -> a.members(TOPIC).size() == 1);
            nodes.closeAll();
            new Probe(MongoAdapter.builder(database).build()).close();
        }
    }

    @Test
    void aClientWithTheStrictStableApiIsRefusedWithTheReason() {
        try (MongoClient client = MongoClients.create(MongoClientSettings.builder()
                .applyConnectionString(new ConnectionString(Servers.standalone().uri(namespace)))
                .serverApi(ServerApi.builder()
                        .version(ServerApiVersion.V1)
                        .strict(true)
                        .build())
                .build())) {
            assertThatThrownBy(() -> new Probe(
                            MongoAdapter.builder(client.getDatabase(namespace)).build()))
                    .hasCauseInstanceOf(RefusedException.class)
                    .hasMessageContaining("strict Stable API");
        }
    }

    @Test
    void theManualsSetUpAndItsInsertFromAnotherLanguageWork() throws IOException {
        MongoDatabase database = Servers.database(namespace);
        PubSub pubsub = PubSub.builder()
                .route("*", MongoAdapter.builder(database).namespace("audit").build())
                .build();
        try (pubsub) {
            Heard heard = new Heard();
            pubsub.subscribe("user:123", heard);
            Document insert = Document.parse(Manual.argumentOf("formats-mongodb.md", "insertOne"));
            database.getCollection("ns_audit").insertOne(new Document(insert));
            database.getCollection("ns_audit").insertOne(new Document(insert));

            Servers.patiently().untilAsserted(() -> assertThat(heard.texts()).containsExactly("hello", "hello"));
            assertThat(heard.messages)
                    .allMatch(it -> it.sender().isEmpty() && it.id().isPresent());
        }
    }
}
