package dev.pubsub.testkit;

import static dev.pubsub.spi.Adapter.Capability.LOG;
import static dev.pubsub.testkit.Recorder.GAP;
import static dev.pubsub.testkit.TestNode.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pubsub.Inbox;
import dev.pubsub.Message;
import dev.pubsub.MessageId;
import dev.pubsub.PubSubException;
import dev.pubsub.Subscription;
import dev.pubsub.SubscriptionBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Log-fed subscriptions: rule 11, and the gaps of rule 8 that a reader of the log meets. */
@Needs(LOG)
interface ResumeRules {

    @Test
    default void rule11_afterEveryIdComesExactlyTheRest(Testbed bed) {
        TestNode a = bed.node();
        String other = bed.beside("t", "other");
        Recorder first = Recorder.of(a.bus().on("t").fromNow());
        for (int batch = 0; batch < 3; batch++) {
            List<String> texts = numbers(batch * 5, batch * 5 + 5);
            a.sendAsOneBatch(other, () -> {
                a.bus().broadcast(other, "an earlier slice");
                a.queue("t", texts);
            });
        }
        first.expect(numbers(0, 15));

        TestNode b = bed.node();
        List<Recorder> resumed = first.messages().stream()
                .map(message -> Recorder.of(b.bus().on("t").after(saved(message))))
                .toList();
        a.send("t", "15");

        for (int i = 0; i < resumed.size(); i++) {
            resumed.get(i).expect(numbers(i + 1, 16));
        }
        Recorder again = Recorder.of(
                b.bus().on("t").after(saved(resumed.get(14).messages().get(0))));
        a.send("t", "16");
        again.expect("16");
    }

    @Test
    default void rule11_fromStartGivesTheLogAndFromNowOnlyWhatFollows(Testbed bed) {
        TestNode a = bed.node();
        Recorder onAnEmptyLog = Recorder.of(a.bus().on("t").fromStart());
        a.send("t", "old");

        TestNode b = bed.node();
        Recorder fromStart = Recorder.of(b.bus().on("t").fromStart());
        Recorder fromNow = Recorder.of(b.bus().on("t").fromNow());
        MessageId start = lastId(fromNow.subscription());
        b.send("t", "new");

        onAnEmptyLog.expect("old", "new");
        fromStart.expect("old", "new");
        fromNow.expect("new");
        Recorder.of(a.bus().on("t").after(start)).expect("new");
    }

    @Test
    default void rule11_logFedSubscribersSeeOneOrderAndTheSameIds(Testbed bed) {
        List<TestNode> nodes = List.of(bed.node(), bed.node(), bed.node());
        List<Recorder> heard = new ArrayList<>();
        nodes.forEach(node -> heard.add(Recorder.of(node.bus().on("t").fromNow())));

        Testbed.inParallel(3, node -> {
            for (int i = node * 100; i < node * 100 + 100; i += 5) {
                nodes.get(node).send("t", numbers(i, i + 5));
            }
        });
        nodes.get(0).send("t", "300");
        heard.add(Recorder.of(nodes.get(1).bus().on("t").fromStart()));

        List<String> order = heard.get(0).await("300");
        assertThat(order).containsExactlyInAnyOrderElementsOf(numbers(0, 301));
        for (Recorder recorder : heard) {
            recorder.expect(order);
            assertThat(ids(recorder)).doesNotHaveDuplicates().isEqualTo(ids(heard.get(0)));
        }
    }

    @Test
    default void rule11_aResumeUnderLoadJoinsTheLiveFeedWithoutASeam(Testbed bed) {
        TestNode a = bed.node();
        TestNode b = bed.node();
        List<Recorder> heard = new ArrayList<>();

        for (int i = 0; i < 10_000; i += 1000) {
            a.queue("t", numbers(i, i + 1000));
            heard.add(Recorder.of(b.bus().on("t").fromStart()));
        }

        heard.forEach(recorder -> recorder.expect(numbers(0, 10_000)));
    }

    @Test
    default void rule11_aNodeThatIsBehindTheIdRepeatsNothing(Testbed bed) {
        TestNode a = bed.node();
        TestNode behind = bed.node();
        Recorder ahead = Recorder.of(a.bus().on("t").fromNow());
        behind.listen("t");
        behind.faults().freeze();
        numbers(0, 4).forEach(text -> a.send("t", text));
        ahead.expect(numbers(0, 4));

        Recorder resumed = new Recorder(message -> {});
        CompletableFuture<Subscription> listening =
                behind.bus().on("t").after(saved(ahead.messages().get(2))).subscribeAsync(resumed);
        behind.faults().heal();
        Wait.result(listening);
        a.send("t", "4");

        resumed.expect("3", "4");
    }

    @Test
    default void rule11_lastIdNeverPassesAFailedOrUnfinishedDispatch(Testbed bed) {
        TestNode a = bed.node();
        TestNode b = bed.node();
        AtomicInteger offers = new AtomicInteger();
        CompletableFuture<Void> gate = bed.gate();
        Recorder heard = Recorder.of(b.bus().on("t").fromNow(), message -> {
            if (message.text().equals("1")) {
                if (offers.incrementAndGet() == 1) {
                    throw new IllegalStateException("thrown on purpose");
                }
                gate.join();
            }
        });

        a.send("t", numbers(0, 3));
        Wait.until("the message is offered again", () -> offers.get() == 2);

        Recorder.of(a.bus().on("t").after(lastId(heard.subscription()))).expect("1", "2");
        gate.complete(null);
        heard.expect(numbers(0, 3));
    }

