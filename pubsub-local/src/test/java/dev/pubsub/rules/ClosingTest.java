package dev.pubsub.rules;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.PubSub;
import dev.pubsub.Subscription;
import dev.pubsub.SubscriptionBuilder;
import dev.pubsub.local.LocalNetwork;
import dev.pubsub.testkit.ChildJvm;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClosingTest extends Rig {
    /** Room for a loaded machine, yet less than a second timeout. */
    private static final Duration IN_TIME = SHORT.plusMillis(1800);

    @Test
    void rule14_closeFinishesQueuedDispatchesAndSendsWhatWasAccepted() {
        PubSub node = node();
        Recorder local = recorder().blocking();
        node.subscribe("t", local);
        Recorder remote = subscribe(node(), "t");
        cut(node);
        broadcastAll(node, "t", numbers(0, 100));
        CompletableFuture<Void> last = node.broadcast("t", "100");
        Future<?> closing = runInThread(node::close);
        stays().until(() -> !closing.isDone());
        local.release();
        network.heal(node);
        done(closing);
        assertThat(local.lines()).isEqualTo(numbers(0, 101));
        assertThat(last).isCompleted();
        remote.expect(numbers(0, 101));
        assertThat(spy(node).closes).hasValue(1);
        assertThat(spy(node).openLinks).hasValue(0);
    }

    @Test
    void rule14_aDispatchThatIsDrainingMayStillBroadcast() {
        PubSub node = node();
        Recorder gate = recorder().blocking();
        node.subscribe("in", message -> {
            gate.dispatch(message);
            node.broadcast("out", message.bytes());
        });
        Recorder remote = subscribe(node(), "out");
        broadcastAll(node, "in", numbers(0, 3));
        Future<?> closing = runInThread(node::close);
        stays().until(() -> !closing.isDone());
        gate.release();
        done(closing);
        remote.expect(numbers(0, 3));
    }

    @Test
    void rule14_closeRightAfterBuildStillSends() {
        Recorder remote = subscribe(node(), "t");
        for (String number : numbers(0, 20)) {
            PubSub node = node();
            node.broadcast("t", number);
            node.close();
        }
        remote.expect(numbers(0, 20));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void rule14_withTheBackendGoneAndADispatcherStuckCloseIsInTimeAndFailsVisibly(boolean silently) {
        PubSub node = impatientNode();
        awaitConnected(node);
        Recorder stuck = recorder().blocking();
        node.on("t").name("member").subscribe(stuck);
        if (silently) {
            network.freeze(node);
        } else {
            cut(node);
        }
        CompletableFuture<Void> unsent = node.broadcast("t", "running");
        CompletableFuture<Void> waiting = node.broadcast("t", "queued");
        CompletableFuture<Subscription> pending = node.on("u").subscribeAsync(recorder());
        stuck.expect("running");
        assertThat(timed(node::close)).isLessThan(IN_TIME);
        Stream.of(unsent, waiting, pending).forEach(future -> failure(future).hasMessageContaining("close"));
        await().untilAsserted(() -> assertThat(spy(node).closes).hasValue(1));
        stuck.release();
        stays().until(() -> stuck.count() == 1);
    }

    @Test
    void rule14_aStuckDispatcherDoesNotKeepAcceptedMessagesFromBeingSentOrMembersFromParting() {
        PubSub node = node(builder -> builder.timeout(Duration.ofSeconds(10)).lease(Duration.ofMinutes(10)));
        awaitConnected(node);
        Recorder watcher = recorder();
        node().on("t").withPresence().subscribe(watcher);
        node.on("t").name("ada").subscribe(recorder().blocking());
        watcher.expect("join ada");
        node.broadcast("t", "last words");
        node.close();
        watcher.expect("join ada", "last words", "part ada");
    }

    @Test
    void rule14_withNothingToSendCloseDoesNotWaitForABackendThatIsDown() {
        PubSub node = node();
        subscribe(node, "t");
        cut(node);
        assertThat(timed(node::close)).isLessThan(PATIENCE.dividedBy(2));
    }

    @Test
    void rule14_aLinkThatOpensAfterCloseIsClosed() {
        Spy spy = new Spy(network.adapter());
        CompletableFuture<Void> late = new CompletableFuture<>();
        spy.bend("connect", call -> late.thenCompose(ignored -> call.get()));
        PubSub node = node(spy, builder -> builder.timeout(SHORT));
        await().until(() -> spy.calls("connect") == 1);
        node.close();
        late.complete(null);
        await().untilAsserted(() -> assertThat(spy.openLinks).hasValue(0));
    }

    @Test
    void rule14_aDispatcherClosesItsOwnNode() {
        PubSub node = node(builder -> builder.timeout(PATIENCE.multipliedBy(2)));
        CompletableFuture<Void> closed = new CompletableFuture<>();
        node.subscribe("t", message -> {
            node.close();
            closed.complete(null);
        });
        send(node(), "t", "stop");
        done(closed);
        await().untilAsserted(() -> assertThat(spy(node).closes).hasValue(1));
    }

    @Test
    void rule14_aLogFedDispatcherThatKeepsThrowingDoesNotOutliveClose() {
        PubSub node = impatientNode();
        awaitConnected(node);
        AtomicInteger attempts = new AtomicInteger();
        node.on("t").fromNow().subscribe(message -> {
            attempts.incrementAndGet();
            throw new IOException("never");
        });
        send(node, "t", "hard");
        await().until(() -> attempts.get() > 0);
        assertThat(timed(node::close)).isLessThan(IN_TIME);
        int made = attempts.get();
        stays().until(() -> attempts.get() == made);
    }

    @Test
    void rule14_aRetryThatIsUnderWayMayFinish() {
        PubSub node = node();
        AtomicInteger attempts = new AtomicInteger();
        Recorder retry = recorder().blocking();
        Subscription subscription = node.on("t").fromNow().subscribe(message -> {
            if (attempts.incrementAndGet() == 1) {
                throw new IOException("once");
            }
            retry.dispatch(message);
        });
        send(node, "t", "hard");
        retry.expect("hard");
        Future<?> closing = runInThread(node::close);
        await().until(() -> node.stats().subscriptions() == 0);
        stays().until(() -> !closing.isDone());
        retry.release();
        done(closing);
        assertThat(subscription.lastId()).contains(retry.idOf(0));
    }

    @Test
    void rule14_aSubscriberThatIsCatchingUpRelaysNothingToOneThatHasBeenClosed() {
        send(node(), "in", "old");
        PubSub node = node();
        Recorder sink = subscribe(node, "out");
        CompletableFuture<Void> page = new CompletableFuture<>();
        CompletableFuture<Integer> relayed = new CompletableFuture<>();
        spy(node).bend("read", read -> page.thenCompose(unused -> read.get()));
        // A pattern, because those are the last in line.
        node.onPattern("in*").fromStart().subscribe(message -> {
            node.broadcast("out", message.bytes());
            relayed.complete(1);
        });
        await().until(() -> spy(node).calls("read") == 1);
        // The page arrives just after the first subscription has been closed.
        spy(node).bendOnce("unsubscribe", unsubscribe -> {
            runInThread(() -> page.complete(null));
            relayed.completeOnTimeout(0, 500, MILLISECONDS).join();
            return unsubscribe.get();
        });
        node.close();
        assertThat(sink.count()).isEqualTo(relayed.getNow(0));
    }

    @Test
    void rule14_whatWasReceivedBeforeCloseIsDispatched() {
        PubSub node = node();
        Recorder recorder = subscribe(node, "t");
        CompletableFuture<Void> busy = new CompletableFuture<>();
        CompletableFuture<Void> free = new CompletableFuture<>();
        spy(node).bendOnce("subscribe", subscribe -> {
            busy.complete(null);
            done(free);
            return subscribe.get();
        });
        runInThread(() -> node.on("u").subscribeAsync(recorder()));
        done(busy);
        spy(node).receiver.gap("received while another thread ran the partition");
        Future<?> closing = runInThread(node::close);
        stays().until(() -> !closing.isDone());
        free.complete(null);
        done(closing);
        assertThat(recorder.lines()).containsExactly(Recorder.GAP);
    }

    @Test
    void rule14_aBroadcastThatRacesCloseIsDeliveredOrRefusedNeverLost() {
        PubSub receiver = node();
        for (String topic : numbers(0, 20)) {
            AtomicInteger remote = new AtomicInteger();
            AtomicInteger local = new AtomicInteger();
            receiver.subscribe(topic, message -> remote.incrementAndGet());
            PubSub node = node();
            node.subscribe(topic, message -> local.incrementAndGet());
            List<CompletableFuture<Void>> accepted = new ArrayList<>();
            CompletableFuture<Void> started = new CompletableFuture<>();
            Future<?> sending = runInThread(() -> refusal(() -> {
                        while (true) {
                            accepted.add(node.broadcast(topic, "x"));
                            started.complete(null);
                        }
                    })
                    .hasMessageContaining("close"));
            done(started);
            node.close();
            done(sending);
            await().until(() -> accepted.stream().allMatch(CompletableFuture::isDone));
            long stored = accepted.stream()
                    .filter(future -> !future.isCompletedExceptionally())
                    .count();
            await().untilAsserted(() -> assertThat(remote.get()).isBetween((int) stored, accepted.size()));
            assertThat(local.get()).isBetween((int) stored, accepted.size());
        }
    }

    @Test
    void rule14_closeIsRepeatableFromManyThreadsAndUseAfterItIsRefused() {
        PubSub node = node();
        Recorder recorder = recorder();
        Subscription subscription = node.on("t").name("ada").fromNow().subscribe(recorder);
        SubscriptionBuilder early = node.on("t");
        Stream.generate(() -> runInThread(node::close)).limit(4).toList().forEach(Rig::done);
        Stream.<Runnable>of(
                        () -> node.broadcast("t", "x"),
                        () -> node.broadcastLocal("t", "x"),
                        () -> node.subscribe("t", recorder),
                        () -> early.subscribe(recorder),
                        () -> node.on("t").inbox(),
                        () -> node.members("t"),
                        node::clients,
                        () -> subscription.updateMetadata(Map.of()))
                .forEach(use -> refusal(use::run).hasMessageContaining("closed"));
        subscription.close();
        assertThat(subscription.lastId()).isPresent();
        assertThat(node.unsubscribe("t", recorder)).isFalse();
        assertThat(node.stats().subscriptions()).isZero();
    }

    @Test
    void rule14_noThreadIsLeftAndAllWereDaemons() {
        try (ChildJvm child = ChildJvm.start(Leaver.class)) {
            assertThat(child.awaitExit()).as("%s", child.errors()).isZero();
            assertThat(child.lines()).containsExactly("foreign or not daemons: []", "left: []");
        }
    }

    /** Closes nodes in awkward states, in a JVM where every new thread is theirs. */
    public static final class Leaver {
        public static void main(String[] arguments) {
            Set<Thread> before = Thread.getAllStackTraces().keySet();
            Supplier<Stream<Thread>> added =
                    () -> Thread.getAllStackTraces().keySet().stream().filter(thread -> !before.contains(thread));
            LocalNetwork network = LocalNetwork.create();
            List<PubSub> nodes = Stream.generate(
                            () -> builder().route("*", network.adapter()).build())
                    .limit(2)
                    .toList();
            PubSub stuck = PubSub.builder().timeout(Duration.ofMillis(200)).build();
            Recorder blocked = new Recorder().blocking();
            stuck.subscribe("t", blocked);
            stuck.broadcast("t", "for good");
            nodes.forEach(node -> node.on("t").name("ada").withPresence().subscribe(message -> {}));
            nodes.forEach(node -> send(node, "t", "x"));
            blocked.expect("for good");
            network.cut(nodes.get(0));
            System.out.println("foreign or not daemons: "
                    + added.get()
                            .filter(thread ->
                                    !thread.isDaemon() || !thread.getName().startsWith("pubsub-"))
                            .toList());
            nodes.forEach(PubSub::close);
            stuck.close();
            long deadline = System.nanoTime() + Duration.ofSeconds(10).toNanos();
            while (added.get().findAny().isPresent() && System.nanoTime() < deadline) {
                LockSupport.parkNanos(10_000_000);
            }
            System.out.println("left: " + added.get().toList());
        }
    }
}
