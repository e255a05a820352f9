package dev.pubsub.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.pubsub.PubSub;
import dev.pubsub.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;

/** Nodes in a fresh namespace, for the tests of transactions. */
abstract class TransactionFixture {
    static final Duration PATIENCE = Duration.ofSeconds(30);

    final String namespace = Servers.newNamespace();
    final String key = "app:" + namespace;
    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    record Node(PubSub pubsub, RedisAdapter adapter) {
        RedisTransactions transactions() {
            return RedisTransactions.of(pubsub, adapter);
        }

        List<String> listen(String topic) {
            List<String> heard = new CopyOnWriteArrayList<>();
            pubsub.subscribe(topic, message -> heard.add(message.text()));
            return heard;
        }
    }

    @AfterEach
    void closeAll() throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }

    <T extends AutoCloseable> T closing(T resource) {
        open.push(resource);
        return resource;
    }

    Node node(String uri) {
        return node(RedisAdapter.builder(uri).namespace(namespace).build(), PATIENCE);
    }

    Node node(RedisAdapter adapter, Duration timeout) {
        return new Node(
                closing(PubSub.builder().timeout(timeout).route("*", adapter).build()), adapter);
    }

    static RedisServer server() {
        return Servers.standalone();
    }

    /** Adds one to the key, and returns the new count. */
    long increment(Transaction tx) {
        String before = tx.read().get(key);
        long count = before == null ? 1 : Long.parseLong(before) + 1;
        tx.queue(redis -> redis.set(key, Long.toString(count)));
        return count;
    }

    /** Also announces the new count on the topic "count". */
    long incrementAloud(Transaction tx) {
        long count = increment(tx);
        tx.broadcast("count", Long.toString(count));
        return count;
    }

    /** A last message on "count" shows that nothing else is still on its way. */
    static void assertHeardOnly(Node sender, List<String> heard, List<String> expected) {
        sender.pubsub().broadcast("count", "end");
        await().atMost(PATIENCE).pollInterval(Duration.ofMillis(10)).until(() -> heard.contains("end"));
        assertThat(heard.subList(0, heard.indexOf("end"))).isEqualTo(expected);
    }
}
