package dev.pubsub.testkit;

import static dev.pubsub.spi.Adapter.Capability.PLAIN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pubsub.Message;
import dev.pubsub.PubSubException;
import dev.pubsub.Subscription;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.junit.jupiter.api.Test;

/** Which subscribers a message reaches, and that it arrives unchanged: rules 1, 2, 12 and 13. */
interface RoutingRules {

    @Test
    default void rule01_aTopicTravelsOnlyOnItsRoute(Testbed bed) {
        Testbed admin = bed.elsewhere();
        TestNode a = bed.node(builder -> builder.route("admin:*", admin.adapter()));
        TestNode b = bed.node(builder -> builder.route("admin:*", admin.adapter()));
        TestNode unrouted = bed.node();
        String user = bed.beside("admin:1", "user:");
        Recorder both = Recorder.of(b.bus().onPattern("*"));
        Recorder one = Recorder.of(unrouted.bus().onPattern("*"));

        a.send("admin:1", "admin");
        both.expect("admin");
        a.send(user, "user");
        both.expect("admin", "user");

        if (bed.has(PLAIN)) {
            // Plain channels have no namespaces, so the two routes are one.
            one.expect("admin", "user");
        } else {
            one.expect("user");
            unrouted.send("admin:1", "on the wrong route");
            unrouted.send(user, "end");
            both.expect("admin", "user", "end");
        }
    }

    @Test
    default void rule01_aTopicWithNoRouteStaysInTheProcess(Testbed bed) {
        TestNode a = bed.node("shared:*", builder -> builder);
        String shared = bed.beside("private", "shared:");
        Recorder here = a.listen("private");
        Recorder there = Recorder.of(bed.node().bus().onPattern("*"));

        a.send("private", "secret");
        a.bus().broadcastLocal(shared, "local");
        a.send(shared, "end");

        here.expect("secret");
        there.expect("end");
    }

    @Test
    default void rule01_globsMeanTheSameOnEveryBackend(Testbed bed) {
        TestNode a = bed.node();
        Map<String, List<String>> matches = Map.of(
                "a?c", List.of("abc", "a\uD83D\uDE00c", "a*c"),
                "a\\**", List.of("a*c"),
                "[ab]*", List.of("[ab]c"),
                "b\\\\*", List.of("b\\c"),
                "n\0.$*", List.of("n\0.$c"),
                "*bc", List.of("abc", "bc", "abbc"));
        Map<String, Recorder> heard = new HashMap<>();
        // A node each, so that the backend is not simply asked for everything.
        matches.keySet()
                .forEach(glob -> heard.put(glob, Recorder.of(bed.node().bus().onPattern(glob))));

        for (String topic : List.of("ac", "abc", "a\uD83D\uDE00c", "a*c", "[ab]c", "bc", "b\\c", "n\0.$c", "abbc")) {
            a.bus().broadcast(topic, topic);
        }

        heard.forEach((glob, recorder) -> Wait.untilAsserted(
                () -> assertThat(recorder.texts()).as(glob).containsExactlyInAnyOrderElementsOf(matches.get(glob))));
    }

    @Test
    default void rule02_aBroadcastRightAfterSubscribeIsNeverMissed(Testbed bed) {
        TestNode a = bed.node();
        TestNode b = bed.node();

        Testbed.inParallel(40, thread -> {
            for (int round = 0; round < 25; round++) {
                String topic = "t:" + thread + ":" + round;
                Recorder heard = b.listen(topic);
                a.bus().broadcast(topic, "now");
                heard.expect("now");
                heard.subscription().close();
            }
        });
    }

    @Test
    default void rule02_firstSubscriptionsAtOnceShareOneLink(Testbed bed) {
        TestNode b = bed.node();
        Deque<Recorder> heard = new ConcurrentLinkedDeque<>();

        Testbed.inParallel(2, thread -> heard.add(b.listen("t")));
        bed.node().send("t", "one", "two");

        heard.getFirst().expect("one", "two");
        heard.getLast().expect("one", "two");
        assertThat(b.faults().connects()).isLessThanOrEqualTo(bed.partitions());
    }

