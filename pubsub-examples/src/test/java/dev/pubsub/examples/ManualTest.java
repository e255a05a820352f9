package dev.pubsub.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.pubsub.MessageId;
import dev.pubsub.PubSub;
import dev.pubsub.Subscription;
import dev.pubsub.testkit.MongoServer;
import dev.pubsub.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The short snippets of the pages on getting started, choosing an adapter and migrating. */
class ManualTest {
    private static RedisServer redis;
    private final List<String> received = new CopyOnWriteArrayList<>();

    @BeforeAll
    static void startRedis() {
        redis = RedisServer.start();
    }

    @AfterAll
    static void stopRedis() {
        redis.close();
    }

    @Test
    void twoNodesAndAResume() {
        String uri = redis.uri();
        PubSub a = PubSub.builder().route("*", uri).build();
        PubSub b = PubSub.builder().route("*", uri).build();

        b.subscribe("greetings", message -> received.add(message.text()));
        a.broadcast("greetings", "hello").join(); // completes once the server has it

        try (a;
                b) {
            awaitReceived("hello");
            received.clear();

            Subscription orders = b.on("orders").fromNow().subscribe(message -> received.add(message.text()));
            orders.close();
            String saved = orders.lastId().orElseThrow().toString();

            a.broadcast("orders", "sent while away").join();

            b.on("orders").after(MessageId.parse(saved)).subscribe(message -> received.add(message.text()));
            awaitReceived("sent while away");
        }
    }

    @Test
    void severalRoutes() {
        try (MongoServer mongo = MongoServer.start()) {
            String mongoUri = mongo.uri("shop");
            String redisUri = redis.uri();
            PubSub pubsub = PubSub.builder()
                    .route("audit:*", mongoUri + "?namespace=audit&logSize=256MiB")
                    .route("*", redisUri)
                    .build();
            try (pubsub) {
                pubsub.broadcast("audit:login", "stored").join();
                pubsub.onPattern("audit:*").fromStart().subscribe(message -> received.add(message.text()));
                awaitReceived("stored");
                assertThat(pubsub.stats().connections()).hasSize(2);
            }
        }
    }

    @Test
    void besideAProgramThatUsesPlainRedis() {
        String uri = redis.uri();
        PubSub pubsub = PubSub.builder()
                .route("legacy.*", uri + "?format=plain") // shared with programs that have not moved
                .route("*", uri)
                .build();
        try (pubsub) {
            pubsub.subscribe("legacy.orders", message -> received.add(message.text()));
            redis.command("PUBLISH", "legacy.orders", "from outside");
            awaitReceived("from outside");
        }
    }

    @Test
    void inlineAsInGuava() {
        try (PubSub bus = PubSub.create()) {
            bus.on("user:signed-in").inline().subscribe(message -> received.add(message.text()));
            bus.broadcast("user:signed-in", "123"); // has been handled when this returns
            assertThat(received).containsExactly("123");
        }
    }

    private void awaitReceived(String text) {
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(received).containsExactly(text));
    }
}
