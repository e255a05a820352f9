package dev.pubsub.redis;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.PubSub;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;

/** A test's namespace, and its nodes and servers, which are closed after it in reverse order. */
abstract class Nodes {
    static final Duration LIMIT = Duration.ofSeconds(60);

    final String namespace = Servers.newNamespace();
    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    static ConditionFactory await() {
        return Awaitility.await()
                .atMost(LIMIT)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20));
    }

    static List<String> numbers(int first, int end) {
        return IntStream.range(first, end).mapToObj(Integer::toString).toList();
    }

    static void send(PubSub node, String topic, String... texts) {
        send(node, topic, List.of(texts));
    }

    /** Broadcasts, and waits until Redis has it all. */
    static void send(PubSub node, String topic, List<String> texts) {
        CompletableFuture<?>[] stored =
                texts.stream().map(text -> node.broadcast(topic, text)).toArray(CompletableFuture<?>[]::new);
        assertThat(CompletableFuture.allOf(stored)).succeedsWithin(LIMIT.toSeconds(), SECONDS);
    }

    /** Waits until the node says why it is not connected. */
    static void awaitProblem(PubSub node, String words) {
        await().untilAsserted(() -> assertThat(node.stats().connections().get(0).problem())
                .hasValueSatisfying(problem -> assertThat(problem).contains(words)));
    }

    <T extends AutoCloseable> T closing(T resource) {
        open.push(resource);
        return resource;
    }

    RedisAdapter.Builder adapter(String uri) {
        return RedisAdapter.builder(uri).namespace(namespace);
    }

    PubSub node(String uri) {
        return node(adapter(uri).build());
    }

    PubSub node(RedisAdapter adapter) {
        return node(PubSub.builder().timeout(Duration.ofSeconds(30)), adapter);
    }

    PubSub node(PubSub.Builder builder, RedisAdapter adapter) {
        return closing(builder.route("*", adapter).build());
    }

    /** A key of this namespace on a server that is not a Cluster. */
    String key(String name) {
        return namespace + ":{bus}:" + name;
    }

    @AfterEach
    void closeAll() throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }
}
