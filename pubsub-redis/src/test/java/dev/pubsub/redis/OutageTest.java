package dev.pubsub.redis;

import static dev.pubsub.redis.Heard.GAP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pubsub.Dispatcher;
import dev.pubsub.Member;
import dev.pubsub.Message;
import dev.pubsub.MessageId;
import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.testkit.FaultProxy;
import dev.pubsub.testkit.FaultProxy.Direction;
import dev.pubsub.testkit.RedisServer;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults of the network and of a standalone server. */
class OutageTest extends Nodes {
    private final RedisServer shared = Servers.standalone();

    private FaultProxy proxy(RedisServer server) {
        return closing(FaultProxy.to(server.port()));
    }

    private PubSub node(FaultProxy proxy) {
        return node("redis://" + proxy.address());
    }

    @Test
    void rule7_cutUnderLoadAndAgainDuringTheResubscribe() {
        FaultProxy toReader = proxy(shared);
        FaultProxy toWriter = proxy(shared);
        PubSub reader = node(toReader);
        Heard exact = Heard.on(reader.on("a:1"));
        Heard pattern = Heard.on(reader.onPattern("a:*"));
        Load load = closing(new Load(node(toWriter), List.of("a:1")));
        for (int round = 0; round < 3; round++) {
            exact.await(Integer.toString(exact.texts().size() + 20));
            CompletableFuture<Void> cutAgain = toReader.cutAfter(Direction.TO_SERVER, "SUBSCRIBE");
            toReader.cut();
            toWriter.cut();
            assertThat(cutAgain).succeedsWithin(LIMIT);
        }
        List<String> all = numbers(0, load.finish());
        exact.expect(all);
        pattern.expect(all);
    }

    @Test
    void rule3_aBatchWhoseReplyIsLostIsNotRepeatedLiveOrOnResume() {
        FaultProxy proxy = proxy(shared);
        PubSub reader = node(shared.uri());
        PubSub writer = node(proxy);
        Heard live = Heard.on(reader.on("t"));
        send(writer, "t", "before");

        proxy.swallowReplies();
        CompletableFuture<Void> stored = writer.broadcast("t", "unanswered");
        live.await("unanswered");
        assertThat(stored).isNotDone();
        proxy.restore();
        assertThat(stored).succeedsWithin(LIMIT);
        send(writer, "t", "after");

        live.expect("before", "unanswered", "after");
        Heard.on(reader.on("t").fromStart()).expect("before", "unanswered", "after");
    }

    @Test
    void rule7_aFrozenLinkIsNoticedWithinTenSeconds() {
        FaultProxy proxy = proxy(shared);
        Heard heard = Heard.on(node(proxy).on("t"));
        PubSub writer = node(shared.uri());
        send(writer, "t", "before");
        heard.await("before");
        int connections = proxy.accepted();

        proxy.silence();
        writer.broadcast("t", "unheard");
        await().atMost(Duration.ofSeconds(10)).until(() -> proxy.accepted() > connections);
        heard.expect("before", "unheard");
    }

    @Test
    void rule6_withRedisStoppedTheOutboxFillsThenRefusesAndWhatWasAcceptedArrives() {
        RedisServer server = closing(RedisServer.start());
        PubSub writer = node(
                PubSub.builder().timeout(Duration.ofSeconds(1)),
                adapter(server.uri()).build());
        AtomicInteger next = new AtomicInteger();
        List<Integer> arrived = new CopyOnWriteArrayList<>();
        node(server.uri())
                .subscribe("t", message -> arrived.add(message.buffer().getInt()));

        server.stop();
        assertThatThrownBy(() -> {
                    for (; next.get() < 1000; next.incrementAndGet()) {
                        writer.broadcast(
                                "t",
                                ByteBuffer.allocate(256 << 10)
                                        .putInt(next.get())
                                        .array());
                    }
                })
                .isInstanceOf(PubSubException.class)
                .hasMessageContainingAll("outbox", server.address());
        assertThat(next).hasValueBetween(100, 130);

        server.restart();
        await().untilAsserted(() -> assertThat(arrived).map(Object::toString).isEqualTo(numbers(0, next.get())));
    }

