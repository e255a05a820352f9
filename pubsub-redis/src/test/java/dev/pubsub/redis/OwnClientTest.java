package dev.pubsub.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.testkit.FaultProxy;
import dev.pubsub.testkit.RedisServer;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.protocol.ProtocolVersion;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Adapters on a client that the user made, and the threads of those that make their own. */
class OwnClientTest extends Nodes {

    private void exchangeAndClose(RedisAdapter.Builder adapter) {
        try (PubSub reader = node(adapter.namespace(namespace).build());
                PubSub writer = node(adapter.build())) {
            Heard heard = Heard.on(reader.on("t"));
            send(writer, "t", "hello");
            heard.expect("hello");
        }
    }

    @Test
    void aClientGivesItsTlsCredentialsAndDatabaseAndIsNeitherChangedNorClosed() {
        RedisServer server = closing(RedisServer.startWithTls("user app on >secret ~* &* +@all"));
        RedisClient client = closing(RedisClient.create(server.uri().replace("://", "://app:secret@") + "/2"));
        ClientOptions options = ClientOptions.builder()
                .protocolVersion(ProtocolVersion.RESP2)
                .sslOptions(SslOptions.builder()
                        .trustManager(server.certificate().toFile())
                        .build())
                .build();
        client.setOptions(options);
        StatefulRedisConnection<String, String> earlier = client.connect();
        server.command("ACL", "SETUSER", "default", "-@all");

        exchangeAndClose(RedisAdapter.builder(client));

        assertThat(client.getOptions()).isSameAs(options);
        assertThat(earlier.sync().exists(key("log"))).isOne();
        assertThat(client.connect().sync().ping()).isEqualTo("PONG");
    }

    @Test
    void aClientForSentinelOrClusterWorks() {
        RedisClient sentinel = closing(RedisClient.create(Servers.sentinel().uri()));
        exchangeAndClose(RedisAdapter.builder(sentinel));
        assertThat(sentinel.connect().sync().ping()).isEqualTo("PONG");

        RedisClusterClient cluster = closing(RedisClusterClient.create(
                RedisURI.create(Servers.cluster().nodes().get(0).uri())));
        exchangeAndClose(RedisAdapter.builder(cluster));
        assertThat(cluster.connect().sync().ping()).isEqualTo("PONG");
    }

    @Test
    void aClientThatReconnectsDoesNotSendAPublishTwice() {
        RedisServer server = Servers.standalone();
        FaultProxy proxy = closing(FaultProxy.to(server.port()));
        RedisClient client = closing(RedisClient.create("redis://" + proxy.address()));
        Heard heard = Heard.on(node(RedisAdapter.plain(server.uri())).on(namespace));
        PubSub writer = node(RedisAdapter.builder(client).plain().build());
        send(writer, namespace, "before");
        int socketsPerLink = proxy.accepted();

        proxy.swallowReplies();
        CompletableFuture<Void> sent = writer.broadcast(namespace, "unanswered");
        heard.await("unanswered");
        proxy.restore();
        assertThat(sent).failsWithin(LIMIT);
        send(writer, namespace, "after");
        heard.expect("before", "unanswered", "after");
        assertThat(proxy.accepted()).isEqualTo(2 * socketsPerLink);
    }

    @Test
    void rule14_closingLogsNoWarning() {
        List<String> uris = List.of(
                Servers.standalone().uri(),
                Servers.sentinel().uri(),
                Servers.cluster().uri());
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        PrintStream stderr = System.err;
        System.setErr(new PrintStream(log, true, UTF_8));
        try {
            uris.forEach(uri -> exchangeAndClose(RedisAdapter.builder(uri)));
        } finally {
            System.setErr(stderr);
        }
        assertThat(log.toString(UTF_8)).contains("Connected").doesNotContain("WARN");
    }

    @Test
    void aClientWithoutAUriIsRefused() {
        RedisClient client = closing(RedisClient.create());
        assertThatThrownBy(() -> RedisAdapter.builder(client))
                .isInstanceOf(PubSubException.class)
                .hasMessageContaining("without a URI");
    }

    @Test
    void rule14_anAdaptersOwnThreadsAreFewNamedDaemonsAndStopOnClose() {
        String uri = Servers.sentinel().uri();
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        PubSub node = node(uri);
        send(node, "t", "hello");
        Set<Thread> started = Thread.getAllStackTraces().keySet();
        started.removeAll(before);
        assertThat(started)
                .filteredOn(it -> it.getName().startsWith("pubsub-redis-"))
                .hasSize(3)
                .allMatch(Thread::isDaemon);
        assertThat(started).noneMatch(it -> it.getName().startsWith("lettuce"));

        node.close();
        await().untilAsserted(() -> assertThat(started)
                .filteredOn(it -> it.getName().startsWith("pubsub-"))
                .noneMatch(Thread::isAlive));
    }
}
