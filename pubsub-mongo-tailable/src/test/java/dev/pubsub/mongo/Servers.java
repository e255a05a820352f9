package dev.pubsub.mongo;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import dev.pubsub.testkit.MongoReplicaSet;
import dev.pubsub.testkit.MongoServer;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.bson.Document;

/** The servers that the tests share. Each starts on first use, and ends with the JVM. */
final class Servers {
    static final String DATABASE = "test";

    private static final AtomicInteger NAMESPACES = new AtomicInteger();

    private Servers() {}

    static MongoServer standalone() {
        return Standalone.SERVER;
    }

    /** Of one member, which is quick. The failover test has its own set of three. */
    static MongoReplicaSet replicaSet() {
        return Replicated.SET;
    }

    /** The standalone server's database, as an application's own client sees it. */
    static MongoDatabase database() {
        return Standalone.CLIENT.getDatabase(DATABASE);
    }

    static MongoDatabase database(String name) {
        return Standalone.CLIENT.getDatabase(name);
    }

    static MongoCollection<Document> log(String namespace) {
        return database().getCollection("ns_" + namespace);
    }

    static String uri(String namespace) {
        return uri(standalone().address(), namespace);
    }

    static String uri(String address, String namespace) {
        return "mongodb://" + address + "/" + DATABASE + "?namespace=" + namespace;
    }

    static String freshNamespace() {
        return "n" + NAMESPACES.incrementAndGet();
    }

    static ConditionFactory patiently() {
        return Awaitility.await().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofSeconds(60));
    }

    private static final class Standalone {
        static final MongoServer SERVER = MongoServer.start();
        static final MongoClient CLIENT = MongoClients.create(SERVER.uri(DATABASE));
    }

    private static final class Replicated {
        static final MongoReplicaSet SET = MongoReplicaSet.start(1);
    }
}
