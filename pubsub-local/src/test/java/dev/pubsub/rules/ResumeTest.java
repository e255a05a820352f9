package dev.pubsub.rules;

import static dev.pubsub.rules.Recorder.GAP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.MessageId;
import dev.pubsub.PubSub;
import dev.pubsub.Subscription;
import dev.pubsub.SubscriptionBuilder;
import dev.pubsub.local.LocalNetwork;
import dev.pubsub.spi.RefusedException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ResumeTest extends Rig {
    private Recorder logFed(SubscriptionBuilder subscription) {
        Recorder recorder = recorder();
        subscription.subscribe(recorder);
        return recorder;
    }

    @Test
    void rule11_everyIdOfAMixedBatchResumesToExactlyTheRest() {
        PubSub sender = node();
        Recorder all = logFed(sender.onPattern("t:*").fromNow());
        inOneBatch(sender, () -> IntStream.range(0, 12).forEach(i -> sender.broadcast("t:" + i % 3, "" + i)));
        send(sender, "t:0", "last");
        all.awaitLine("last");
        PubSub node = node();
        List<Recorder> resumed = IntStream.range(0, 13)
                .mapToObj(i -> logFed(node.onPattern("t:*").after(all.idOf(i))))
                .toList();
        send(sender, "t:1", "live");
        all.awaitLine("live");
        for (int i = 0; i < 13; i++) {
            resumed.get(i).expect(all.lines().subList(i + 1, 14));
            assertThat(resumed.get(i).idOf(0)).isEqualTo(all.idOf(i + 1));
        }
    }

    @Test
    void rule11_anOrdinarySubscribersIdResumesToo() {
        PubSub node = node();
        Recorder ordinary = recorder();
        Subscription subscription = node.subscribe("t", ordinary);
        send(node(), "t", "seen", "rest");
        logFed(node.on("t").after(ordinary.idOf(0))).expect("rest");
        assertThat(subscription.lastId()).isEmpty();
    }

    @Test
    void rule11_aResumeOnANodeThatIsBehindTheIdRepeatsNothing() {
        PubSub sender = node();
        PubSub behind = node();
        subscribe(behind, "t");
        Recorder ahead = logFed(sender.on("t").fromNow());
        network.freeze(behind);
        send(sender, "t", "190", "195", "200");
        Recorder resumed = recorder();
        CompletableFuture<Subscription> listening =
                behind.on("t").after(ahead.idOf(2)).subscribeAsync(resumed);
        network.heal(behind);
        done(listening);
        send(sender, "t", "201");
        resumed.expect("201");
    }

    @Test
    void rule11_fromNowOnANodeThatIsBehindStartsAtTheLogsEnd() {
        PubSub sender = node();
        PubSub behind = node();
        subscribe(behind, "t");
        network.freeze(behind);
        send(sender, "t", "old");
        Recorder recorder = recorder();
        CompletableFuture<Subscription> listening = behind.on("t").fromNow().subscribeAsync(recorder);
        network.heal(behind);
        done(listening);
        send(sender, "t", "new");
        recorder.expect("new");
    }

    @Test
    void rule11_aBroadcastRightAfterSubscribeAsyncFromNowReachesIt() {
        PubSub node = node();
        subscribe(node, "other");
        cut(node);
        Recorder recorder = recorder();
        CompletableFuture<Subscription> listening = node.on("t").fromNow().subscribeAsync(recorder);
        node.broadcast("t", "own");
        send(node(), "other", "makes the node replay");
        network.heal(node);
        done(listening);
        send(node, "t", "later");
        recorder.awaitLine("later");
        recorder.expect("own", "later");
    }

    @Test
    void rule11_fromStartGivesWhatARolledLogHoldsWithoutAGap() {
        useLogOf(16_384);
        PubSub node = node();
        send(node, "t", "gone");
        roll(node, 16_384);
        send(node, "t", "held");
        Recorder recorder = logFed(node.on("t").fromStart());
        send(node, "t", "live");
        recorder.expect("held", "live");
    }

    @Test
    void rule11_logFedSubscribersSeeOneOrderWithTheirOwnNodesMessages() {
        List<PubSub> nodes = List.of(node(), node(), node());
        List<Recorder> recorders =
                nodes.stream().map(node -> logFed(node.on("t").fromNow())).toList();
        nodes.forEach(node -> runInThread(() ->
                numbers(0, 500).forEach(number -> node.broadcast("t", node.nodeId() + " " + number))));
        await().until(() -> recorders.get(0).count() == 1500);
        recorders.forEach(recorder -> recorder.expect(recorders.get(0).lines()));
        assertThat(recorders.get(0).messages().stream()
                        .map(message -> message.id().orElseThrow()))
                .doesNotHaveDuplicates();
    }

    @Test
    void rule11_aMessageWhoseDispatchThrowsIsOfferedAgainWithBackOffAndNoCheckpointPassesIt() {
        PubSub node = node();
        Recorder recorder = recorder();
        AtomicBoolean failing = new AtomicBoolean(true);
        AtomicInteger attempts = new AtomicInteger();
        Subscription subscription = node.on("t").fromNow().subscribe(message -> {
            if (message.text().equals("hard") && failing.get()) {
                attempts.incrementAndGet();
                throw new IOException("not yet");
            }
            recorder.dispatch(message);
        });
        inOneBatch(node, () -> broadcastAll(node, "t", List.of("easy", "hard", "next")));
        await().until(() -> attempts.get() >= 3);
        stays().until(() -> attempts.get() < 50);
        recorder.expect("easy");
        logFed(node().on("t").after(subscription.lastId().orElseThrow())).expect("hard", "next");
        failing.set(false);
        recorder.expect("easy", "hard", "next");
        assertThat(node.stats().dispatcherErrors()).isEqualTo(attempts.get());
    }

    @Test
    void rule11_closingDuringTheBackOffEndsTheOffers() {
        PubSub node = node();
        AtomicInteger attempts = new AtomicInteger();
        Subscription subscription = node.on("t").fromNow().subscribe(message -> {
            attempts.incrementAndGet();
            throw new IOException("never");
        });
        send(node, "t", "hard");
        await().until(() -> attempts.get() >= 2);
        subscription.close();
        int made = attempts.get();
        stays().until(() -> attempts.get() == made);
        logFed(node.on("t").after(subscription.lastId().orElseThrow())).expect("hard");
    }

    @Test
    void rule11_lastIdIsPresentFromTheStart() {
        PubSub node = node();
        send(node, "t", "old");
        Recorder blocked = recorder().blocking();
        MessageId start = node.on("t").fromStart().subscribe(blocked).lastId().orElseThrow();
        MessageId now = node.on("t").fromNow().subscribe(blocked).lastId().orElseThrow();
        MessageId after = node.on("t").after(start).subscribe(blocked).lastId().orElseThrow();
        send(node, "t", "new");
        logFed(node.on("t").after(start)).expect("old", "new");
        logFed(node.on("t").after(after)).expect("old", "new");
        logFed(node.on("t").after(now)).expect("new");
    }

    @Test
    void rule11_lastIdNeverPassesAnUnfinishedDispatchHoweverTheLogMovesOn() {
        PubSub node = node();
        Recorder blocked = recorder().blocking();
        Subscription subscription = node.on("t").fromNow().subscribe(blocked);
        send(node, "t", "running", "queued");
        blocked.expect("running");
        send(node, "other", "moves the log on");
        logFed(node.on("t").fromNow());
        logFed(node().on("t").after(subscription.lastId().orElseThrow())).expect("running", "queued");
    }

    @Test
    void rule11_lastIdAdvancesOnAQuietTopicSoAResumeOutlivesTheLog() {
        useLogOf(16_384);
        PubSub node = node();
        PubSub sender = node();
        Subscription quiet = node.on("quiet").fromNow().subscribe(recorder());
        roll(sender, 16_384);
        Optional<MessageId> end = sender.on("quiet").fromNow().inbox().lastId();
        await().until(() -> quiet.lastId().equals(end));
        quiet.close();
        send(sender, "quiet", "next");
        logFed(sender.on("quiet").after(quiet.lastId().orElseThrow())).expect("next");
    }

    @Test
    void rule11_lastIdDoesNotPassAGapThatWasNotTold() {
        PubSub node = node();
        Recorder blocked = recorder().blocking();
        Subscription subscription = node.on("t").fromNow().subscribe(blocked);
        Recorder witness = subscribe(node, "t");
        send(node, "t", "running");
        blocked.expect("running");
        network.wipe();
        witness.awaitLine(GAP);
        Future<?> closing = runInThread(subscription::close);
        await().until(() -> node.stats().subscriptions() == 1);
        blocked.release();
        done(closing);
        blocked.expect("running");
        logFed(node.on("t").after(subscription.lastId().orElseThrow())).expect(GAP);
    }

    @Test
    void rule8_anIdThatRolledAwayOrIsOfAnotherLogIsAGapThenWhatIsHeld() {
        PubSub elsewhere = node();
        MessageId foreign = elsewhere.on("t").fromNow().inbox().lastId().orElseThrow();
        useLogOf(16_384);
        PubSub node = node();
        MessageId rolled = node.on("t").fromNow().subscribe(recorder()).lastId().orElseThrow();
        roll(node, 16_384);
        send(node, "t", "held");
        logFed(node.on("t").after(foreign)).expect(GAP, "held");
        logFed(node.on("t").after(rolled)).expect(GAP, "held");
    }

    @Test
    void rule8_anIdThatAFailoverLostIsAGapThenOnlyWhatCameAfter() {
        PubSub node = node();
        Recorder before = logFed(node.on("t").fromNow());
        send(node, "t", "kept", "lost");
        MessageId lost = before.idOf(1);
        network.loseTail(1);
        send(node, "t", "new");
        logFed(node().on("t").after(lost)).expect(GAP, "new");
    }

    @Test
    void rule11_resumingNeedsExactlyOneLog() {
        LocalNetwork sharded = LocalNetwork.builder().partitions(2).build();
        PubSub node = build(builder()
                .route("a:*", network.adapter())
                .route("b:*", LocalNetwork.create().adapter())
                .route("bare:*", new Spy(network.adapter(), Set.of()))
                .route("sharded:*", sharded.adapter()));
        Stream.of(node.on("unrouted"), node.on("bare:1"), node.onPattern("?:1"), node.onPattern("sharded:*"))
                .forEach(subscription ->
                        refusal(() -> logFed(subscription.fromNow())).hasMessageContaining("log"));
        assertThat(node.stats().subscriptions()).isZero();
        send(node, "sharded:1", "one partition");
        logFed(node.on("sharded:1").fromStart()).expect("one partition");
    }

    @Test
    void rule11_aThousandResumesShareOrBoundTheirReads() {
        PubSub sender = node();
        Recorder first = logFed(sender.on("t").fromNow());
        numbers(0, 100).forEach(number -> send(sender, "t", number));
        first.expect(numbers(0, 100));
        PubSub node = node();
        awaitConnected(node);
        network.freeze(node);
        List<Recorder> resumed = Stream.generate(this::recorder).limit(1000).toList();
        for (int i = 0; i < 1000; i++) {
            node.on("t").after(first.idOf(i % 10)).subscribeAsync(resumed.get(i));
        }
        network.heal(node);
        send(sender, "t", "100");
        for (int i = 0; i < 1000; i++) {
            resumed.get(i).expect(numbers(i % 10 + 1, 101));
        }
        assertThat(spy(node).calls("read")).isLessThan(200);
        assertThat(spy(node).calls("mark")).isLessThan(100);
    }

    @Test
    void rule11_aResumeThatIsRefusedTheLogSkipsNothingAndCostsOtherSubscribersNothing() {
        PubSub node = node();
        PubSub sender = node();
        Recorder bystander = subscribe(node, "u");
        MessageId start = sender.on("t").fromNow().inbox().lastId().orElseThrow();
        send(sender, "t", "unreadable");
        spy(node).bend("read", Spy.failing(new RefusedException("no permission to read", null)));
        Recorder recorder = logFed(node.on("t").after(start));
        await().until(() -> spy(node).calls("read") > 0);
        numbers(0, 20).forEach(number -> send(sender, "u", number));
        spy(node).unbend("read");
        recorder.expect("unreadable");
        bystander.expect(numbers(0, 20));
    }

    @Test
    void rule15_presenceHintsInTheLogNeverReachADispatcher() {
        PubSub node = node();
        Recorder watcher = logFed(node().on("t").withPresence());
        node.on("t").name("ada").subscribe(recorder());
        watcher.expect("join ada");
        send(node, "t", "message");
        logFed(node.on("t").fromStart()).expect("message");
    }
}
