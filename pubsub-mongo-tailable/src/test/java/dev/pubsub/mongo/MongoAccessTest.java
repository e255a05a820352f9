package dev.pubsub.mongo;

import static dev.pubsub.mongo.Heard.TOPIC;
import static dev.pubsub.mongo.Probe.await;
import static dev.pubsub.mongo.Servers.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoDatabase;
import dev.pubsub.Member;
import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.Subscription;
import dev.pubsub.spi.RefusedException;
import dev.pubsub.spi.Registry;
import dev.pubsub.testkit.MongoServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.bson.Document;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Authentication, and the role that docs/mongodb.md gives. */
class MongoAccessTest {
    private static final String PASSWORD = "p@ss:w/rd hunter2";
    private static final String ENCODED = "p%40ss%3Aw%2Frd%20hunter2";

    @AutoClose
    private static final MongoServer SERVER = MongoServer.startWithAuth("root", "root-secret");

    @AutoClose
    private static final MongoClient ROOT = MongoClients.create(SERVER.uri("admin"));

    @RegisterExtension
    final Nodes nodes = new Nodes();

    @Test
    void theDocumentedRoleIsEnoughOnAReplicaSet(@TempDir Path folder) throws IOException {
        Path key = Files.writeString(folder.resolve("key"), "sharedkey");
        Files.setPosixFilePermissions(key, PosixFilePermissions.fromString("rw-------"));
        try (MongoServer member = MongoServer.start("--replSet", "rs", "--keyFile", key.toString())) {
            member.command(Document.parse(
                    "{replSetInitiate: {_id: 'rs', members: [{_id: 0, host: '" + member.address() + "'}]}}"));
            patiently().until(() -> member.command(new Document("hello", 1)).getBoolean("isWritablePrimary"));
            member.command(Document.parse("{createUser: 'root', pwd: 'root-secret', roles: ['root']}"));
            try (MongoClient root = MongoClients.create("mongodb://root:root-secret@" + member.address())) {
                useEverything(createUser(root.getDatabase("shop"), member.address(), documentedRole("shop"))
                        + "?replicaSet=rs");
                nodes.closeAll();
            }
        }
    }

    @Test
    void readWriteIsEnough() {
        Document role = Document.parse("{createRole: 'pubsub', roles: ['readWrite'], privileges: []}");
        useEverything(createUser(ROOT.getDatabase("plain"), SERVER.address(), role));
    }

    @Test
    void everyActionOfTheDocumentedRoleIsNeeded() throws IOException {
        MongoDatabase shop = ROOT.getDatabase("least");
        String uri = createUser(shop, SERVER.address(), documentedRole("least"));
        for (Document privilege : documentedRole("least").getList("privileges", Document.class)) {
            for (String action : privilege.getList("actions", String.class)) {
                List<Document> one =
                        List.of(new Document("resource", privilege.get("resource")).append("actions", List.of(action)));
                shop.getCollection("ns_pubsub").drop();
                shop.runCommand(new Document("revokePrivilegesFromRole", "pubsub").append("privileges", one));

                assertThatThrownBy(() -> callEverything(uri), "without %s", one)
                        .hasCauseInstanceOf(RefusedException.class)
                        .hasMessageContaining("a permission is missing")
                        .hasMessageNotContaining("private payload");
                shop.runCommand(new Document("grantPrivilegesToRole", "pubsub").append("privileges", one));
            }
        }
        callEverything(uri);
    }

    @Test
    void aWrongPasswordIsNamedAndNeverShown() {
        PrintStream err = System.err;
        ByteArrayOutputStream logged = new ByteArrayOutputStream();
        System.setErr(new PrintStream(logged, true, UTF_8));
        try {
            PubSub node = nodes.start("mongodb://root:" + ENCODED + "@" + SERVER.address());
            Throwable subscribing = catchThrowable(() -> Heard.on(node));
            Throwable broadcasting = catchThrowable(() -> await(node.broadcast(TOPIC, "a")));
            node.close();

            assertThat(List.of(subscribing, broadcasting.getCause())).allSatisfy(error -> {
                assertThat(error)
                        .isInstanceOf(PubSubException.class)
                        .hasMessageContainingAll("authentication failed for user 'root'", SERVER.address());
                error.printStackTrace(System.err);
            });
            System.err.println(node.stats());
        } finally {
            System.setErr(err);
        }
        assertThat(logged.toString(UTF_8)).contains("WARN").doesNotContain("hunter2");
    }

    /** Gives the URI of a new user who has only this role. */
    private static String createUser(MongoDatabase database, String address, Document role) {
        database.runCommand(role);
        database.runCommand(
                new Document("createUser", "app").append("pwd", PASSWORD).append("roles", List.of("pubsub")));
        return "mongodb://app:" + ENCODED + "@" + address + "/" + database.getName();
    }

    private void useEverything(String uri) {
        PubSub a = nodes.start(uri);
        PubSub b = nodes.start(uri);
        await(a.broadcast(TOPIC, "old"));
        Heard heard = new Heard();
        b.on(TOPIC).fromStart().withPresence().subscribe(heard);
        Subscription member = a.on(TOPIC).name("ada").subscribe(new Heard());
        a.broadcast(TOPIC, "new");

        assertThat(heard.through("new")).containsExactly("old", "new");
        patiently().untilAsserted(() -> assertThat(heard.present).containsExactly("ada"));
        assertThat(b.members(TOPIC)).map(Member::name).containsExactly("ada");
        assertThat(b.clients()).hasSize(2);
        member.close();
        patiently().until(heard.present::isEmpty);
        callEverything(uri);
    }

    private static void callEverything(String uri) {
        try (Probe probe = new Probe(uri)) {
            String start = probe.listen("").mark();
            probe.send("probe", "private payload");
            assertThat(Probe.texts(probe.read(start, probe.mark(), 1 << 20))).containsExactly("private payload");

            Registry registry = probe.link.registry();
            Registry.Key key = new Registry.Key("probe", "lease", "member");
            Duration ttl = Duration.ofMinutes(1);
            await(registry.register(new Registry.Lease("lease", "node", Map.of(), Instant.EPOCH, Instant.EPOCH), ttl));
            await(registry.write(List.of(new Registry.Row(key, "name", Map.of(), Instant.EPOCH)), List.of()));
            await(registry.write(List.of(new Registry.Row(key, "renamed", Map.of(), Instant.EPOCH)), List.of()));
            assertThat(await(registry.renew("lease", ttl))).isTrue();
            assertThat(await(registry.rows("probe"))).hasSize(1);
            await(registry.release("lease"));
        }
    }

    private static Document documentedRole(String database) throws IOException {
        return Document.parse(Manual.argumentOf("mongodb.md", "db.runCommand").replace("shop", database));
    }
}