    @ParameterizedTest
    @ValueSource(strings = {"restart empty", "FLUSHALL", "delete the stream", "delete the state"})
    void rule8_aWipeIsAGapAndAnOldIdNeverResumesIntoTheNewHistory(String wipe) {
        RedisServer server = closing(RedisServer.start());
        FaultProxy proxy = proxy(server);
        PubSub reader = node(proxy);
        PubSub writer = node(server.uri());
        Heard live = Heard.on(reader.on("t"));
        Heard logFed = Heard.on(reader.on("t").fromNow());
        send(writer, "t", "old");
        live.await("old");
        MessageId saved = logFed.idOf("old");

        proxy.refuse();
        send(writer, "t", "wiped");
        switch (wipe) {
            case "restart empty" -> server.restartEmpty();
            case "FLUSHALL" -> server.command("FLUSHALL");
            case "delete the stream" -> server.command("DEL", key("log"));
            default -> server.command("DEL", key("state"));
        }
        List.of("0", "1", "2").forEach(text -> send(writer, "t", text));
        proxy.restore();

        live.expect("old", GAP, "0", "1", "2");
        logFed.expect("old", GAP, "0", "1", "2");
        Heard.on(writer.on("t").after(saved)).expect(GAP, "0", "1", "2");
        assertThat(live.gaps().get(0).reason()).contains("wiped");
    }

    @Test
    void rule8_aRestartThatLosesTheNewestEntriesIsAGapAndReusesNoId() {
        RedisServer server = closing(RedisServer.start());
        PubSub node = node(server.uri());
        Heard heard = Heard.on(node.on("t").fromNow());
        send(node, "t", "saved");
        server.command("SAVE");
        send(node, "t", "lost");
        MessageId lost = heard.idOf("lost");

        server.kill();
        server.restart();
        List.of("0", "1").forEach(text -> send(node, "t", text));

        heard.expect("saved", "lost", GAP, "0", "1");
        Heard.on(node.on("t").after(lost)).expect(GAP, "0", "1");
        Heard.on(node.on("t").fromStart()).expect("saved", GAP, "0", "1");
    }

    @Test
    void rule8_aPrimaryThatWasAReplicaInBetweenIsAGapThoughItNeverRestarted() {
        RedisServer server = closing(RedisServer.start("repl-diskless-sync-delay 0"));
        RedisServer other = closing(RedisServer.start("repl-diskless-sync-delay 0"));
        PubSub first = node(server.uri());
        Heard heard = Heard.on(first.on("t").fromNow());
        send(first, "t", "kept");
        follow(other, server);
        other.command("REPLICAOF", "NO", "ONE");
        send(first, "t", "lost");
        MessageId lost = heard.idOf("lost");
        first.close();

        follow(server, other);
        server.command("REPLICAOF", "NO", "ONE");
        PubSub second = node(server.uri());
        List.of("0", "1").forEach(text -> send(second, "t", text));
        Heard.on(second.on("t").after(lost)).expect(GAP, "0", "1");
    }

    @Test
    void rule8_aNewEpochOnASocketThatSurvivesIsAGapBeforeItsFirstMessage() {
        Heard heard = Heard.on(node(shared.uri()).on("t"));
        List<String> expected = new ArrayList<>();
        // The reader's own mark could come first by chance, but not every time.
        for (String text : numbers(0, 3)) {
            shared.command("HSET", key("state"), "run", "another server");
            send(node(shared.uri()), "t", text);
            expected.addAll(List.of(GAP, text));
            heard.expect(expected);
        }
    }

    @Test
    void rule8_whatAnOldPrimaryConfirmedAfterTheReadersHadLeftItIsAGapOfItsOwn() {
        RedisServer server = closing(RedisServer.start());
        FaultProxy toWriter = proxy(server);
        PubSub writer = node(toWriter);
        send(writer, "t", "replicated");
        server.command("COPY", key("log"), "replica:log");
        server.command("COPY", key("state"), "replica:state");
        send(writer, "t", "only on the old primary");
        toWriter.refuse();
        await().until(() -> !writer.stats().connected());

        // The server now plays the promoted replica, which the reader reaches before the writer does.
        server.command("HSET", "replica:state", "run", "the old primary");
        server.command("RENAME", "replica:log", key("log"));
        server.command("RENAME", "replica:state", key("state"));
        Heard heard = Heard.on(node(server.uri()).on("t"));
        toWriter.restore();
        send(writer, "t", "after");
        heard.expect(GAP, "after");

        toWriter.cut();
        await().until(() -> writer.stats().reconnects() == 2);
        send(writer, "t", "no second gap");
        heard.expect(GAP, "after", "no second gap");
    }

    private static void follow(RedisServer replica, RedisServer primary) {
        replica.command("REPLICAOF", "127.0.0.1", primary.port());
        await().until(() -> replica.info("master_link_status").equals("up"));
    }

