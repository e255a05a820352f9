package dev.pubsub.redis;

import static dev.pubsub.redis.Heard.GAP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pubsub.Member;
import dev.pubsub.PubSub;
import dev.pubsub.testkit.RedisSentinel;
import dev.pubsub.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SentinelTest extends Nodes {

    @ParameterizedTest(name = "old master killed: {0}")
    @ValueSource(booleans = {true, false})
    void rule7_subscriptionsFollowAFailoverAndNothingIsMissingWithoutAGap(boolean killed) {
        RedisSentinel group = closing(RedisSentinel.start());
        PubSub reader = node(group.uri());
        PubSub writer = node(group.uri());
        PubSub plain = node(RedisAdapter.plain(group.uri()));
        List<Heard> subscriptions = List.of(
                Heard.on(reader.on("a:1").name("ada")),
                Heard.on(reader.onPattern("a:*")),
                Heard.on(reader.on("a:1").fromNow()));
        Heard plainHeard = Heard.on(plain.onPattern("news.*"));
        Load load = closing(new Load(writer, List.of("a:1")));
        subscriptions.get(0).await("20");

        RedisServer old = killed ? group.killMaster() : group.failOver();
        if (!killed) {
            // Sentinel would demote it, and so drop its clients, only some seconds later.
            await().atMost(Duration.ofSeconds(3))
                    .until(() -> old.command("PUBSUB", "NUMPAT").equals(0L));
        }
        subscriptions.forEach(heard -> heard.await(GAP));
        plainHeard.await(GAP);
        await().until(() -> writer.stats().reconnects() > 0);

        int sent = load.finish();
        subscriptions.forEach(heard -> heard.expectNumbersOrGaps(sent));
        assertThat(subscriptions.get(0).gaps().get(0).reason()).contains("primary changed");
        group.master().command("PUBLISH", "news.1", "from the new master");
        plainHeard.expect(GAP, "from the new master");
        await().untilAsserted(() ->
                assertThat(writer.members("a:1")).map(Member::name).containsExactly("ada"));
    }

    @Test
    void frozenSentinelsNeitherDelayAConnectionNorBreakOne() {
        RedisSentinel group = Servers.sentinel();
        PubSub reader = node(group.uri());
        Heard heard = Heard.on(reader.on("t"));
        List<RedisServer> frozen = group.sentinels().subList(0, 2);
        frozen.forEach(RedisServer::pause);
        try {
            assertThat(node(group.uri()).broadcast("t", "hello")).succeedsWithin(Duration.ofSeconds(4));
            heard.expect("hello");
            assertThat(reader.stats().reconnects()).isZero();
        } finally {
            frozen.forEach(RedisServer::resume);
        }
    }

    @Test
    void anUnknownMasterNameIsRefused() {
        PubSub node = node(Servers.sentinel().uri().replace("?sentinelMasterId=main", "#other"));
        assertThatThrownBy(() -> node.subscribe("t", message -> {})).hasMessageContaining("no master named 'other'");
    }

    @Test
    void sentinelsAndTheMasterHavePasswordsOfTheirOwn() {
        RedisSentinel group = Servers.sentinel();
        RedisServer sentinel = group.sentinels().get(0);
        sentinel.command(
                "ACL", "SETUSER", "asker", "on", ">s3", "+sentinel|get-master-addr-by-name", "+subscribe", "&*");
        group.master().command("ACL", "SETUSER", "app", "on", ">m4", "+@all", "~*", "&*");
        String uri = "redis-sentinel://app:m4@" + sentinel.address() + "?sentinelUsername=asker&sentinelPassword=";

        send(node(uri + "s3#main"), "t", "hello");
        assertThat(group.master().command("CLIENT", "LIST").toString()).contains("user=app");
        awaitProblem(node(uri + "wrong#main"), "wrong user name or password");
    }
}
