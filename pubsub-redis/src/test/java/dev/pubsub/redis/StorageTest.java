package dev.pubsub.redis;

import static dev.pubsub.redis.Heard.GAP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pubsub.MessageId;
import dev.pubsub.PubSub;
import dev.pubsub.testkit.FaultProxy;
import dev.pubsub.testkit.FaultProxy.Direction;
import dev.pubsub.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the adapter keeps in the server, and what it leaves alone. */
class StorageTest extends Nodes {
    private final RedisServer server = Servers.standalone();

    private List<?> list(Object... command) {
        return (List<?>) server.command(command);
    }

    @Test
    void theApplicationsKeysAreUntouchedAndOnlyTheLogIsLeftBehind() {
        RedisServer own = closing(RedisServer.start());
        List<String> keys = List.of("clients", "members", "log", "pubsub", "pubsub:clients", "pubsub:log");
        keys.forEach(key -> own.command("SET", key, "mine"));

        PubSub node = node(RedisAdapter.create(own.uri()));
        Heard.on(node.on("clients").name("ada"));
        send(node, "log", "hello");
        assertThat(node.clients()).hasSize(1);
        node.close();

        keys.forEach(key -> assertThat(own.command("GETDEL", key)).isEqualTo("mine"));
        assertThat((List<?>) own.command("KEYS", "*"))
                .map(Object::toString)
                .containsExactlyInAnyOrder("pubsub:{bus}:log", "pubsub:{bus}:state");
    }

    @Test
    void otherDataUnderTheLogsKeyIsRefusedAndKept() {
        server.command("SET", key("log"), "mine");
        PubSub node = node(server.uri());
        assertThatThrownBy(() -> node.subscribe("t", message -> {})).hasMessageContaining("holds other data");
        assertThat(server.command("GET", key("log"))).isEqualTo("mine");
    }

    @Test
    void aLogOfANewerReleaseIsRefused() {
        server.command("HSET", key("state"), "version", "2");
        PubSub node = node(server.uri());
        assertThatThrownBy(() -> node.subscribe("t", message -> {})).hasMessageContaining("newer release");
    }

    @Test
    void databasesAndNestedNamespacesDoNotHearEachOther() {
        Heard heard = Heard.on(node(server.uri() + "/1").onPattern("*"));
        send(node(server.uri()), "t", "database 0");
        send(node(server.uri() + "/11"), "t", "database 11");
        send(node(adapter(server.uri() + "/1").namespace(namespace + ":x").build()), "t", "nested");
        send(node(server.uri() + "?database=1"), "t", "database 1");
        heard.expect("database 1");
    }

    @Test
    void rule12_aNodeReceivesOnlyTheTopicsThatItWants() {
        FaultProxy proxy = closing(FaultProxy.to(server.port()));
        PubSub reader = node("redis://" + proxy.address());
        Heard heard = Heard.on(reader.on("wanted"));
        Heard.on(reader.onPattern("[a-z]\\**"));
        Heard.on(reader.on("left")).close();
        await().until(() -> list("PUBSUB", "CHANNELS", key("*")).size() == 1);

        PubSub writer = node(server.uri());
        for (String topic : List.of("other", "left", "wanted2", "x*1")) {
            writer.broadcast(topic, new byte[1 << 20]);
        }
        send(writer, "wanted", "hello");
        heard.expect("hello");
        assertThat(proxy.bytes(Direction.TO_CLIENT)).isLessThan(100_000);
    }

    @Test
    void rule13_foreignDataOnAChannelOrInTheStreamIsSkippedAndCounted() {
        PubSub reader = node(server.uri());
        PubSub writer = node(server.uri());
        Heard live = Heard.on(reader.on("t"));
        String large = "x".repeat(5000);
        send(writer, "t", large);
        for (String foreign : List.of("hello", "", "@1 ", "\0")) {
            server.command("PUBLISH", key("0:t"), foreign);
        }
        server.command("XADD", key("log"), "*", "hello", "world");
        send(writer, "t", "after");

        live.expect(large, "after");
        assertThat(reader.stats().skipped()).isEqualTo(4);
        Heard.on(reader.on("t").fromStart()).expect(large, "after");
        assertThat(reader.stats().skipped()).isEqualTo(5);
    }

