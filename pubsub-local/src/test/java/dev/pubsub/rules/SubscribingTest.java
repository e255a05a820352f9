package dev.pubsub.rules;

import static dev.pubsub.rules.Recorder.FRESH;
import static dev.pubsub.rules.Recorder.STALE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.PubSub;
import dev.pubsub.Subscription;
import dev.pubsub.spi.RefusedException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SubscribingTest extends Rig {
    @Test
    void rule2_twoThreadsMakeTheFirstSubscriptionsAtOnce() {
        PubSub sender = node();
        for (int round = 0; round < 30; round++) {
            PubSub node = node();
            CyclicBarrier together = new CyclicBarrier(2);
            String topic = "t" + round;
            List<Future<Recorder>> both = Stream.generate(() -> inThread(() -> {
                        together.await();
                        return subscribe(node, topic);
                    }))
                    .limit(2)
                    .toList();
            both.forEach(Rig::done);
            send(sender, topic, "one", "two");
            both.forEach(recorder -> done(recorder).expect("one", "two"));
            assertThat(spy(node).calls("connect")).isOne();
            node.close();
        }
    }

    @Test
    void rule2_aSubscriptionThatOpensWhileTheLastClosesAlwaysReceives() throws Exception {
        PubSub node = node();
        PubSub sender = node();
        Subscription old = node.subscribe("t", message -> {});
        for (String number : numbers(0, 500)) {
            CompletableFuture<Void> closing = CompletableFuture.runAsync(old::close);
            BlockingQueue<String> got = new LinkedBlockingQueue<>();
            old = node.subscribe("t", message -> got.add(message.text()));
            done(closing);
            sender.broadcast("t", number);
            assertThat(got.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isEqualTo(number);
        }
    }

    @Test
    void rule2_oneOfTwoSubscribersLeavesAndTheOtherStillReceives() {
        PubSub node = node();
        Recorder leaving = subscribe(node, "t");
        Recorder staying = subscribe(node, "t");
        assertThat(node.unsubscribe("t", leaving)).isTrue();
        assertThat(node.unsubscribe("t", leaving)).isFalse();
        stays().until(() -> spy(node).calls("unsubscribe") == 0);
        send(node(), "t", "still");
        staying.expect("still");
        leaving.expect();
    }

    @Test
    void rule2_aBroadcastRightAfterSubscribingIsNeverMissed() {
        PubSub node = node();
        PubSub sender = node();
        for (String topic : numbers(0, 1000)) {
            CompletableFuture<String> got = new CompletableFuture<>();
            Subscription subscription = node.subscribe(topic, message -> got.complete(message.text()));
            sender.broadcast(topic, topic);
            assertThat(done(got)).isEqualTo(topic);
            subscription.close();
        }
    }

    @Test
    void rule2_subscribeWaitsForTheAdaptersAnswerAndSoDoesASecondSubscriber() {
        PubSub node = node();
        CompletableFuture<Void> answer = new CompletableFuture<>();
        spy(node).bendOnce("subscribe", call -> answer.thenCompose(ignored -> call.get()));
        CompletableFuture<Subscription> first = node.on("t").subscribeAsync(recorder());
        await().until(() -> spy(node).calls("subscribe") == 1);
        CompletableFuture<Subscription> second = node.on("t").subscribeAsync(recorder());
        stays().until(() -> !first.isDone() && !second.isDone());
        answer.complete(null);
        done(CompletableFuture.allOf(first, second));
    }

    @Test
    void rule2_inAnOutageSubscribeThrowsAndLeavesNothingBehind() {
        PubSub node = impatientNode();
        cut(node);
        Recorder failed = recorder();
        Duration waited =
                timed(() -> refusal(() -> node.on("orders").name("ghost").subscribe(failed))
                        .hasMessageContainingAll("orders", "local"));
        assertThat(waited).isGreaterThanOrEqualTo(SHORT.minusMillis(50));
        assertThat(node.stats().subscriptions()).isZero();
        network.heal(node);
        PubSub other = node();
        Recorder witness = subscribe(other, "orders");
        send(node, "orders", "later");
        witness.expect("later");
        failed.expect();
        assertThat(spy(node).interestCalls).doesNotContain("+orders");
        assertThat(other.members("orders")).isEmpty();
    }

    @Test
    void rule2_inAnOutageSubscribeAsyncGetsLocalMessagesIsStaleAndCompletesLater() {
        PubSub node = impatientNode();
        cut(node);
        Recorder recorder = recorder();
        CompletableFuture<Subscription> listening = node.on("t").subscribeAsync(recorder);
        node.broadcast("t", "local");
        recorder.expect("local");
        recorder.awaitLine(STALE);
        await().during(SHORT.plusMillis(300)).until(() -> !listening.isDone());
        network.heal(node);
        done(listening);
        send(node(), "t", "remote");
        recorder.expect("local", "remote");
        recorder.awaitLine(FRESH);
    }

    @Test
    void rule2_buildDoesNotWaitForAServerThatIsDown() {
        network.stop();
        PubSub node = node();
        Recorder recorder = recorder();
        CompletableFuture<Subscription> listening = node.on("t").subscribeAsync(recorder);
        recorder.awaitLine(STALE);
        network.start();
        done(listening);
        send(node(), "t", "up");
        recorder.expect("up");
    }

    @Test
    void rule2_cancellingSubscribeAsyncClosesTheSubscription() {
        PubSub node = node();
        cut(node);
        Recorder recorder = recorder();
        assertThat(node.on("t").subscribeAsync(recorder).cancel(false)).isTrue();
        await().until(() -> node.stats().subscriptions() == 0);
        network.heal(node);
        node.broadcast("t", "late");
        node.flush();
        recorder.expect();
    }

    @Test
    void rule2_aRefusedSubscriptionFailsAtOnceAndAlone() {
        PubSub node = node();
        Recorder allowed = subscribe(node, "allowed");
        spy(node).bendOnce("subscribe", Spy.failing(new RefusedException("no permission", null)));
        refusal(() -> node.subscribe("denied", recorder())).hasMessageContainingAll("denied", "no permission");
        assertThat(node.stats().subscriptions()).isOne();
        send(node(), "allowed", "fine");
        allowed.expect("fine");
    }

    @Test
    void rule2_aSubscriptionRefusedOnAnotherThreadIsGoneWhenSubscribeThrows() {
        PubSub node = node();
        for (int round = 1; round <= 200; round++) {
            CompletableFuture<Void> answer = new CompletableFuture<>();
            spy(node).bendOnce("subscribe", call -> {
                answer.completeOnTimeout(null, 1, TimeUnit.MILLISECONDS);
                return answer.thenCompose(unused -> CompletableFuture.failedFuture(new RefusedException("no", null)));
            });
            String topic = "denied:" + round;
            refusal(() -> node.subscribe(topic, recorder()));
            assertThat(node.stats().subscriptions()).isZero();
            assertThat(spy(node).calls("subscribe")).isEqualTo(round);
        }
    }

    @Test
    void rule2_aRefusedConnectionFailsSubscribeBeforeTheTimeout() {
        Spy spy = new Spy(network.adapter());
        spy.bend("connect", Spy.failing(new RefusedException("wrong password", null)));
        PubSub node = node(spy, builder -> builder);
        assertThat(timed(() -> refusal(() -> node.subscribe("t", recorder())).hasMessageContaining("wrong password")))
                .isLessThan(PATIENCE.dividedBy(2));
        spy.unbend("connect");
        awaitConnected(node);
        Recorder recorder = subscribe(node, "t");
        send(node(), "t", "cured");
        recorder.expect("cured");
    }

    @Test
    void rule2_closeWaitsForARunningCallbackAndNoneStartsAfter() {
        PubSub node = node();
        Recorder recorder = recorder().blocking();
        Subscription subscription = node.subscribe("t", recorder);
        broadcastAll(node, "t", List.of("running", "queued"));
        recorder.expect("running");
        Future<?> closing = runInThread(subscription::close);
        await().until(() -> node.stats().subscriptions() == 0);
        stays().until(() -> !closing.isDone());
        recorder.release();
        done(closing);
        subscription.close();
        node.flush();
        recorder.expect("running");
    }

    @Test
    void rule2_closeWaitsForARunningInlineCallback() {
        PubSub node = build(builder());
        Recorder recorder = recorder().blocking();
        Subscription subscription = node.on("t").inline().subscribe(recorder);
        runInThread(() -> node.broadcast("t", "running"));
        recorder.expect("running");
        Future<?> closing = runInThread(subscription::close);
        stays().until(() -> !closing.isDone());
        recorder.release();
        done(closing);
    }

    @Test
    void rule2_closeWaitsForItsOwnInlineCallbackAndNotForANeighbours() {
        PubSub node = build(builder().timeout(PATIENCE.multipliedBy(2)));
        Recorder slow = recorder().blocking();
        Recorder next = recorder();
        // Two spellings of one glob, which are dispatched to in one round.
        Subscription before = node.onPattern("t*").inline().subscribe(recorder());
        Subscription running = node.onPattern("\\t*").inline().subscribe(slow);
        Subscription after = node.onPattern("t*").inline().subscribe(next);
        node.on("outer").inline().subscribe(message -> node.broadcast("t", "running"));
        Future<?> broadcasting = runInThread(() -> node.broadcast("outer", ""));
        slow.expect("running");

        done(runInThread(before::close));
        done(runInThread(after::close));
        Future<?> closing = runInThread(running::close);
        stays().until(() -> !closing.isDone());
        slow.release();
        done(closing);
        done(broadcasting);
        next.expect();
    }

    @Test
    void rule2_twoDispatchersCloseEachOtherWithoutWaiting() {
        PubSub node = build(builder().timeout(PATIENCE.multipliedBy(2)));
        List<Subscription> both = new CopyOnWriteArrayList<>();
        CyclicBarrier running = new CyclicBarrier(2);
        CompletableFuture<Void> closed = new CompletableFuture<>();
        CyclicBarrier finished = new CyclicBarrier(2, () -> closed.complete(null));
        for (int i = 0; i < 2; i++) {
            both.add(node.subscribe("t", message -> {
                running.await();
                both.forEach(Subscription::close);
                finished.await();
            }));
        }
        node.broadcast("t", "go");
        done(closed);
        assertThat(node.stats().subscriptions()).isZero();
    }

    @Test
    void rule2_unsubscribeClosesEverySubscriptionOfThatDispatcherToThatTopicOrGlob() {
        PubSub node = build(builder());
        Recorder recorder = recorder();
        node.subscribe("a:1", recorder);
        node.subscribe("a:1", recorder);
        node.onPattern("a:*").subscribe(recorder);
        node.subscribe("b", recorder);
        assertThat(node.unsubscribe("a:1", recorder)).isTrue();
        assertThat(node.stats().subscriptions()).isEqualTo(2);
        assertThat(node.unsubscribe("a:*", recorder)).isTrue();
        send(node, "a:1", "gone");
        send(node, "b", "kept");
        node.flush();
        recorder.expect("kept");
    }

    @Test
    void rule3_overlappingSubscriptionsGetOneCopyEach() {
        PubSub node = node();
        List<Recorder> all = List.of(subscribe(node, "a:1"), recorder(), recorder());
        node.onPattern("a:*").subscribe(all.get(1));
        node.onPattern("*").subscribe(all.get(2));
        PubSub sender = node();
        send(node, "a:1", "own");
        send(sender, "a:1", "remote", "last");
        all.forEach(recorder -> recorder.expect("own", "remote", "last"));
    }

    @Test
    void rule4_eachThreadsOrderHoldsAndCallbacksNeverOverlap() {
        PubSub node = node();
        PubSub other = node();
        int each = 5000;
        int[] next = new int[4];
        AtomicInteger running = new AtomicInteger();
        AtomicInteger inOrder = new AtomicInteger();
        node.subscribe("t", message -> {
            ByteBuffer numbers = message.buffer();
            boolean alone = running.incrementAndGet() == 1;
            if (next[numbers.getInt()]++ == numbers.getInt() && alone) {
                inOrder.incrementAndGet();
            }
            running.decrementAndGet();
        });
        IntStream.range(0, next.length)
                .mapToObj(thread -> runInThread(() -> {
                    for (int i = 0; i < each; i++) {
                        byte[] payload =
                                ByteBuffer.allocate(8).putInt(thread).putInt(i).array();
                        (thread % 2 == 0 ? node : other).broadcast("t", payload);
                    }
                }))
                .toList()
                .forEach(Rig::done);
        await().untilAsserted(() -> assertThat(inOrder).hasValue(next.length * each));
    }

    @Test
    void rule5_localSubscribersDoNotWaitForTheBackend() {
        PubSub node = node();
        Recorder local = subscribe(node, "t");
        network.freeze(node);
        CompletableFuture<Void> stored = node.broadcast("t", "frozen");
        local.expect("frozen");
        network.cut(node);
        node.broadcast("t", "cut");
        local.expect("frozen", "cut");
        assertThat(stored).isNotDone();
        assertThat(local.messages().get(0).sender()).contains(node.nodeId());
        assertThat(local.messages().get(0).id()).isEmpty();
        network.heal(node);
        node.flush();
        send(node(), "t", "remote");
        local.expect("frozen", "cut", "remote");
    }

    @Test
    void rule5_broadcastLocalReachesOnlyThisNodesOrdinarySubscribers() {
        PubSub node = node();
        Recorder local = subscribe(node, "t");
        Recorder remote = subscribe(node(), "t");
        Recorder logFed = recorder();
        node.on("t").fromNow().subscribe(logFed);
        node.broadcastLocal("t", "here");
        node.broadcast("t", "everywhere");
        local.expect("here", "everywhere");
        remote.expect("everywhere");
        logFed.expect("everywhere");
    }
}
