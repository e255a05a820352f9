package dev.pubsub.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.pubsub.Message;
import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import io.lettuce.core.api.sync.RedisCommands;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TransactionsTest extends TransactionFixture {

    @Test
    void theManualsExample() {
        RedisAdapter redisAdapter =
                RedisAdapter.builder(server().uri()).namespace(namespace).build();
        Node node = node(redisAdapter, PATIENCE);
        PubSub pubsub = node.pubsub();
        List<String> heard = node.listen("config:changed");
        server().command("HSET", "site:config", "version", "7", "stale", "yes");

        RedisTransactions config = RedisTransactions.of(pubsub, redisAdapter).watch("site:config");
        long next = config.attempts(5).run(tx -> {
            long version = Long.parseLong(tx.read().hget("site:config", "version")) + 1;
            tx.queue(redis -> redis.unlink("site:config"));
            tx.queue(redis -> redis.hset("site:config", "version", Long.toString(version)));
            tx.broadcast("config:changed", "version " + version);
            return version;
        });

        assertThat(next).isEqualTo(8);
        assertThat(server().command("HGETALL", "site:config")).isEqualTo(List.of("version", "8"));
        await().atMost(PATIENCE).untilAsserted(() -> assertThat(heard).containsExactly("version 8"));
    }

    @Test
    void eightThreadsOnTwoNodesLoseNoUpdateAndAnnounceEachCommitOnceInOrder() {
        List<Node> nodes = List.of(node(server().uri()), node(server().uri()));
        List<List<String>> heard =
                nodes.stream().map(node -> node.listen("count")).toList();
        AtomicInteger attempts = new AtomicInteger();

        inParallel(8, thread -> {
            RedisTransactions counter =
                    nodes.get(thread % 2).transactions().watch(key).attempts(10_000);
            for (int i = 0; i < 50; i++) {
                counter.run(tx -> {
                    attempts.incrementAndGet();
                    return incrementAloud(tx);
                });
            }
        });

        assertThat(attempts).as("attempts, conflicts included").hasValueGreaterThan(400);
        assertThat(server().command("GET", key)).isEqualTo("400");
        List<String> counts =
                IntStream.rangeClosed(1, 400).mapToObj(Integer::toString).toList();
        // Or the node's own closing message, which it gets at once, could overtake the other node's last commit.
        await().atMost(PATIENCE).untilAsserted(() -> assertThat(heard.get(0)).isEqualTo(counts));
        assertHeardOnly(nodes.get(0), heard.get(1), counts);
        await().atMost(PATIENCE).untilAsserted(() -> assertThat(heard.get(0)).isEqualTo(heard.get(1)));
    }

    @Test
    void aReplacedHashNeverShowsAnotherWritersFields() {
        RedisTransactions transactions = node(server().uri()).transactions();
        inParallel(4, writer -> {
            for (int i = 0; i < 100; i++) {
                transactions.run(tx -> {
                    tx.queue(redis -> redis.unlink(key));
                    tx.queue(redis -> redis.hset(key, "first" + writer, "x"));
                    return tx.queue(redis -> redis.hset(key, "second" + writer, "x"));
                });
                List<String> fields = transactions.run(tx -> tx.read().hkeys(key));
                assertThat(String.join(" ", fields)).matches("first(\\d) second\\1");
            }
        });
    }

    @Test
    void aConflictOnEveryAttemptCommitsAndAnnouncesNothing() {
        Node node = node(server().uri());
        List<String> heard = node.listen("count");
        List<CompletableFuture<String>> replies = new ArrayList<>();

        assertThatThrownBy(() -> node.transactions().watch(key).attempts(3).run(tx -> {
                    server().command("SET", key, "theirs");
                    tx.broadcast("count", "ours");
                    return replies.add(tx.queue(redis -> redis.set(key, "ours")));
                }))
                .isInstanceOf(WatchConflictException.class)
                .hasMessageContainingAll(key, server().address());

        assertThat(replies)
                .hasSize(3)
                .allSatisfy(reply -> assertThatThrownBy(reply::join).hasCauseInstanceOf(WatchConflictException.class));
        assertThat(server().command("GET", key)).isEqualTo("theirs");
        assertHeardOnly(node, heard, List.of());
    }

    @Test
    void aBodyThatOnlyReadsStillNoticesAConflictOnAKeyThatItWatchedItself() {
        RedisTransactions transactions = node(server().uri()).transactions();
        assertThatThrownBy(() -> transactions.run(tx -> {
                    tx.read().watch(key);
                    return server().command("SET", key, "theirs");
                }))
                .isInstanceOf(WatchConflictException.class);
    }

    @Test
    void eachCommandGetsItsOwnReplyOnTheCallersThread() {
        List<Thread> callbacks = new ArrayList<>();
        List<CompletableFuture<?>> replies = node(server().uri()).transactions().run(tx -> {
            List<CompletableFuture<?>> all = List.of(
                    tx.queue(redis -> redis.get(key)),
                    tx.queue(redis -> redis.hgetall(key)),
                    tx.queue(redis -> redis.hset(key, Map.of("é", "QUEUED", "b", "2"))),
                    tx.queue(redis -> redis.hgetall(key)),
                    tx.queue(redis -> redis.hget(key, "é")),
                    tx.queue(redis -> redis.hexists(key, "b")),
                    tx.queue(redis -> redis.zincrby(key + "z", 1.5, "m")),
                    tx.queue(redis -> redis.zrange(key + "z", 0, -1)));
            all.forEach(reply -> reply.thenRun(() -> callbacks.add(Thread.currentThread())));
            return all;
        });

        assertThat(replies.stream().<Object>map(reply -> reply.getNow(null)))
                .containsExactly(
                        null, Map.of(), 2L, Map.of("é", "QUEUED", "b", "2"), "QUEUED", true, 1.5, List.of("m"));
        assertThat(callbacks).hasSize(8).containsOnly(Thread.currentThread());
    }

    @Test
    void aCommandThatFailsInsideExecIsReportedAndTheRestIsAnnounced() {
        Node node = node(server().uri());
        List<String> heard = node.listen("count");
        List<CompletableFuture<?>> replies = new ArrayList<>();

        assertThatThrownBy(() -> node.transactions().attempts(3).run(tx -> {
                    replies.add(tx.queue(redis -> redis.append(key, "text")));
                    replies.add(tx.queue(redis -> redis.lpush(key, "x")));
                    tx.broadcast("count", "changed");
                    return replies.add(tx.queue(redis -> redis.append(key, "!")));
                }))
                .isInstanceOf(PartialCommitException.class)
                .hasMessageContainingAll("command 2 (LPUSH)", "WRONGTYPE");

        assertThat(replies).map(CompletableFuture::isCompletedExceptionally).containsExactly(false, true, false);
        assertThat(server().command("GET", key)).isEqualTo("text!");
        assertHeardOnly(node, heard, List.of("changed"));
    }

    @Test
    void aBodyThatThrowsLeavesItsConnectionCleanInThePool() {
        RedisTransactions transactions = node(server().uri()).transactions();
        RuntimeException thrown = new IllegalStateException("no");
        List<Long> connections = new ArrayList<>();

        assertThatThrownBy(() -> transactions.watch(key).attempts(3).run(tx -> {
                    connections.add(tx.read().clientId());
                    tx.queue(redis -> redis.set(key, "ours"));
                    throw thrown;
                }))
                .isSameAs(thrown);
        assertThat(server().command("INCR", key)).isEqualTo(1L);
        transactions.watch("another").run(tx -> connections.add(tx.read().clientId()));

        assertThat(connections).hasSize(2).containsOnly(connections.get(0));
        assertThat(server().command("GET", key)).isEqualTo("1");
    }

    @Test
    void broadcastsKeepTheirPlaceAmongTheThreadsOtherBroadcastsAndAreInTheLog() {
        Node node = node(server().uri());
        List<String> here = node.listen("count");
        List<String> there = node(server().uri()).listen("count");
        List<String> sent = IntStream.range(0, 90).mapToObj(Integer::toString).toList();

        for (int i = 0; i < sent.size(); i += 3) {
            node.pubsub().broadcast("count", sent.get(i));
            List<String> pair = sent.subList(i + 1, i + 3);
            node.transactions().run(tx -> {
                pair.forEach(text -> tx.broadcast("count", text));
                return null;
            });
        }

        assertHeardOnly(node, here, sent);
        assertHeardOnly(node, there, sent);
        List<Message> replayed = new CopyOnWriteArrayList<>();
        node(server().uri()).pubsub().on("count").fromStart().subscribe(replayed::add);
        await().atMost(PATIENCE).until(() -> replayed.size() > sent.size());
        assertThat(List.copyOf(replayed).subList(0, sent.size()))
                .allSatisfy(message ->
                        assertThat(message.sender()).contains(node.pubsub().nodeId()))
                .map(Message::text)
                .isEqualTo(sent);
    }

    @Test
    void plainChannelsGetTheBytesAsTheyWereQueued() {
        Node node = node(RedisAdapter.plain(server().uri()), PATIENCE);
        List<String> heard = node.listen(key);
        node.transactions().run(tx -> {
            byte[] payload = {'h', 'i'};
            tx.broadcast(key, payload);
            payload[0] = 'x';
            return null;
        });
        await().atMost(PATIENCE).untilAsserted(() -> assertThat(heard).containsExactly("hi"));
    }

    @Test
    void misuseIsRefusedAndCommitsNothing() {
        RedisAdapter adapter = RedisAdapter.builder(server().uri())
                .namespace(namespace)
                .logSize(1 << 20)
                .build();
        PubSub pubsub = closing(PubSub.builder().route("count", adapter).build());
        RedisTransactions transactions = RedisTransactions.of(pubsub, adapter);
        Map<String, Consumer<Transaction>> misuses = Map.of(
                "not routed", tx -> tx.broadcast("elsewhere", "x"),
                "Use read()", tx -> tx.queue(redis -> redis.get(key)).join(),
                "MULTI cannot", tx -> tx.read().multi(),
                "UNWATCH cannot", tx -> tx.read().unwatch(),
                "SELECT cannot", tx -> tx.queue(redis -> redis.select(1)),
                "EXEC cannot", tx -> tx.queue(redis -> redis.exec()),
                "bytes in all", tx -> IntStream.range(0, 3).forEach(i -> tx.broadcast("count", new byte[100_000])));

        misuses.forEach((cause, misuse) -> assertThatThrownBy(() -> transactions.run(tx -> {
                    increment(tx);
                    misuse.accept(tx);
                    return null;
                }))
                .isExactlyInstanceOf(PubSubException.class)
                .hasMessageContaining(cause));

        assertThat(server().command("GET", key)).isNull();
        RedisCommands<String, String> escaped = transactions.run(Transaction::read);
        assertThatThrownBy(() -> escaped.get(key)).hasMessageContaining("after its body has returned");
        assertThatThrownBy(() -> transactions.attempts(0)).hasMessageContaining("at least 1");
        assertThatThrownBy(() -> RedisTransactions.of(closing(PubSub.create()), adapter))
                .hasMessageContaining("no route");
    }

    @Test
    void thePoolIsBoundedAndClosesWithTheNode() {
        RedisAdapter adapter =
                RedisAdapter.create(server().uri() + "?namespace=" + namespace + "&clientName=" + namespace);
        Node node = node(adapter, Duration.ofSeconds(5));
        CountDownLatch inside = new CountDownLatch(TransactionPool.SIZE);
        CompletableFuture<Void> leave = new CompletableFuture<>();
        CompletableFuture<Void> holders = CompletableFuture.runAsync(() -> inParallel(
                TransactionPool.SIZE,
                thread -> node.transactions().watch(key).run(tx -> {
                    inside.countDown();
                    return leave.join();
                })));
        try {
            await().atMost(PATIENCE).until(() -> inside.getCount() == 0);
            assertThatThrownBy(() -> node.transactions().run(this::increment))
                    .hasMessageContaining("held every connection");
        } finally {
            leave.complete(null);
        }
        holders.join();
        assertThat(node.transactions().run(this::increment)).isEqualTo(1);

        node.pubsub().close();
        await().atMost(PATIENCE)
                .until(() -> !String.valueOf(server().command("CLIENT", "LIST")).contains(namespace));
        assertThatThrownBy(() -> node.transactions().run(this::increment)).hasMessageContaining("closed");
    }

    private static void inParallel(int threads, IntConsumer work) {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            CompletableFuture.allOf(IntStream.range(0, threads)
                            .mapToObj(thread -> CompletableFuture.runAsync(() -> work.accept(thread), pool))
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
        } finally {
            pool.shutdownNow();
        }
    }
}