    @Test
    void rule8_aDamagedOrDeletedEntryIsAGapAtItsPlace() {
        PubSub node = node(server.uri());
        send(node, "t", "a");
        server.command("XADD", key("log"), "*", "v1", new byte[] {0, 0, 0, 3}, "d", "bad");
        send(node, "t", "b");
        send(node, "t", "deleted");
        server.command("XDEL", key("log"), server.command("HGET", key("state"), "head"));
        send(node, "t", "c");

        Heard heard = Heard.on(node.on("t").fromStart());
        heard.expect("a", GAP, "b", GAP, "c");
        assertThat(heard.gaps().get(0).reason()).contains("damaged");
    }

    @Test
    void rule8_aForeignEntryWithTheLastPossibleIdCostsTheLogButNotTheBus() {
        PubSub node = node(server.uri());
        Heard heard = Heard.on(node.on("t").fromNow());
        MessageId start = heard.lastId();
        server.command("XADD", key("log"), "18446744073709551615-18446744073709551615", "hello", "world");
        send(node, "t", "after");
        heard.await("after");
        Heard.on(node.on("t").after(start)).expect(GAP, "after");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 100, 5000, 16_000})
    void theLogStaysNearItsSizeWhateverTheMessagesSize(int payload) {
        int logSize = Math.max(32 << 10, 4 * payload);
        PubSub node = node(adapter(server.uri()).logSize(logSize).build());
        for (int sent = 0; sent < 3 * logSize; sent += payload + 120) {
            node.broadcast("t", new byte[payload]).join();
        }
        assertThat((Long) server.command("MEMORY", "USAGE", key("log"), "SAMPLES", 0))
                .isBetween(logSize / 3L, logSize * 3L / 2);
        assertThat((Long) server.command("HSTRLEN", key("state"), "chunks")).isLessThan(2500);
    }

    @Test
    void oldEntriesAndTheirSendersGoButNeverTheNewestEntry() {
        RedisAdapter.Builder adapter = adapter(server.uri()).logAge(Duration.ofMillis(500));
        PubSub staying = node(adapter.build());
        for (int i = 0; i < 3; i++) {
            try (PubSub passing = node(adapter.build())) {
                send(passing, "t", "old");
            }
        }
        assertThat(list("HKEYS", key("state")).toString()).contains("sender:");
        send(staying, "t", "newest");

        await().untilAsserted(
                        () -> assertThat(server.command("XLEN", key("log"))).isEqualTo(1L));
        await().untilAsserted(
                        () -> assertThat(list("HKEYS", key("state")).toString()).containsOnlyOnce("sender:"));
        Heard.on(staying.on("t").fromStart()).expect("newest");
    }

    /** Valkey 9.1 garbles a connection that publishes 16 KiB or more to itself. */
    @Test
    void aNodeHearsItsOwnLargeMessagesWithoutABreak() {
        List<String> texts = List.of("x".repeat(20_000), "y".repeat(20_000), "end");
        PubSub logged = node(server.uri());
        PubSub plain = node(RedisAdapter.plain(server.uri()));
        List<Heard> heard = List.of(Heard.on(logged.on(namespace).fromNow()), Heard.on(plain.on(namespace)));
        for (String text : texts) {
            send(logged, namespace, text);
            send(plain, namespace, text);
        }
        heard.forEach(it -> it.expect(texts));
        assertThat(logged.stats().reconnects() + plain.stats().reconnects()).isZero();
    }

    @Test
    void thousandsOfTopicsSubscribeAtOnceAndShareBatches() {
        PubSub reader = node(server.uri());
        FaultProxy proxy = closing(FaultProxy.to(server.port()));
        PubSub writer = node("redis://" + proxy.address());
        List<String> topics = numbers(0, 20_000);
        AtomicInteger matched = new AtomicInteger();
        CompletableFuture<?>[] subscribed = topics.stream()
                .map(topic -> reader.on(topic)
                        .subscribeAsync(
                                message -> matched.addAndGet(message.text().equals(topic) ? 1 : 0)))
                .toArray(CompletableFuture<?>[]::new);
        assertThat(CompletableFuture.allOf(subscribed)).succeedsWithin(LIMIT);

        proxy.freeze();
        topics.forEach(topic -> writer.broadcast(topic, topic));
        proxy.restore();
        await().until(() -> matched.get() == topics.size());
        assertThat((Long) server.command("XLEN", key("log"))).isLessThan(topics.size() / 16);
        Heard.on(writer.onPattern("*").fromStart()).expect(topics);
    }
}
