package dev.pubsub.redis;

import static dev.pubsub.redis.Heard.GAP;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.PubSub;
import dev.pubsub.testkit.FaultProxy;
import dev.pubsub.testkit.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlainTest extends Nodes {
    private final RedisServer server = Servers.standalone();
    private final String topic = namespace + ".news";

    private ProcessBuilder redisCli(String... arguments) {
        List<String> command = new ArrayList<>(List.of("redis-cli", "--raw", "-p", Integer.toString(server.port())));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command);
    }

    private PubSub plain(String address) {
        return node(RedisAdapter.plain("redis://" + address));
    }

    @Test
    void redisCliPublishReachesExactAndPatternSubscribers() throws Exception {
        PubSub node = closing(
                PubSub.builder().route("*", server.uri() + "?format=plain").build());
        Heard exact = Heard.on(node.on(topic));
        Heard pattern = Heard.on(node.onPattern(namespace + ".n?w*"));
        for (String text : List.of("hello", "hello", "", "end")) {
            assertThat(redisCli("PUBLISH", topic, text).start().waitFor()).isZero();
        }
        exact.expect("hello", "hello", "", "end");
        pattern.expect("hello", "hello", "", "end");
    }

    @Test
    void redisCliSubscribeShowsABroadcastAsItWasSent(@TempDir Path folder) throws IOException {
        Path output = folder.resolve("output");
        Process subscriber =
                redisCli("SUBSCRIBE", topic).redirectOutput(output.toFile()).start();
        closing(subscriber::destroy);
        await().until(() -> Files.readString(output).endsWith("\n1\n"));

        send(plain(server.address()), topic, "{\"grüße\": \0 1}");
        await().untilAsserted(() -> assertThat(new String(Files.readAllBytes(output), UTF_8))
                .endsWith("\nmessage\n" + topic + "\n{\"grüße\": \0 1}\n"));
    }

    @Test
    void rule3_overlappingSubscriptionsThatComeAndGoGiveOneCopy() {
        PubSub reader = plain(server.address());
        Heard heard = Heard.on(reader.onPattern(namespace + ".*"));
        Heard.on(reader.onPattern(namespace + ".ne[*"));
        Load load = closing(new Load(plain(server.address()), List.of(topic)));
        for (int round = 0; round < 100; round++) {
            Heard narrower = Heard.on(reader.onPattern(namespace + ".n*"));
            Heard wider = Heard.on(reader.onPattern(namespace + "*"));
            Heard.on(reader.on(topic)).close();
            narrower.close();
            wider.close();
        }
        heard.expect(numbers(0, load.finish()));
    }

    @Test
    void rule8_eachBreakIsOneGapAndSubscriptionsComeBack() {
        FaultProxy proxy = closing(FaultProxy.to(server.port()));
        PubSub node = plain(proxy.address());
        List<Heard> subscriptions = List.of(Heard.on(node.on(topic)), Heard.on(node.onPattern(namespace + ".*")));
        List<String> expected = new ArrayList<>();
        for (String text : List.of("first", "second")) {
            proxy.cut();
            expected.add(GAP);
            subscriptions.forEach(heard -> heard.expect(expected));
            server.command("PUBLISH", topic, text);
            expected.add(text);
            subscriptions.forEach(heard -> heard.expect(expected));
        }
    }

    @Test
    void anUnansweredPublishFailsAndIsNeverSentAgain() {
        FaultProxy proxy = closing(FaultProxy.to(server.port()));
        Heard heard = Heard.on(plain(server.address()).on(topic));
        PubSub writer = plain(proxy.address());
        send(writer, topic, "before");

        proxy.swallowReplies();
        CompletableFuture<Void> sent = writer.broadcast(topic, "unanswered");
        heard.await("unanswered");
        proxy.restore();
        assertThat(sent).failsWithin(LIMIT);
        send(writer, topic, "after");
        heard.expect("before", "unanswered", "after");
    }

    @Test
    void rule13_aChannelThatIsNotTextIsSkipped() {
        PubSub node = plain(server.address());
        Heard heard = Heard.on(node.onPattern(namespace + "*"));
        byte[] channel = topic.getBytes(UTF_8);
        channel[channel.length - 1] = (byte) 0xFF;
        server.command("PUBLISH", channel, "skipped");
        server.command("PUBLISH", topic, "after");
        heard.expect("after");
        assertThat(node.stats().skipped()).isEqualTo(1);
    }
}