    @Test
    default void rule11_lastIdAdvancesOnAQuietTopic(Testbed bed) {
        bed.useSmallLog();
        TestNode a = bed.node();
        TestNode b = bed.node();
        String noise = bed.beside("quiet", "noise");
        Subscription quiet = Recorder.of(b.bus().on("quiet").fromNow()).subscription();

        for (int round = 0; round < Testbed.FILLERS; round++) {
            MessageId before = lastId(quiet);
            a.send(noise, Testbed.FILLER);
            // A new interest makes core mark at once, which it otherwise does every few seconds.
            b.listen(bed.beside("quiet", round + ":"));
            Wait.until("lastId advances", () -> !lastId(quiet).equals(before));
        }
        quiet.close();
        a.send("quiet", "next");

        Recorder.of(a.bus().on("quiet").after(lastId(quiet))).expect("next");
    }

    @Test
    default void rule11_anInboxResumesAfterWhatItsPollsReturned(Testbed bed) {
        TestNode a = bed.node();
        Inbox inbox = bed.node().bus().on("t").fromNow().inbox();
        a.send("t", numbers(0, 3));

        assertThat(inbox.poll(1, Wait.LIMIT).messages())
                .extracting(Message::text)
                .containsExactly("0");
        inbox.close();

        Recorder.of(a.bus().on("t").after(lastId(inbox))).expect("1", "2");
    }

    @Test
    default void rule11_aPatternResumesOnExactlyOneLog(Testbed bed) {
        TestNode a = bed.node();
        SubscriptionBuilder pattern = bed.node().bus().onPattern("t:*").fromStart();
        if (bed.partitions() > 1) {
            assertThatThrownBy(pattern::inbox)
                    .isInstanceOf(PubSubException.class)
                    .hasMessageContaining("log");
            return;
        }
        a.sendAsOneBatch("other", () -> numbers(0, 4).forEach(n -> a.bus().broadcast("t:" + n, n)));
        Recorder all = Recorder.of(pattern);
        Wait.untilAsserted(() -> assertThat(all.texts()).containsExactlyInAnyOrderElementsOf(numbers(0, 4)));

        Recorder rest =
                Recorder.of(a.bus().onPattern("t:*").after(saved(all.messages().get(1))));

        rest.expect(all.texts().subList(2, 4));
    }

    @Test
    default void rule13_emptyAndLargestPayloadsComeBackFromTheLog(Testbed bed) {
        bed.useSmallLog();
        TestNode a = bed.node();
        String topic = "$a.\0*\uD83D\uDE00";
        List<String> texts = List.of("", "\0", "x".repeat(a.faults().maxPayload()), "");

        a.send(topic, texts);

        Recorder.of(bed.node().bus().on(topic).fromStart()).expect(texts);
    }

    @Test
    default void rule08_anIdThatRolledOutIsOneGapAndFromStartIsNone(Testbed bed) {
        bed.useSmallLog();
        TestNode a = bed.node();
        MessageId old = currentId(a);
        a.send("t", "rolled out");
        a.overfill(bed.beside("t", "noise"));
        a.send("t", "still held");

        TestNode b = bed.node();
        Recorder resumed = Recorder.of(b.bus().on("t").after(old));
        Recorder fromStart = Recorder.of(b.bus().on("t").fromStart());
        a.send("t", "live");

        resumed.expect(GAP, "still held", "live");
        fromStart.expect("still held", "live");
    }

    @Test
    default void rule08_anIdOfAnotherLogIsAGap(Testbed bed) {
        TestNode stranger = bed.elsewhere().node();
        stranger.send("t", "theirs");
        TestNode a = bed.node();
        numbers(0, 3).forEach(text -> a.send("t", text));

        Recorder resumed = Recorder.of(a.bus().on("t").after(currentId(stranger)));

        resumed.expect(GAP, "0", "1", "2");
    }

    @Test
    default void rule08_aSubscriberThatLagsPastTheLogIsToldWhere(Testbed bed) {
        bed.useSmallLog();
        TestNode a = bed.node();
        CompletableFuture<Void> gate = bed.gate();
        Recorder slow = Recorder.of(bed.node().bus().on("t").fromNow().queueLimit(2, 1 << 20), message -> gate.join());
        String noise = bed.beside("t", "noise");

        for (String text : numbers(0, 2 * Testbed.FILLERS)) {
            a.bus().broadcast(noise, Testbed.FILLER);
            a.send("t", text);
        }
        gate.complete(null);

        slow.expectNumbersOrGaps(2 * Testbed.FILLERS);
        assertThat(slow.gaps()).isNotEmpty();
    }

    private static MessageId currentId(TestNode node) {
        try (Inbox inbox = node.bus().on("t").fromNow().inbox()) {
            return lastId(inbox);
        }
    }

    private static List<MessageId> ids(Recorder recorder) {
        return recorder.messages().stream().map(ResumeRules::saved).toList();
    }

    /** The message's id, after the trip through text that a checkpoint makes. */
    private static MessageId saved(Message message) {
        return MessageId.parse(message.id().orElseThrow().toString());
    }

    private static MessageId lastId(Subscription subscription) {
        return subscription.lastId().orElseThrow();
    }
}