    @Test
    void rule7_aSubscriberDroppedAtTheOutputBufferLimitCatchesUp() {
        RedisServer server = closing(RedisServer.start("client-output-buffer-limit pubsub 4mb 0 0"));
        FaultProxy proxy = proxy(server);
        List<Integer> arrived = new CopyOnWriteArrayList<>();
        PubSub reader = node(proxy);
        reader.subscribe("t", message -> arrived.add(message.buffer().getInt()));
        PubSub writer = node(server.uri());

        proxy.freeze();
        // Each in a push of its own, as Valkey 9.1 drops nobody for a few large ones.
        for (int i = 0; i < 3_200; i++) {
            writer.broadcast("t", ByteBuffer.allocate(8 << 10).putInt(i).array())
                    .join();
        }
        assertThat(server.info("client_output_buffer_limit_disconnections")).isEqualTo("1");
        proxy.restore();

        await().untilAsserted(() -> assertThat(arrived).map(Object::toString).isEqualTo(numbers(0, 3_200)));
        assertThat(reader.stats().gaps()).isZero();
    }

    @Test
    void rule7_aCutBetweenTwoSlicesOfOneBatchCompletesBothTopics() {
        FaultProxy toReader = proxy(shared);
        FaultProxy toWriter = proxy(shared);
        PubSub reader = node(toReader);
        PubSub writer = node(toWriter);
        Heard first = Heard.on(reader.on("first"));
        Heard second = Heard.on(reader.on("second"));
        send(writer, "other", "connected");

        // While one batch is held up, both messages gather for the next.
        toWriter.swallowReplies();
        long entries = (Long) shared.command("XLEN", key("log"));
        writer.broadcast("other", "in flight");
        await().until(() -> shared.command("XLEN", key("log")).equals(entries + 1));
        writer.broadcast("first", "payload 1");
        writer.broadcast("second", "payload 2");
        CompletableFuture<Void> cut = toReader.cutBefore(Direction.TO_CLIENT, "payload 2");
        toWriter.restore();
        writer.flush();
        assertThat(cut).succeedsWithin(LIMIT);
        assertThat(shared.command("XLEN", key("log"))).isEqualTo(entries + 2);

        send(writer, "first", "end");
        send(writer, "second", "end");
        first.expect("payload 1", "end");
        second.expect("payload 2", "end");
    }

    @Test
    void rule6_atMaxmemoryABatchIsKeptAndTheCauseIsNamed() {
        RedisServer server = closing(RedisServer.start());
        Heard heard = Heard.on(node(server.uri()).on("t"));
        PubSub writer = node(server.uri());
        send(writer, "t", "before");

        server.command("CONFIG", "SET", "maxmemory", "1");
        CompletableFuture<Void> stored = writer.broadcast("t", "kept");
        awaitProblem(writer, "maxmemory");
        assertThat(stored).isNotDone();

        server.command("CONFIG", "SET", "maxmemory", "0");
        assertThat(stored).succeedsWithin(LIMIT);
        heard.expect("before", "kept");
    }

    @Test
    void flushedScriptsAreSentAgainWithoutABreak() {
        RedisServer server = closing(RedisServer.start());
        PubSub node = node(server.uri());
        Heard heard = Heard.on(node.on("t").fromNow());
        send(node, "t", "before");
        server.command("SCRIPT", "FLUSH");
        send(node, "t", "after");
        heard.expect("before", "after");
        assertThat(node.stats().reconnects()).isZero();
    }

    @Test
    void rule15_afterAStopLongerThanTheLeaseTheDeadArePartedAndTheLivingPresent() {
        RedisServer server = closing(RedisServer.start());
        FaultProxy toDying = proxy(server);
        Duration lease = Duration.ofSeconds(2);
        List<PubSub> nodes = new ArrayList<>();
        for (String uri : List.of(server.uri(), server.uri(), "redis://" + toDying.address())) {
            PubSub node = node(PubSub.builder().lease(lease), adapter(uri).build());
            node.on("room").name("member " + nodes.size()).subscribe(message -> {});
            nodes.add(node);
        }
        List<String> view = new CopyOnWriteArrayList<>();
        nodes.get(0).on("room").withPresence().subscribe(new Dispatcher() {
            @Override
            public void dispatch(Message message) {}

            @Override
            public void onJoin(Member member) {
                view.add(member.name());
            }

            @Override
            public void onPart(Member member) {
                view.remove(member.name());
            }
        });
        await().until(() -> view.size() == 3);

        server.stop();
        toDying.refuse();
        await().during(lease.plusSeconds(1)).until(() -> !server.isRunning());
        server.restart();

        await().ignoreExceptions().untilAsserted(() -> {
            assertThat(view).containsExactlyInAnyOrder("member 0", "member 1");
            assertThat(nodes.get(1).members("room")).map(Member::name).containsExactly("member 0", "member 1");
            assertThat(nodes.get(1).clients()).hasSize(2);
        });
        toDying.restore();
    }
}
