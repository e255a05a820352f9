package dev.pubsub.rules;

import static dev.pubsub.rules.Recorder.GAP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.PubSub;
import dev.pubsub.SubscriptionBuilder;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code queuedMessages} counts the message being dispatched too, so it may be one over a limit. */
class SlowSubscriberTest extends Rig {
    private static final int MIB = 1 << 20;

    /** Subscribes, and returns once the dispatcher is stuck in the message "0". */
    private Recorder stuck(SubscriptionBuilder subscription, PubSub sender) {
        Recorder recorder = recorder().blocking();
        subscription.subscribe(recorder);
        send(sender, "t", "0");
        recorder.expect("0");
        return recorder;
    }

    @Test
    void rule9_aHundredThousandRemoteMessagesWaitInTheLogAndArriveInOrder() {
        PubSub node = node();
        PubSub sender = node();
        Recorder slow = stuck(node.on("t"), sender);
        Recorder witness = subscribe(node, "witness");
        broadcastAll(sender, "t", numbers(1, 100_000));
        sender.flush();
        send(sender, "witness", "flows");
        witness.expect("flows");
        assertThat(node.stats().queuedMessages()).isLessThanOrEqualTo(1 + 65_536);
        slow.release();
        await().until(() -> slow.count() >= 100_000);
        slow.expect(numbers(0, 100_000));
        assertThat(spy(node).calls("read")).isPositive();
    }

    @Test
    void rule9_aHundredThousandLocalMessagesWaitForRoomAndArriveInOrder() {
        PubSub node = build(builder());
        Recorder slow = stuck(node.on("t"), node);
        Future<?> sending = runInThread(() -> broadcastAll(node, "t", numbers(1, 100_000)));
        await().until(() -> node.stats().queuedMessages() >= 65_000);
        stays().until(() -> !sending.isDone() && node.stats().queuedMessages() <= 1 + 65_536);
        slow.release();
        done(sending);
        node.flush();
        assertThat(slow.lines()).isEqualTo(numbers(0, 100_000));
    }

    @Test
    void rule9_aDispatcherBlockedForGoodHoldsUpNoOtherTopicAndNoRemoteMessageOfItsOwn() {
        PubSub node = node();
        PubSub sender = node();
        stuck(node.on("t").queueLimit(4, MIB), sender);
        Recorder sameTopic = subscribe(node, "t");
        Recorder otherTopic = subscribe(node, "u");
        broadcastAll(sender, "t", numbers(0, 5000));
        broadcastAll(node, "u", numbers(0, 5000));
        sameTopic.expect(numbers(0, 5000));
        otherTopic.expect(numbers(0, 5000));
    }

