package dev.pubsub.testkit;

import static dev.pubsub.spi.Adapter.Capability.LOG;
import static dev.pubsub.spi.Adapter.Capability.PLAIN;
import static dev.pubsub.testkit.Recorder.GAP;
import static dev.pubsub.testkit.TestNode.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pubsub.PubSubException;
import dev.pubsub.Subscription;
import dev.pubsub.testkit.FaultyAdapter.Trap;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What holds when links break: rules 5 to 8, and the parts of 2 and 3 that concern faults. */
interface OutageRules {

    @Test
    default void rule02_inAnOutageSubscribeThrowsAndSubscribeAsyncWaits(Testbed bed) {
        TestNode b = bed.node(builder -> builder.timeout(Duration.ofMillis(200)));
        Wait.until("the node connects", () -> b.bus().stats().connected());
        b.faults().disconnect();
        Recorder refused = new Recorder(message -> {});
        Recorder waiting = new Recorder(message -> {});

        assertThatThrownBy(() -> b.bus().subscribe("t", refused)).isInstanceOf(PubSubException.class);
        assertThat(b.bus().stats().subscriptions()).isZero();
        CompletableFuture<Subscription> listening = b.bus().on("t").subscribeAsync(waiting);
        b.bus().broadcastLocal("t", "local");
        waiting.expect("local");
        assertThat(listening).isNotDone();

        b.faults().heal();
        Wait.result(listening);
        bed.node().send("t", "remote");
        assertThat(waiting.await("remote")).containsOnlyOnce("local", "remote");
        assertThat(waiting.staleness()).startsWith(true).endsWith(false);
        refused.expect();
    }

    @Test
    default void rule03_aLostAnswerCausesNoSecondCopy(Testbed bed) {
        TestNode a = bed.node();
        TestNode b = bed.node();
        Recorder heard = b.listen("t");

        sendThrough(Trap.LOSE_ANSWER, a, bed);

        heard.expect("before", "struck", "after");
        if (bed.has(LOG)) {
            Recorder.of(b.bus().on("t").fromStart()).expect("before", "struck", "after");
        }
    }

    @Test
    default void rule06_aBatchThatNeverArrivedIsSentAgain(Testbed bed) {
        Recorder heard = bed.node().listen("t");

        sendThrough(Trap.LOSE_BATCH, bed.node(), bed);

        heard.expect(bed.has(PLAIN) ? List.of("before", "after") : List.of("before", "struck", "after"));
    }

    @Test
    default void rule05_ownSubscribersDoNotWaitForTheBackend(Testbed bed) {
        TestNode a = bed.node();
        Recorder own = a.listen("t");
        disconnect(a, own);

        a.bus().broadcast("t", "broadcast");
        a.bus().broadcastLocal("t", "local");

        // With no sender to tell an echo by, a plain route leaves local delivery to the backend.
        own.expect(bed.has(PLAIN) ? List.of("local") : List.of("broadcast", "local"));
    }

    @Test
    default void rule06_whatIsAcceptedInAnOutageIsSentAfterwards(Testbed bed) {
        TestNode a = bed.node();
        Recorder heard = bed.node().listen("t");
        disconnect(a, a.listen(bed.beside("t", "own")));

        CompletableFuture<Void> stored = a.queue("t", numbers(0, 1000));
        int attempts = a.faults().connects();
        Wait.until("the node tries again", () -> a.faults().connects() > attempts);
        assertThat(stored).isNotDone();
        a.faults().heal();

        Wait.result(stored);
        heard.expect(numbers(0, 1000));
    }

    @Test
    default void rule07_anOutageIsReplayedOrWithNoLogIsAGap(Testbed bed) {
        TestNode a = bed.node();
        TestNode b = bed.node();
        Recorder exact = b.listen("t:1");
        Recorder pattern = Recorder.of(b.bus().onPattern("t:*"));
        disconnect(b, exact);

        a.send("t:1", "missed 1");
        a.send("t:1", "missed 2");
        b.faults().heal();
        awaitFresh(exact);
        awaitFresh(pattern);
        a.send("t:1", "live");

        if (bed.has(LOG)) {
            exact.expect("missed 1", "missed 2", "live");
            pattern.expect("missed 1", "missed 2", "live");
        } else {
            exact.expect(GAP, "live");
            assertThat(pattern.await("live")).startsWith(GAP).containsOnly(GAP, "live");
        }
    }

