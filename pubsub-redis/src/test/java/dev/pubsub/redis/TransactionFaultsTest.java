package dev.pubsub.redis;

import static dev.pubsub.testkit.FaultProxy.Direction.TO_SERVER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.pubsub.PubSubException;
import dev.pubsub.testkit.FaultProxy;
import dev.pubsub.testkit.RedisCluster;
import dev.pubsub.testkit.RedisSentinel;
import dev.pubsub.testkit.RedisServer;
import io.lettuce.core.RedisClient;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionFaultsTest extends TransactionFixture {
    private final FaultProxy proxy = closing(FaultProxy.to(server().port()));
    private final AtomicInteger attempts = new AtomicInteger();

    /** The user's client has Lettuce's defaults, with which it reconnects and would commit over the conflict. */
    @ParameterizedTest(name = "user's own client: {0}")
    @ValueSource(booleans = {false, true})
    void aCutAfterWatchNeverCommitsOverAConflict(boolean ownClient) {
        String uri = "redis://" + proxy.address();
        RedisAdapter.Builder adapter =
                ownClient ? RedisAdapter.builder(closing(RedisClient.create(uri))) : RedisAdapter.builder(uri);
        Node node = node(adapter.namespace(namespace).build(), PATIENCE);
        List<String> heard = node(server().uri()).listen("count");

        assertThatThrownBy(() -> node.transactions().watch(key).run(tx -> {
                    incrementAloud(tx);
                    proxy.cut();
                    server().command("SET", key, "10");
                    // The node's own link comes back in this time, and so would a connection that reconnects.
                    return node.pubsub().broadcast("other", "").join();
                }))
                .isExactlyInstanceOf(PubSubException.class)
                .hasMessageContaining("was not committed");

        assertThat(server().command("GET", key)).isEqualTo("10");
        assertHeardOnly(node, heard, List.of());
    }

    @Test
    void aCutWhileReadingStartsTheNextAttempt() {
        long count = proxied().transactions().watch(key).attempts(2).run(tx -> {
            if (attempts.incrementAndGet() == 1) {
                proxy.cut();
                server().command("SET", key, "10");
            }
            return increment(tx);
        });
        assertThat(count).isEqualTo(11);
        assertThat(attempts).hasValue(2);
    }

    @ParameterizedTest(name = "before {0}")
    @ValueSource(strings = {"first-value", "second-value", "EXEC\r\n"})
    void aCutInsideMultiRunsNoCommand(String text) {
        Node node = proxied();
        List<String> heard = node(server().uri()).listen("count");

        assertThatThrownBy(() -> node.transactions().watch(key).attempts(5).run(tx -> {
                    attempts.incrementAndGet();
                    tx.queue(redis -> redis.rpush(key, "first-value"));
                    tx.queue(redis -> redis.rpush(key, "second-value"));
                    tx.broadcast("count", "pushed");
                    return proxy.cutBefore(TO_SERVER, text);
                }))
                .isInstanceOf(OutcomeUnknownException.class);

        assertThat(attempts).hasValue(1);
        assertHeardOnly(node, heard, List.of());
        assertThat(server().command("EXISTS", key)).isEqualTo(0L);
    }

    @Test
    void aCutAfterExecIsUnknownAndNotRetriedAndTheCommitIsStillAnnounced() {
        Node node = proxied();
        List<String> here = node.listen("count");
        List<String> there = node(server().uri()).listen("count");

        assertThatThrownBy(() -> node.transactions().watch(key).attempts(5).run(tx -> {
                    proxy.cutAfter(TO_SERVER, "EXEC\r\n");
                    return incrementAloud(tx);
                }))
                .isInstanceOf(OutcomeUnknownException.class)
                .hasMessageContaining("may or may not");

        await().atMost(PATIENCE).until(() -> !here.isEmpty());
        assertThat(server().command("GET", key)).isEqualTo("1");
        assertHeardOnly(node, here, List.of("1"));
        assertHeardOnly(node, there, List.of("1"));
    }

    @Test
    void aCommitThatIsNeverAnsweredIsUnknownAfterTheTimeout() {
        Node node = proxied(Duration.ofSeconds(5));
        assertThatThrownBy(() -> node.transactions().attempts(5).run(tx -> {
                    long count = increment(tx);
                    proxy.swallowReplies();
                    return count;
                }))
                .isInstanceOf(OutcomeUnknownException.class)
                .hasMessageContaining("no answer");
        assertThat(node.transactions().run(this::increment)).isEqualTo(2);
        proxy.restore();
    }

    @Test
    void anIdleConnectionThatDiedCostsNoAttempt() {
        RedisTransactions transactions = proxied().transactions();
        transactions.watch(key).run(this::increment);
        proxy.cut();
        transactions.watch(key).run(this::increment);
        proxy.silence();
        CompletableFuture<Long> count = transactions.run(tx -> tx.queue(redis -> redis.incr(key)));
        assertThat(count).isCompletedWithValue(3L);
        proxy.restore();
    }

    @Test
    void anUnreachableServerFailsAfterTheTimeoutWithoutRunningTheBody() {
        proxy.refuse();
        RedisTransactions transactions = proxied(Duration.ofMillis(500)).transactions();
        assertThatThrownBy(() -> transactions.watch(key).run(tx -> attempts.incrementAndGet()))
                .isExactlyInstanceOf(PubSubException.class)
                .hasMessageContainingAll("was not committed", proxy.address());
        assertThat(attempts).hasValue(0);
    }

    @Test
    void anInterruptBeforeTheCommitCommitsNothing() {
        RedisTransactions transactions = proxied().transactions().attempts(3);
        assertThatThrownBy(() -> transactions.run(tx -> {
                    increment(tx);
                    Thread.currentThread().interrupt();
                    return null;
                }))
                .isExactlyInstanceOf(PubSubException.class)
                .hasMessageContaining("interrupted");
        assertThat(Thread.interrupted()).isTrue();
        assertThat(server().command("GET", key)).isNull();
    }

    @Test
    void stateNeverChangesWithoutItsNotification() {
        RedisServer own = closing(RedisServer.start());
        Node node = node(own.uri());
        List<String> heard = node.listen("count");
        node.transactions().run(this::incrementAloud);

        node.transactions().run(tx -> {
            own.command("SCRIPT", "FLUSH");
            return incrementAloud(tx);
        });

        // A full server still takes a DEL, but not the append.
        own.command("CONFIG", "SET", "maxmemory", "1");
        assertThatThrownBy(() -> node.transactions().run(tx -> {
                    tx.broadcast("count", "deleted");
                    return tx.queue(redis -> redis.del(key));
                }))
                .isExactlyInstanceOf(PubSubException.class)
                .hasMessageContaining("OOM");
        own.command("CONFIG", "SET", "maxmemory", "0");

        assertThat(own.command("GET", key)).isEqualTo("2");
        assertHeardOnly(node, heard, List.of("1", "2"));
    }

    /** Well within the node's timeout, since no retry can help. */
    @Timeout(20)
    @ParameterizedTest
    @ValueSource(strings = {"-multi", "-exec", "-watch", "-set", "-eval", "-publish", "-xadd", "resetchannels", "off"})
    void aMissingPermissionCommitsNothing(String rule) {
        server().command("ACL", "SETUSER", namespace, "on", ">s3cret", "~*", "&*", "+@all", rule);
        Node node = node("redis://" + namespace + ":s3cret@" + server().address());

        assertThatThrownBy(() -> node.transactions().watch(key).attempts(3).run(this::incrementAloud))
                .isExactlyInstanceOf(PubSubException.class)
                .hasMessageFindingMatch("lacks an ACL permission|NOPERM|WRONGPASS")
                .hasMessageNotContaining("s3cret");
        assertThat(server().command("GET", key)).isNull();
    }

    @ParameterizedTest(name = "on a connection that has broadcast before: {0}")
    @ValueSource(booleans = {false, true})
    void oneForbiddenTopicCommitsNothing(boolean used) {
        String allowed = "&" + namespace + ":{bus}:0:count";
        server().command("ACL", "SETUSER", namespace, "on", ">s3cret", "~*", "resetchannels", allowed, "+@all");
        RedisTransactions transactions =
                node("redis://" + namespace + ":s3cret@" + server().address()).transactions();
        if (used) {
            transactions.run(this::incrementAloud);
        }

        assertThatThrownBy(() -> transactions.run(tx -> {
                    long count = incrementAloud(tx);
                    tx.broadcast("forbidden", "news");
                    return count;
                }))
                .isExactlyInstanceOf(PubSubException.class)
                .hasMessageContainingAll("lacks an ACL permission", "forbidden");
        assertThat(server().command("GET", key)).isEqualTo(used ? "1" : null);
    }

    @Test
    void aSentinelFailoverMovesTheTransactionToTheNewMaster() {
        RedisSentinel sentinel = closing(RedisSentinel.start());
        Node node = node(sentinel.uri());
        RedisTransactions counter = node.transactions().watch(key).attempts(2);
        counter.run(this::incrementAloud);
        await().atMost(PATIENCE).until(() -> "1".equals(sentinel.replica().command("GET", key)));

        counter.run(tx -> {
            long count = incrementAloud(tx);
            if (attempts.incrementAndGet() == 1) {
                sentinel.failOver();
                String master = sentinel.master().address();
                await().atMost(PATIENCE)
                        .until(() -> Deployment.address(node.adapter()
                                        .connections()
                                        .lastKnownPrimary(0)
                                        .join())
                                .equals(master));
            }
            return count;
        });

        assertThat(attempts).hasValue(2);
        assertThat(sentinel.master().command("GET", key)).isEqualTo("2");
    }

    @Test
    void onClusterKeysShareASlotWhichMayMove() {
        RedisCluster cluster = Servers.cluster();
        int slot = cluster.slotOf(key);
        RedisTransactions transactions = node(cluster.uri()).transactions();
        RedisTransactions counter = transactions.watch(key, "{" + key + "}:other");
        counter.run(this::increment);

        cluster.moveSlot(slot);
        counter.run(this::increment);
        cluster.moveSlot(slot);
        transactions.run(tx -> tx.queue(redis -> redis.incr(key)));
        counter.attempts(2).run(tx -> {
            long count = increment(tx);
            return attempts.incrementAndGet() == 1 ? cluster.moveSlot(slot) : count;
        });

        assertThat(attempts).hasValue(2);
        assertThatThrownBy(() -> transactions.watch("a", "b").run(tx -> null)).hasMessageContaining("share a slot");
        assertThatThrownBy(() -> transactions.watch("a").run(tx -> tx.queue(redis -> redis.incr("b"))))
                .hasMessageContaining("share a slot");
        assertThatThrownBy(() -> transactions.run(this::increment)).hasMessageContaining("needs a watched key");
        assertThatThrownBy(() -> counter.run(this::incrementAloud)).hasMessageContaining("cannot broadcast");
        assertThat(cluster.ownerOf(slot).command("GET", key)).isEqualTo("4");
    }

    private Node proxied() {
        return proxied(PATIENCE);
    }

    private Node proxied(Duration timeout) {
        return node(
                RedisAdapter.builder("redis://" + proxy.address())
                        .namespace(namespace)
                        .build(),
                timeout);
    }
}