    @Test
    default void rule02_aSubscriptionOpenedAsTheLastOneClosesReceives(Testbed bed) {
        TestNode a = bed.node();
        TestNode b = bed.node();
        Deque<Recorder> opened = new ConcurrentLinkedDeque<>(List.of(b.listen("t")));

        for (String round : TestNode.numbers(0, 30)) {
            Subscription last = opened.getLast().subscription();
            List<Runnable> race = List.of(last::close, () -> opened.add(b.listen("t")));
            Testbed.inParallel(2, thread -> race.get(thread).run());
            a.send("t", round);
            opened.getLast().expect(round);
        }
    }

    @Test
    default void rule12_interestLastsFromTheFirstSubscriberToTheLast(Testbed bed) {
        TestNode a = bed.node();
        TestNode b = bed.node();
        assertThat(b.faults().listensTo("t")).isFalse();
        Recorder leaves = b.listen("t");
        Recorder stays = b.listen("t");

        leaves.subscription().close();
        // Interests change in order, so a wrong unsubscribe has been sent when this returns.
        b.listen(bed.beside("t", "later"));
        a.send("t", "one");
        stays.expect("one");
        leaves.expect();

        stays.subscription().close();
        Wait.until("the adapter is asked to unsubscribe", () -> !b.faults().listensTo("t"));
        Recorder returns = b.listen("t");
        a.send("t", "two");
        returns.expect("two");
    }

    @Test
    default void rule12_droppingOneInterestKeepsThoseThatOverlapIt(Testbed bed) {
        TestNode a = bed.node();
        TestNode b = bed.node();
        Recorder wide = Recorder.of(b.bus().onPattern("a*"));
        Recorder narrow = Recorder.of(b.bus().onPattern("a:*"));
        Recorder exact = b.listen("a:1");

        wide.subscription().close();
        b.listen(bed.beside("a:1", "x"));
        a.send("a:1", "one");
        narrow.expect("one");

        narrow.subscription().close();
        b.listen(bed.beside("a:1", "y"));
        a.send("a:1", "two");
        exact.expect("one", "two");
    }

    @Test
    default void rule13_anyTopicArrivesUnchanged(Testbed bed) {
        TestNode a = bed.node();
        TestNode b = bed.node();
        List<String> topics = List.of(
                "a",
                "A",
                " a ",
                "*",
                "?",
                "[a]",
                "\\",
                "{a}",
                "}{",
                "$a.b",
                "a\0",
                "a\0b",
                "\r\n",
                "\u00e9",
                "e\u0301",
                "\uD83D\uDE00",
                "x".repeat(1024),
                "\uD83D\uDE00".repeat(256));
        List<Recorder> heard = topics.stream().map(b::listen).toList();

        topics.forEach(topic -> a.bus().broadcast(topic, topic));
        topics.forEach(topic -> a.bus().broadcast(topic, "end"));

        for (int i = 0; i < topics.size(); i++) {
            heard.get(i).expect(topics.get(i), "end");
            assertThat(heard.get(i).messages()).extracting(Message::topic).containsOnly(topics.get(i));
        }
    }

    @Test
    default void rule13_anyPayloadArrivesUnchanged(Testbed bed) {
        TestNode a = bed.node();
        Recorder heard = bed.node().listen("t");
        byte[] largest = new byte[a.faults().maxPayload()];
        new Random(13).nextBytes(largest);
        List<byte[]> payloads =
                List.of(new byte[0], new byte[] {0}, largest, new byte[] {-1, -2, '\r', '\n'}, new byte[0]);

        for (byte[] payload : payloads) {
            byte[] reused = payload.clone();
            a.bus().broadcast("t", reused);
            new Random(31).nextBytes(reused);
        }
        a.send("t", "end");

        assertThat(heard.await("end").size()).isEqualTo(payloads.size() + 1);
        for (int i = 0; i < payloads.size(); i++) {
            assertThat(heard.messages().get(i).bytes()).isEqualTo(payloads.get(i));
        }
    }

    @Test
    default void rule13_whatIsTooLargeIsRefusedAndHarmsNothing(Testbed bed) {
        bed.useSmallLog();
        TestNode a = bed.node();
        Recorder heard = bed.node().listen("t");
        int limit = a.faults().maxPayload();

        assertThatThrownBy(() -> a.bus().broadcast("t", new byte[limit + 1])).isInstanceOf(PubSubException.class);
        assertThatThrownBy(() -> a.bus().broadcast("x".repeat(1025), "")).isInstanceOf(PubSubException.class);
        a.send("t", "end");

        heard.expect("end");
    }
}