    @Test
    default void rule07_cutsUnderLoadAndDuringTheResubscribeLoseNothingSilently(Testbed bed) {
        TestNode a = bed.node();
        TestNode b = bed.node();
        Recorder heard = b.listen("t");
        AtomicBoolean cutting = new AtomicBoolean(true);
        AtomicInteger sent = new AtomicInteger();
        CompletableFuture<Void> load = Threads.spawn(() -> {
            while (cutting.get()) {
                a.send("t", numbers(sent.get(), sent.addAndGet(5)));
                // Keeps the load within any log, however quick the backend.
                Thread.sleep(1);
            }
        });

        try {
            for (int round = 0; round < 3; round++) {
                int seen = heard.messages().size();
                Wait.until("messages flow", () -> heard.messages().size() > seen);
                if (round == 1) {
                    b.faults().arm(Trap.CUT_IN_SUBSCRIBE);
                }
                b.faults().cut();
                b.faults().awaitSprung(Trap.CUT_IN_SUBSCRIBE);
                // Returns once the node listens again.
                b.listen("t").subscription().close();
            }
        } finally {
            cutting.set(false);
        }
        Wait.result(load);
        a.send("t", Integer.toString(sent.getAndIncrement()));

        expectAll(heard, sent.get(), bed);
    }

    @Test
    default void rule07_aCutBetweenTwoSlicesOfABatchCompletesBothTopics(Testbed bed) {
        TestNode a = bed.node();
        TestNode b = bed.node();
        List<String> topics = List.of("t", bed.beside("t", "u"));
        List<Recorder> heard = topics.stream().map(b::listen).toList();
        String unheard = bed.beside("t", "unheard");

        a.sendAsOneBatch(unheard, () -> {
            topics.forEach(topic -> a.queue(topic, numbers(0, 3)));
            b.faults().arm(Trap.CUT_AFTER_SLICE);
        });
        b.faults().awaitSprung(Trap.CUT_AFTER_SLICE);
        heard.forEach(OutageRules::awaitFresh);
        topics.forEach(topic -> a.send(topic, "3"));

        heard.forEach(recorder -> expectAll(recorder, 4, bed));
    }

    @Test
    default void rule07_whatASilentLinkDroppedIsReplayedOrIsAGap(Testbed bed) {
        TestNode a = bed.node();
        TestNode b = bed.node();
        Recorder heard = b.listen("t");
        a.send("t", "0");
        heard.expect("0");

        b.faults().silence();
        a.send("t", "1");
        // Core would notice by itself, but only after seconds that tell nothing about the adapter.
        b.faults().cut();
        awaitFresh(heard);
        a.send("t", "2");

        heard.expect("0", bed.has(LOG) ? "1" : GAP, "2");
    }

    @Test
    default void rule08_anOutageLongerThanTheLogIsOneGap(Testbed bed) {
        bed.useSmallLog();
        TestNode a = bed.node();
        TestNode b = bed.node();
        Recorder heard = b.listen("t");
        disconnect(b, heard);

        a.send("t", "rolled out");
        a.overfill(bed.beside("t", "noise"));
        a.send("t", "still held");
        b.faults().heal();
        awaitFresh(heard);
        a.send("t", "live");

        heard.expect(bed.has(LOG) ? List.of(GAP, "still held", "live") : List.of(GAP, "live"));
        assertThat(heard.gaps().get(0).topic()).isEqualTo("t");
        assertThat(heard.gaps().get(0).reason()).isNotBlank();
    }

    @Test
    default void rule08_otherTopicsRollingTheLogOverCauseNoGap(Testbed bed) {
        bed.useSmallLog();
        TestNode a = bed.node();
        TestNode b = bed.node();
        String noise = bed.beside("quiet", "noise");
        String pace = bed.beside("quiet", "pace");
        Recorder quiet = b.listen("quiet");
        Recorder keepingUp = b.listen(pace);

        for (String round : numbers(0, Testbed.FILLERS)) {
            a.bus().broadcast(noise, Testbed.FILLER);
            a.send(pace, round);
            keepingUp.await(round);
        }
        a.send("quiet", "one");
        quiet.expect("one");
    }

    /** Sends three messages, of which the second meets the trap. A plain route fails that one, and never resends it. */
    private static void sendThrough(Trap trap, TestNode sender, Testbed bed) {
        sender.send("t", "before");
        sender.faults().arm(trap);
        if (bed.has(PLAIN)) {
            assertThatThrownBy(() -> sender.send("t", "struck")).hasCauseInstanceOf(PubSubException.class);
        } else {
            sender.send("t", "struck");
        }
        sender.faults().awaitSprung(trap);
        sender.send("t", "after");
    }

    private static void expectAll(Recorder heard, int count, Testbed bed) {
        if (bed.has(LOG)) {
            heard.expect(numbers(0, count));
        } else {
            heard.expectNumbersOrGaps(count);
        }
    }

    private static void disconnect(TestNode node, Recorder subscriber) {
        node.faults().disconnect();
        Wait.until("the subscription is stale", () -> subscriber.staleness().contains(true));
    }

    private static void awaitFresh(Recorder subscriber) {
        Wait.untilAsserted(
                () -> assertThat(subscriber.staleness()).contains(true).endsWith(false));
    }
}
