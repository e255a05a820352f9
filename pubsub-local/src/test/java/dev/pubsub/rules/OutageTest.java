package dev.pubsub.rules;

import static dev.pubsub.rules.Recorder.FRESH;
import static dev.pubsub.rules.Recorder.GAP;
import static dev.pubsub.rules.Recorder.STALE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.MessageId;
import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.Subscription;
import dev.pubsub.local.LocalNetwork;
import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.RefusedException;
import dev.pubsub.spi.Slice;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutageTest extends Rig {
    private static final int SMALL_LOG = 16_384;

    @Test
    void rule7_aBreakIsStaleUntilWhatWasMissedIsReplayed() {
        PubSub node = node();
        PubSub sender = node();
        Recorder recorder = subscribe(node, "t");
        send(sender, "t", "before");
        recorder.expect("before");
        cut(node);
        recorder.awaitLine(STALE);
        send(sender, "t", "during");
        network.heal(node);
        recorder.awaitLine(FRESH);
        send(sender, "t", "after");
        recorder.awaitLine("after");
        assertThat(recorder.linesWithStaleness()).containsExactly("before", STALE, "during", FRESH, "after");
    }

    @Test
    void rule7_aSubscriberThatNeverGotAMessageIsCaughtUpToo() {
        PubSub sender = node();
        send(sender, "t", "too early");
        PubSub node = node();
        Recorder recorder = subscribe(node, "t");
        cut(node);
        send(sender, "t", "missed");
        network.heal(node);
        recorder.expect("missed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"subscribe", "mark", "read"})
    void rule7_aSecondBreakDuringTheRecoveryLosesAndRepeatsNothing(String step) {
        PubSub node = node();
        PubSub sender = node();
        Recorder recorder = subscribe(node, "t");
        cut(node);
        send(sender, "t", "0", "1");
        CompletableFuture<Void> answer = new CompletableFuture<>();
        CompletableFuture<Void> reached = new CompletableFuture<>();
        spy(node)
                .bendOnce(
                        step,
                        call -> call.get().thenCompose(result -> {
                            reached.complete(null);
                            return answer;
                        }));
        network.heal(node);
        done(reached);
        send(sender, "t", "2");
        network.cut(node);
        answer.completeExceptionally(new IOException("cut again"));
        send(sender, "t", "3");
        network.heal(node);
        send(sender, "t", "4");
        recorder.expect(numbers(0, 5));
    }

    @Test
    void rule7_liveMessagesWaitBehindTheReplay() {
        PubSub node = node();
        PubSub sender = node();
        Recorder recorder = subscribe(node, "t");
        cut(node);
        send(sender, "t", "missed");
        CompletableFuture<Void> slowRead = new CompletableFuture<>();
        spy(node).bendOnce("read", call -> slowRead.thenCompose(ignored -> call.get()));
        network.heal(node);
        await().until(() -> spy(node).calls("read") > 0);
        send(sender, "t", "live");
        slowRead.complete(null);
        recorder.expect("missed", "live");
    }

    @Test
    void rule7_aCutBetweenTwoTopicsOfOneBatchCompletesBoth() {
        PubSub node = node();
        PubSub sender = node();
        List<String> topics = List.of("a", "b", "c");
        List<Recorder> recorders =
                topics.stream().map(topic -> subscribe(node, topic)).toList();
        network.cutMidBatch(node);
        inOneBatch(sender, () -> topics.forEach(topic -> broadcastAll(sender, topic, List.of("0", "1"))));
        topics.forEach(topic -> send(sender, topic, "2"));
        recorders.forEach(recorder -> recorder.expect("0", "1", "2"));
        await().until(() -> node.stats().reconnects() == 1);
    }

    @Test
    void rule7_aPushBeforeEveryTopicIsSubscribedDoesNotMoveThePosition() {
        PubSub node = node();
        PubSub sender = node();
        Recorder first = subscribe(node, "a");
        Recorder second = subscribe(node, "b");
        cut(node);
        CompletableFuture<Void> answer = new CompletableFuture<>();
        spy(node).bendOnce("subscribe", call -> call.get().thenCompose(ignored -> answer));
        int calls = spy(node).calls("subscribe");
        send(sender, "b", "missed");
        network.heal(node);
        await().until(() -> spy(node).calls("subscribe") > calls);
        send(sender, "a", "early");
        answer.completeExceptionally(new IOException("cut"));
        send(sender, "a", "last");
        first.expect("early", "last");
        second.expect("missed");
    }

    @Test
    void rule7_aSilentLinkIsNoticedWithinTenSecondsAndCaughtUp() {
        PubSub node = node();
        Recorder recorder = subscribe(node, "t");
        PubSub sender = node();
        network.freeze(node);
        Duration noticed = timed(() -> {
            send(sender, "t", "missed");
            recorder.awaitLine(STALE);
        });
        network.heal(node);
        recorder.expect("missed");
        assertThat(noticed).isLessThan(Duration.ofSeconds(10));
        await().untilAsserted(() -> assertThat(spy(node).openLinks).hasValue(1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"connect", "broadcast", "read"})
    void rule7_aCallThatIsNeverAnsweredEndsTheLink(String method) {
        Spy spy = new Spy(network.adapter());
        spy.bendOnce(method, call -> new CompletableFuture<>());
        PubSub node = node(spy, builder -> builder);
        send(node, "t", "arrives");
        Recorder recorder = recorder();
        node.on("t").fromStart().subscribe(recorder);
        recorder.expect("arrives");
        assertThat(spy.calls("connect")).isGreaterThan(1);
    }

    @Test
    void rule7_whatAnOldLinkStillSaysIsIgnored() {
        PubSub node = node();
        PubSub sender = node();
        Recorder recorder = subscribe(node, "t");
        Receiver old = spy(node).receiver;
        cut(node);
        network.heal(node);
        recorder.awaitLine(FRESH);
        old.receive(new Slice("x", 1, 0, "t", Slice.Kind.MESSAGES, List.of(new byte[1])), "entry");
        old.gap("late");
        old.progress("entry");
        old.broken(new IOException("late"));
        send(sender, "t", "real");
        recorder.expect("real");
        assertThat(node.stats().reconnects()).isOne();
    }

    @Test
    void rule7_reconnectingBacksOffEvenWhenEachLinkOpensAndThenFails() {
        PubSub node = node();
        subscribe(node, "t");
        spy(node).bend("subscribe", Spy.failing(new IOException("loading")));
        network.stop();
        network.start();
        await().during(Duration.ofSeconds(2)).until(() -> spy(node).calls("connect") < 25);
        spy(node).unbend("subscribe");
    }

    @Test
    void rule7_oneReplayServesEverySubscription() {
        PubSub node = node();
        PubSub sender = node();
        List<Recorder> recorders =
                numbers(0, 200).stream().map(topic -> subscribe(node, topic)).toList();
        cut(node);
        numbers(0, 200).forEach(topic -> sender.broadcast(topic, "missed"));
        sender.flush();
        network.heal(node);
        recorders.forEach(recorder -> recorder.expect("missed"));
        assertThat(spy(node).calls("read")).isLessThan(5);
    }

    @Test
    void rule8_aLogThatRolledPastIsOneGapOnceListeningAgain() {
        useLogOf(SMALL_LOG);
        PubSub node = node();
        PubSub sender = node();
        Recorder recorder = subscribe(node, "t");
        Recorder pattern = recorder();
        node.onPattern("t*").subscribe(pattern);
        cut(node);
        send(sender, "t", "lost");
        roll(sender, SMALL_LOG);
        send(sender, "t", "held");
        recorder.expect();
        network.heal(node);
        recorder.expect(GAP, "held");
        pattern.expect(GAP, "held");
        assertThat(pattern.gaps().get(0).topic()).isEqualTo("t*");
        assertThat(pattern.gaps().get(0).reason()).contains("logSize");
        assertThat(node.stats().gaps()).isEqualTo(2);
    }

    @Test
    void rule8_aWipeIsAGap() {
        PubSub node = node();
        PubSub sender = node();
        Recorder recorder = subscribe(node, "t");
        cut(node);
        send(sender, "t", "lost");
        network.wipe();
        send(sender, "t", "held");
        network.heal(node);
        recorder.expect(GAP, "held");
    }

    @Test
    void rule8_aFailoverIsAGapAtThePlaceOfTheLoss() {
        PubSub node = node();
        PubSub sender = node();
        Recorder recorder = subscribe(node, "t");
        cut(node);
        send(sender, "t", "kept", "lost");
        network.loseTail(1);
        send(sender, "t", "new");
        network.heal(node);
        recorder.expect("kept", GAP, "new");
    }

    @Test
    void rule8_aLossAfterAGapWasToldIsAnotherGap() {
        PubSub node = node();
        Recorder recorder = subscribe(node, "t");
        network.wipe();
        recorder.expect(GAP);
        network.wipe();
        recorder.expect(GAP, GAP);
    }

    @Test
    void rule8_adjacentGapsAreMergedInTheQueue() {
        PubSub node = node();
        PubSub sender = node();
        Recorder recorder = recorder().blocking();
        node.subscribe("t", recorder);
        send(sender, "t", "first");
        recorder.expect("first");
        for (int i = 0; i < 10_000; i++) {
            spy(node).receiver.gap("an entry is damaged");
        }
        Recorder witness = subscribe(node, "t");
        send(sender, "t", "last");
        witness.awaitLine("last");
        recorder.release();
        recorder.expect("first", GAP, "last");
        assertThat(recorder.gaps().get(0).reason()).contains("damaged");
    }

    @Test
    void rule8_breaksDoNotPileUpBehindABlockedDispatcher() {
        PubSub node = node();
        Recorder blocked = recorder().blocking();
        node.subscribe("t", blocked);
        Recorder witness = subscribe(node, "t");
        send(node, "t", "first");
        blocked.expect("first");
        for (int i = 1; i <= 5; i++) {
            int gaps = i;
            network.wipe();
            await().until(() -> witness.gaps().size() == gaps);
        }
        send(node(), "t", "last");
        blocked.release();
        blocked.expect("first", GAP, "last");
    }

    @Test
    void rule8_withoutALogEachBreakIsAGap() {
        PubSub node = node(new Spy(network.adapter(), Set.of()), builder -> builder);
        PubSub sender = node();
        Recorder recorder = subscribe(node, "t");
        cut(node);
        send(sender, "t", "lost");
        recorder.expect();
        network.heal(node);
        recorder.expect(GAP);
        send(sender, "t", "after");
        recorder.expect(GAP, "after");
        assertThat(recorder.messages().get(0).id()).isEmpty();
    }

    @Test
    void rule7_aReplayThatIsRefusedIsReportedAndWaitsForTheCure() {
        Queue<String> causes = new ConcurrentLinkedQueue<>();
        PubSub node = node(builder -> builder.listener(new PubSub.Listener() {
            @Override
            public void onDisconnected(String server, PubSubException cause) {
                causes.add(cause.getMessage());
            }
        }));
        PubSub sender = node();
        Recorder recorder = subscribe(node, "t");
        cut(node);
        send(sender, "t", "unreadable");
        spy(node).bend("read", Spy.failing(new RefusedException("no permission to read", null)));
        network.heal(node);
        await().until(() -> (causes + " " + node.stats().connections()).contains("no permission to read"));
        send(sender, "t", "later");
        assertThat(recorder.linesWithStaleness()).doesNotContain(FRESH, "later");
        spy(node).unbend("read");
        recorder.expect("unreadable", "later");
    }

    @Test
    void rule8_otherTopicsTrafficCausesNoGapOnAQuietTopicEvenAcrossALaterBreak() {
        useLogOf(SMALL_LOG);
        PubSub node = node();
        PubSub sender = node();
        Recorder quiet = recorder();
        Subscription subscription = node.on("quiet").fromNow().subscribe(quiet);
        roll(sender, SMALL_LOG);
        int marks = spy(node).calls("mark");
        MessageId start = subscription.lastId().orElseThrow();
        await().until(() -> spy(node).calls("mark") > marks + 1
                || (spy(node).calls("mark") > marks
                        && !subscription.lastId().orElseThrow().equals(start)));
        cut(node);
        send(sender, "quiet", "missed");
        network.heal(node);
        quiet.expect("missed");
    }

    @Test
    void rule8_aSubscriptionMadeAfterALossHearsNothingOfIt() {
        PubSub node = node();
        subscribe(node, "old");
        cut(node);
        network.wipe();
        CompletableFuture<Void> slowRead = new CompletableFuture<>();
        spy(node).bendOnce("read", call -> slowRead.thenCompose(ignored -> call.get()));
        network.heal(node);
        await().until(() -> spy(node).calls("read") > 0);
        Recorder recorder = recorder();
        CompletableFuture<Subscription> listening = node.on("new").fromNow().subscribeAsync(recorder);
        slowRead.complete(null);
        done(listening);
        send(node(), "new", "first");
        recorder.expect("first");
    }

    @Test
    void rule8_aLossOnOneRouteIsNoGapOnAnother() {
        LocalNetwork other = LocalNetwork.create();
        PubSub node = node(builder -> builder.route("other", other.adapter()));
        Recorder hit = subscribe(node, "other");
        Recorder spared = subscribe(node, "t");
        other.wipe();
        hit.expect(GAP);
        send(node(), "t", "fine");
        spared.expect("fine");
        assertThat(spared.linesWithStaleness()).doesNotContain(STALE);
    }

    @Test
    void rule7_aPatternOverTwoRoutesIsStaleUntilBothAreBack() {
        LocalNetwork other = LocalNetwork.create();
        PubSub node = node(builder -> builder.route("other", other.adapter()));
        Recorder both = recorder();
        node.onPattern("*").subscribe(both);
        Recorder one = subscribe(node, "t");
        other.stop();
        both.awaitLine(STALE);
        network.stop();
        one.awaitLine(STALE);
        network.start();
        one.awaitLine(FRESH);
        send(node(), "t", "half");
        both.awaitLine("half");
        other.start();
        both.awaitLine(FRESH);
        assertThat(both.linesWithStaleness()).containsExactly(STALE, "half", FRESH);
    }
}