    @Test
    void rule9_aLocalBroadcastToAFullQueueThrowsAfterTheTimeoutAndNobodyGetsIt() {
        PubSub node = impatientNode();
        awaitConnected(node);
        Recorder fast = subscribe(node, "t");
        Recorder remote = subscribe(node(), "t");
        Recorder slow = stuck(node.on("t").queueLimit(4, MIB), node);
        refusal(() -> broadcastAll(node, "t", numbers(1, 10))).hasMessageContaining("'t'");
        int accepted = (int) node.stats().messagesOut();
        assertThat(accepted).isBetween(4, 5);
        refusal(() -> node.broadcastLocal("t", "refused"));
        slow.release();
        node.broadcast("t", Integer.toString(accepted));
        Stream.of(slow, fast, remote).forEach(recorder -> recorder.expect(numbers(0, accepted + 1)));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1000})
    void rule9_theQueueIsBoundedInBytesAndEmptyPayloadsCountAsMessages(int size) {
        PubSub node = build(builder().timeout(SHORT));
        stuck(node.on("t").queueLimit(100, 4096), node);
        refusal(() -> numbers(0, 200).forEach(number -> node.broadcast("t", new byte[size])));
        assertThat(node.stats().queuedMessages()).isEqualTo(1 + (size == 0 ? 100 : 4));
    }

    @Test
    void rule9_aMessageLargerThanTheQueueStillPasses() {
        PubSub node = node();
        Recorder recorder = recorder();
        node.on("t").queueLimit(1, 16).subscribe(recorder);
        send(node, "t", "x".repeat(5000), "local");
        recorder.expect("<large>", "local");
        send(node(), "t", "x".repeat(5000), "remote");
        recorder.expect("<large>", "local", "<large>", "remote");
    }

    @Test
    void rule9_remoteMessagesLeaveRoomForLocalOnesAndTheReplayDoesNotEchoThose() {
        PubSub node = node();
        PubSub sender = node();
        Recorder slow = stuck(node.on("t").queueLimit(100, MIB), sender);
        Recorder witness = subscribe(node, "t");
        numbers(1, 200).forEach(number -> send(sender, "t", number));
        witness.awaitLine("199");
        List<String> own = numbers(1000, 1040);
        broadcastAll(node, "t", own);
        node.broadcastLocal("t", "only here");
        await().until(() -> node.stats().outboxMessages() == 0);
        send(sender, "t", "200");
        slow.release();
        slow.awaitLine("200");
        node.flush();
        assertThat(slow.lines())
                .hasSize(242)
                .containsSubsequence(numbers(0, 201))
                .containsSubsequence(own)
                .containsSubsequence("1039", "only here");
    }

    @Test
    void rule9_aSubscriberThatLagsPastTheLogGetsAGapThenWhatIsHeld() {
        useLogOf(16_384);
        PubSub node = node();
        PubSub sender = node();
        Recorder slow = stuck(node.on("t").queueLimit(2, MIB), sender);
        Recorder fast = subscribe(node, "t");
        for (String number : numbers(1, 10)) {
            send(sender, "t", number);
        }
        roll(sender, 16_384);
        send(sender, "t", "held");
        fast.awaitLine("held");
        slow.release();
        slow.awaitLine("held");
        int queued = slow.lines().indexOf(GAP);
        assertThat(slow.lines()).startsWith(numbers(0, queued).toArray(String[]::new));
        assertThat(slow.lines().subList(queued, slow.lines().size())).containsExactly(GAP, "held");
        assertThat(fast.gaps()).isEmpty();
    }

    @Test
    void rule9_aLaggardCatchesUpAcrossAnOutage() {
        PubSub node = node();
        PubSub sender = node();
        Recorder slow = stuck(node.on("t").queueLimit(2, MIB), sender);
        numbers(1, 20).forEach(number -> send(sender, "t", number));
        cut(node);
        slow.release();
        numbers(20, 40).forEach(number -> send(sender, "t", number));
        network.heal(node);
        send(sender, "t", "40");
        slow.expect(numbers(0, 41));
    }

    @Test
    void rule5_aLaggardKeepsGettingLocalMessagesWhileTheBackendIsDown() {
        PubSub node = node();
        PubSub sender = node();
        Recorder slow = stuck(node.on("t").queueLimit(8, MIB), sender);
        Recorder witness = subscribe(node, "t");
        numbers(1, 20).forEach(number -> send(sender, "t", number));
        witness.awaitLine("19");
        cut(node);
        slow.release();
        node.broadcast("t", "local");
        slow.awaitLine("local");
        network.heal(node);
        slow.awaitLine("19");
        assertThat(slow.lines()).hasSize(21).containsSubsequence(numbers(0, 20));
    }

    @Test
    void rule5_flushDoesNotWaitForALogThatALaggardCannotRead() {
        PubSub node = node();
        Recorder slow = recorder().blocking();
        node.on("t").queueLimit(4, 1 << 20).subscribe(slow);
        send(node(), "t", numbers(0, 10).toArray(String[]::new));
        await().until(() -> node.stats().messagesIn() == 10);
        cut(node);
        slow.release();
        node.broadcastLocal("t", "local");
        slow.awaitLine("local");
        stays().until(() -> slow.count() < 11);

        assertThat(timed(node::flush)).isLessThan(PATIENCE);
    }

    @Test
    void rule9_withoutALogWhatDoesNotFitIsAGap() {
        PubSub node = node(new Spy(network.adapter(), Set.of()), builder -> builder);
        PubSub sender = node();
        Recorder slow = stuck(node.on("t").queueLimit(10, MIB), sender);
        Recorder witness = subscribe(node, "t");
        numbers(1, 100).forEach(number -> send(sender, "t", number));
        witness.awaitLine("99");
        slow.release();
        slow.awaitLine(GAP);
        await().until(() -> slow.count() + slow.gaps().get(0).count().orElseThrow() == 100);
    }

    @Test
    void rule9_dropOldestTradesWaitingForAGapWithTheCount() {
        PubSub node = build(builder());
        Recorder slow = stuck(node.on("t").queueLimit(3, MIB).dropOldest(), node);
        broadcastAll(node, "t", numbers(1, 100));
        slow.release();
        slow.expect("0", GAP, "97", "98", "99");
        assertThat(slow.gaps().get(0).count()).hasValue(96);
    }

    @Test
    void rule9_dropOldestAccountsForEveryRemoteMessageAndKeepsTheNewest() {
        PubSub node = node();
        PubSub sender = node();
        Recorder slow = stuck(node.on("t").queueLimit(10, MIB).dropOldest(), sender);
        Recorder witness = subscribe(node, "t");
        broadcastAll(sender, "t", numbers(1, 1000));
        witness.awaitLine("999");
        slow.release();
        slow.awaitLine("999");
        long dropped =
                slow.gaps().stream().mapToLong(gap -> gap.count().orElseThrow()).sum();
        assertThat(dropped).isPositive().isEqualTo(1000L - slow.count());
    }

    @Test
    void rule9_dropOldestNeverDropsAJoin() {
        PubSub node = build(builder());
        Recorder slow = stuck(node.on("t").withPresence().queueLimit(2, MIB).dropOldest(), node);
        node.on("t").name("ada").subscribe(message -> {});
        broadcastAll(node, "t", numbers(1, 100));
        slow.release();
        slow.awaitLine("99");
        slow.awaitLine("join ada");
    }

    @Test
    void rule9_closingAFullSubscriptionFreesTheBroadcastThatWaitsForIt() {
        PubSub node = build(builder().timeout(PATIENCE.multipliedBy(2)));
        Recorder slow = stuck(node.on("t").queueLimit(2, MIB), node);
        Future<?> sending = runInThread(() -> broadcastAll(node, "t", numbers(1, 10)));
        stays().until(() -> !sending.isDone());
        runInThread(() -> node.unsubscribe("t", slow));
        done(sending);
        slow.expect("0");
    }

    @Test
    void rule9_anInterruptEndsTheWaitForRoomAndStaysSet() {
        PubSub node = build(builder().timeout(PATIENCE.multipliedBy(2)));
        stuck(node.on("t").queueLimit(2, MIB), node);
        Future<Boolean> interrupted = inThread(() -> {
            Thread.currentThread().interrupt();
            refusal(() -> broadcastAll(node, "t", numbers(1, 10)));
            return Thread.interrupted();
        });
        assertThat(done(interrupted)).isTrue();
    }

    @Test
    void rule11_aStuckLogFedSubscriptionNeverHoldsUpABroadcast() {
        PubSub node = node();
        Recorder slow = stuck(node.on("t").fromNow().queueLimit(2, MIB), node);
        broadcastAll(node, "t", numbers(1, 1000));
        await().until(() -> node.stats().outboxMessages() == 0);
        slow.release();
        slow.expect(numbers(0, 1000));
    }
}
