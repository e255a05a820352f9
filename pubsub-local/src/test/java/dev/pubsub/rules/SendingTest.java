package dev.pubsub.rules;

import static dev.pubsub.rules.Recorder.GAP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.PubSub;
import dev.pubsub.local.LocalNetwork;
import dev.pubsub.spi.Adapter.Capability;
import dev.pubsub.spi.RefusedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SendingTest extends Rig {
    private static final int MIB = 1 << 20;

    @Test
    void rule6_anIdleNodeSendsAtOnceAndWhatArrivesMeanwhileIsTheNextBatch() {
        PubSub node = node();
        inOneBatch(node, () -> numbers(0, 100).forEach(text -> node.broadcast("t" + text.length(), text)));
        assertThat(spy(node).batches).containsExactly("1:[1]", "2:[1]", "3:[10, 90]");
    }

    @Test
    void whatComesWhileTheSendingThreadWakesSharesTheBatch() {
        PubSub node = node();
        awaitConnected(node);
        List<Runnable> asked = new CopyOnWriteArrayList<>();
        spy(node).sendingThread = asked::add;
        node.broadcast("a", "1");
        CompletableFuture<Void> last = node.broadcast("b", "2");
        asked.forEach(Runnable::run);
        done(last);
        assertThat(asked).hasSize(1);
        assertThat(spy(node).batches).containsExactly("1:[1, 1]");
    }

    @Test
    void rule6_aSendingThreadThatCannotStartEndsTheLinkAndLosesNothing() {
        PubSub node = node();
        Recorder remote = subscribe(node(), "t");
        awaitConnected(node);
        spy(node).sendingThread = task -> {
            spy(node).sendingThread = Runnable::run;
            throw new Error("no more threads");
        };
        send(node, "t", "0", "1");
        remote.expect(numbers(0, 2));
        assertThat(spy(node).calls("connect")).isEqualTo(2);
    }

    @Test
    void rule6_theFutureWaitsForTheBackend() {
        PubSub node = node();
        awaitConnected(node);
        network.freeze(node);
        CompletableFuture<Void> stored = node.broadcast("t", "x");
        stays().until(() -> !stored.isDone());
        network.heal(node);
        done(stored);
    }

    @Test
    void rule6_cancellingOrCompletingOneFutureAffectsNoOtherMessage() {
        PubSub node = node();
        Recorder remote = subscribe(node(), "t");
        cut(node);
        List<CompletableFuture<Void>> futures =
                numbers(0, 4).stream().map(text -> node.broadcast("t", text)).toList();
        futures.get(1).cancel(false);
        futures.get(2).complete(null);
        assertThat(futures.get(3)).isNotDone();
        network.heal(node);
        done(futures.get(0));
        done(futures.get(3));
        remote.expect(numbers(0, 4));
    }

    @Test
    void rule4_aFailedBatchIsResentUnchangedBeforeAnyLaterOne() {
        PubSub node = node();
        Recorder remote = subscribe(node(), "t");
        CompletableFuture<Void> answer = new CompletableFuture<>();
        spy(node).bendOnce("broadcast", call -> answer);
        node.broadcast("t", "0");
        await().until(() -> spy(node).calls("broadcast") == 1);
        broadcastAll(node, "t", numbers(1, 4));
        answer.completeExceptionally(new IOException("not stored"));
        remote.expect(numbers(0, 4));
        assertThat(spy(node).batches).containsExactly("1:[1]", "1:[1]", "2:[3]");
    }

    @Test
    void rule3_aLostReplyMakesNoCopyLiveOrOnAResume() {
        PubSub sender = node();
        PubSub node = node();
        Recorder live = recorder();
        node.on("t").fromNow().subscribe(live);
        network.loseNextReply(sender);
        send(sender, "t", "retried", "next");
        live.expect("retried", "next");
        assertThat(spy(sender).batches).containsExactly("1:[1]", "1:[1]", "2:[1]");
        Recorder resumed = recorder();
        node.on("t").after(live.idOf(0)).subscribe(resumed);
        resumed.expect("next");
    }

    @Test
    void rule3_aRetryThatTheLogNoLongerRemembersReachesALiveSubscriberOnce() {
        useLogOf(8192);
        PubSub sender = node();
        Recorder live = subscribe(node(), "t");
        awaitConnected(sender);
        spy(sender).bend("connect", Spy.failing(new IOException("down")));
        network.loseNextReply(sender);
        sender.broadcast("t", "retried");
        live.expect("retried");
        roll(node(), 8192);
        spy(sender).unbend("connect");
        send(sender, "t", "next");
        live.expect("retried", "next");
    }

    @Test
    void rule3_aRetryAfterAFailoverLostTheFirstAttemptIsNotRepeatedInTheReplay() {
        PubSub sender = node();
        PubSub node = node();
        Recorder live = subscribe(node, "t");
        awaitConnected(sender);
        spy(sender).bend("connect", Spy.failing(new IOException("down")));
        network.loseNextReply(sender);
        sender.broadcast("t", "retried");
        live.expect("retried");
        cut(node);
        network.loseTail(1);
        spy(sender).unbend("connect");
        send(sender, "t", "next");
        network.heal(node);
        live.expect("retried", GAP, "next");
    }

    @Test
    void rule6_anOutageKeeps32MiBThenRefusesAndNobodyGetsThatMessage() {
        PubSub node = impatientNode();
        AtomicInteger local = new AtomicInteger();
        AtomicInteger remote = new AtomicInteger();
        awaitConnected(node);
        node.on("big").inline().subscribe(message -> local.incrementAndGet());
        node().subscribe("big", message -> remote.incrementAndGet());
        cut(node);
        List<CompletableFuture<Void>> accepted = new ArrayList<>();
        byte[] payload = new byte[MIB];
        refusal(() -> {
                    for (int i = 0; i < 40; i++) {
                        accepted.add(node.broadcast("big", payload));
                    }
                })
                .hasMessageContainingAll("big", "local");
        assertThat(accepted).hasSizeBetween(31, 33).noneMatch(CompletableFuture::isDone);
        assertThat(local).hasValue(accepted.size());
        assertThat(node.stats().outboxMessages()).isEqualTo(accepted.size());
        network.heal(node);
        accepted.forEach(Rig::done);
        await().until(() -> remote.get() == accepted.size());
        stays().until(() -> remote.get() == accepted.size());
        assertThat(node.stats().outboxBytes()).isZero();
    }

    @Test
    void rule6_aBroadcastThatWaitsForRoomGoesOnWhenTheOutageEnds() {
        PubSub node = node();
        cut(node);
        byte[] payload = new byte[MIB];
        Future<?> sending = runInThread(() -> numbers(0, 40).forEach(topic -> node.broadcast(topic, payload)));
        await().until(() -> node.stats().outboxMessages() >= 31);
        stays().until(() -> !sending.isDone());
        network.heal(node);
        done(sending);
        node.flush();
        assertThat(node.stats().messagesOut()).isEqualTo(40);
    }

    @Test
    void rule6_theLimitIsForARouteHoweverManyPartitionsItHasAndHoldsUpNoOther() {
        network = LocalNetwork.builder().partitions(4).build();
        LocalNetwork healthy = LocalNetwork.create();
        network.stop();
        PubSub node = node(builder -> builder.timeout(SHORT).route("other", healthy.adapter()));
        byte[] payload = new byte[MIB];
        refusal(() -> numbers(0, 40).forEach(topic -> node.broadcast(topic, payload)));
        assertThat(node.stats().outboxMessages()).isBetween(31L, 33L);
        send(node, "other", "flows");
    }

    @Test
    void rule6_emptyPayloadsAreChargedToo() {
        network.stop();
        PubSub node = impatientNode();
        byte[] empty = new byte[0];
        refusal(() -> IntStream.range(0, 8 * MIB).forEach(i -> node.broadcast("t", empty)));
        assertThat(node.stats().outboxBytes()).isGreaterThan(31 * MIB);
    }

    @Test
    void rule6_aBacklogIsCutIntoBatchesThatTheAdapterCanCarry() {
        useLogOf(8192);
        PubSub node = node();
        Recorder remote = recorder();
        node().onPattern("*").subscribe(remote);
        cut(node);
        numbers(0, 300).forEach(number -> node.broadcast("topic-with-a-long-name-" + number, number));
        network.heal(node);
        await().untilAsserted(() -> assertThat(remote.lines()).containsExactlyInAnyOrderElementsOf(numbers(0, 300)));
        assertThat(spy(node).batches).hasSizeGreaterThan(3);
    }

    @Test
    void rule6_aRefusalFailsTheFutureIsNotRetriedAndFailsOneFlush() {
        PubSub node = node();
        Recorder remote = subscribe(node(), "orders");
        spy(node).bendOnce("broadcast", Spy.failing(new RefusedException("no permission", null)));
        failure(node.broadcast("orders", "refused")).hasMessageContainingAll("orders", "local", "no permission");
        refusal(node::flush).hasMessageContaining("no permission");
        node.broadcast("orders", "allowed");
        node.flush();
        remote.expect("allowed");
        assertThat(spy(node).calls("connect")).isOne();
    }

    @Test
    void rule6_aRefusedConnectionFailsBroadcasts() {
        Spy spy = new Spy(network.adapter());
        spy.bend("connect", Spy.failing(new RefusedException("wrong password", null)));
        PubSub node = node(spy, builder -> builder);
        failure(node.broadcast("t", "x")).hasMessageContaining("wrong password");
        assertThat(node.stats().outboxMessages()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"connect", "subscribe", "mark", "broadcast", "register"})
    void rule7_anAdapterThatThrowsOnlyLosesItsLink(String method) {
        Spy spy = new Spy(network.adapter());
        spy.bendOnce(method, call -> {
            throw new IllegalStateException("a bug in the adapter");
        });
        PubSub node = node(spy, builder -> builder);
        Recorder logFed = recorder();
        node.on("t").fromNow().name("member").subscribe(logFed);
        send(node, "t", "arrives");
        logFed.expect("arrives");
        await().until(() -> node.members("t").size() == 1);
    }

    @Test
    void rule6_flushWaitsForStorageAndForLocalDispatches() {
        PubSub node = node();
        Recorder local = recorder().blocking();
        node.subscribe("t", local);
        cut(node);
        broadcastAll(node, "t", numbers(0, 3));
        Future<?> flush = runInThread(node::flush);
        stays().until(() -> !flush.isDone());
        network.heal(node);
        await().until(() -> node.stats().outboxMessages() == 0);
        stays().until(() -> !flush.isDone());
        local.release();
        done(flush);
        assertThat(local.lines()).isEqualTo(numbers(0, 3));
    }

    @Test
    void rule6_flushThrowsAfterTheTimeoutAndLosesNothing() {
        PubSub node = impatientNode();
        cut(node);
        CompletableFuture<Void> stored = node.broadcast("t", "kept");
        refusal(node::flush);
        network.heal(node);
        done(stored);
    }

    @Test
    void rule6_flushEndsWhileOthersKeepBroadcasting() {
        PubSub node = node();
        node.on("t").queueLimit(50, MIB).subscribe(message -> LockSupport.parkNanos(100_000));
        AtomicBoolean goOn = new AtomicBoolean(true);
        Future<?> others = runInThread(() -> {
            while (goOn.get()) {
                node.broadcast("t", "x");
            }
        });
        try {
            await().until(() -> node.stats().messagesOut() > 100);
            node.flush();
            assertThat(others).isNotDone();
        } finally {
            goOn.set(false);
        }
        done(others);
    }

    @Test
    void rule6_flushFromACallbackWaitsForStorageAlone() {
        PubSub node = node();
        CompletableFuture<Long> unsent = new CompletableFuture<>();
        node.subscribe("t", message -> {
            if (message.text().equals("first")) {
                node.broadcast("t", "second");
                node.flush();
                unsent.complete(node.stats().outboxMessages());
            }
        });
        node.broadcast("t", "first");
        assertThat(done(unsent)).isZero();
    }

    @Test
    void rule5_onAPlainRouteLocalDeliveryGoesThroughTheBackendAndNothingIsSentTwice() {
        PubSub node = node(new Spy(network.adapter(), Set.of(Capability.PLAIN)), builder -> builder);
        Recorder local = subscribe(node, "t");
        send(node, "t", "once", "once");
        local.expect("once", "once");
        assertThat(local.messages().get(0).sender()).isEmpty();
        network.loseNextReply(node);
        failure(node.broadcast("t", "unanswered"));
        local.awaitLine(GAP);
        send(node, "t", "after");
        local.expect("once", "once", "unanswered", GAP, "after");
        assertThat(spy(node).calls("broadcast")).isEqualTo(4);
    }
}
