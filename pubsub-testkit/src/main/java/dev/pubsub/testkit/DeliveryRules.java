package dev.pubsub.testkit;

import static dev.pubsub.spi.Adapter.Capability.LOG;
import static dev.pubsub.spi.Adapter.Capability.PLAIN;
import static dev.pubsub.testkit.TestNode.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.Message;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Once and in order, whatever dispatchers do, until the node closes: rules 3, 4, 9, 10 and 14. */
interface DeliveryRules {

    @Test
    default void rule03_everyNodeGetsOneCopyAndTheSenderNoEcho(Testbed bed) {
        TestNode a = bed.node();
        TestNode b = bed.node();
        List<Recorder> heard = List.of(a.listen("t"), b.listen("t"), bed.node().listen("t"));

        a.send("t", "from a");
        heard.forEach(recorder -> recorder.await("from a"));
        b.send("t", "from b");

        for (Recorder recorder : heard) {
            recorder.expect("from a", "from b");
            assertThat(recorder.messages())
                    .extracting(Message::sender)
                    .containsExactly(senderOf(a, bed), senderOf(b, bed));
        }
    }

    @Test
    default void rule03_overlappingPatternsGiveOneCopyEach(Testbed bed) {
        TestNode b = bed.node();
        List<Recorder> heard = List.of(
                b.listen("a:1"),
                Recorder.of(b.bus().onPattern("a:*")),
                Recorder.of(b.bus().onPattern("a:?")),
                Recorder.of(b.bus().onPattern("*")));

        bed.node().send("a:1", "same", "same", "end");

        heard.forEach(recorder -> recorder.expect("same", "same", "end"));
    }

    @Test
    default void rule04_oneThreadsBroadcastsKeepTheirOrderOverManyBatches(Testbed bed) {
        TestNode a = bed.node();
        Recorder heard = bed.node().listen("t");

        for (int i = 0; i < 200; i += 10) {
            a.send("t", numbers(i, i + 10));
        }

        heard.expect(numbers(0, 200));
    }

    @Test
    default void rule04_eachThreadsOrderHoldsOnEveryNodeUnderLoad(Testbed bed) {
        List<TestNode> nodes = List.of(bed.node(), bed.node(), bed.node());
        List<Recorder> heard = nodes.stream()
                .map(node -> Recorder.of(node.bus().onPattern("t:*")))
                .toList();
        List<String> sent = numbers(0, 1000);

        Testbed.inParallel(
                6,
                thread -> nodes.get(thread % 3)
                        .send(
                                "t:" + thread % 2,
                                sent.stream().map(n -> thread + "/" + n).toList()));

        for (Recorder recorder : heard) {
            for (String thread : numbers(0, 6)) {
                assertThat(recorder.await(thread + "/999").stream()
                                .filter(text -> text.startsWith(thread + "/") || text.equals(Recorder.GAP))
                                .map(text -> text.substring(text.indexOf('/') + 1))
                                .toList())
                        .isEqualTo(sent);
            }
        }
    }

    @Test
    default void rule09_aBlockedSubscriberHoldsUpNoOtherTopicAndCatchesUp(Testbed bed) {
        TestNode a = bed.node();
        TestNode b = bed.node();
        String other = bed.beside("slow", "other");
        int count = 100_000;
        CompletableFuture<Void> gate = bed.gate();
        Recorder slow = Recorder.of(b.bus().on("slow").queueLimit(1000, 1 << 20), message -> gate.join());
        Recorder quick = b.listen(other);

        a.send("slow", numbers(0, count));
        a.send(other, "flows");
        quick.expect("flows");
        assertThat(b.bus().stats().queuedMessages()).as("what the queues hold").isLessThan(count / 2);
        gate.complete(null);

        if (bed.has(LOG)) {
            a.send("slow", Integer.toString(count));
            slow.expect(numbers(0, count + 1));
        } else {
            slow.await(Recorder.GAP);
            Wait.until("the queue drains", () -> b.bus().stats().queuedMessages() == 0);
            a.send("slow", Integer.toString(count));
            slow.expectNumbersOrGaps(count + 1);
        }
    }

    @Test
    default void rule09_dropOldestTradesMessagesForAGap(Testbed bed) {
        TestNode a = bed.node();
        TestNode b = bed.node();
        String other = bed.beside("t", "other");
        CompletableFuture<Void> gate = bed.gate();
        Recorder heard = Recorder.of(b.bus().on("t").queueLimit(10, 1 << 20).dropOldest(), message -> gate.join());
        Recorder behind = b.listen(other);

        for (int i = 0; i < 100; i += 20) {
            a.send("t", numbers(i, i + 20));
        }
        a.send(other, "all have reached the node");
        behind.expect("all have reached the node");
        gate.complete(null);

        heard.expectNumbersOrGaps(100);
        assertThat(heard.gaps()).isNotEmpty();
    }

    @Test
    default void rule10_deliveryGoesOnAfterADispatcherThrows(Testbed bed) {
        TestNode b = bed.node();
        Recorder heard = Recorder.of(b.bus().on("t"), message -> {
            if (message.text().equals("first")) {
                throw new IllegalStateException("thrown on purpose");
            }
        });

        bed.node().send("t", "first", "second");

        heard.expect("second");
        assertThat(b.bus().stats().dispatcherErrors()).isEqualTo(1);
    }

    @Test
    default void rule10_callbacksMayWaitOnTheBus(Testbed bed) {
        TestNode a = bed.node();
        TestNode b = bed.node();
        Recorder replies = a.listen("reply");
        b.bus().subscribe("request", request -> {
            b.listen("opened in a dispatcher").subscription().close();
            b.send("reply", request.text());
        });

        Wait.result(a.bus().broadcast("request", "one").thenRun(() -> a.send("request", "two")));

        replies.expect("one", "two");
    }

    @Test
    default void rule10_aDispatcherMayBroadcastToItsOwnFullTopic(Testbed bed) {
        TestNode a = bed.node();
        TestNode b = bed.node();
        Recorder remote = a.listen("t");
        b.bus().on("t").queueLimit(2, 1 << 20).subscribe(message -> {
            if (message.text().equals("0")) {
                b.send("t", numbers(1, 20));
            }
        });

        a.send("t", "0");

        // No rule orders two senders, so the request may come anywhere.
        Wait.untilAsserted(() -> assertThat(remote.texts()).hasSize(20).containsSubsequence(numbers(1, 20)));
    }

    @Test
    default void rule14_closeSendsWhatWasAccepted(Testbed bed) {
        Recorder heard = bed.node().listen("t");
        TestNode a = bed.node();
        Recorder own = a.listen("t");

        CompletableFuture<Void> stored = a.queue("t", numbers(0, 5000));
        a.bus().close();
        a.bus().close();

        Wait.result(stored);
        heard.expect(numbers(0, 5000));
        if (!bed.has(PLAIN)) {
            assertThat(own.texts()).isEqualTo(numbers(0, 5000));
        }
        assertThat(a.faults().isClosed()).as("the adapter and its links closed").isTrue();
    }

    @Test
    default void rule14_closeLeavesNoThreadEvenInAnOutageWithADispatcherStuck(Testbed bed) {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        TestNode a = bed.node(builder -> builder.timeout(Duration.ofMillis(500)));
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Void> gate = bed.gate();
        Wait.result(a.bus().on("t").subscribeAsync(message -> {
            entered.complete(null);
            gate.join();
        }));
        a.bus().broadcastLocal("t", "sticks");
        Wait.result(entered);
        a.faults().disconnect();
        CompletableFuture<Void> unsent = a.bus().broadcast("t", "never sent");

        long start = System.nanoTime();
        a.bus().close();

        // The margin is for a busy machine.
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(5));
        Wait.until("the unsent broadcast fails", unsent::isCompletedExceptionally);
        gate.complete(null);
        Wait.until("the adapter and its links close", a.faults()::isClosed);
        Wait.untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !before.contains(thread))
                .filteredOn(thread -> !thread.isDaemon() || thread.getName().startsWith("pubsub-"))
                .as("threads left behind")
                .isEmpty());
    }

    private static Optional<String> senderOf(TestNode node, Testbed bed) {
        return bed.has(PLAIN) ? Optional.empty() : Optional.of(node.bus().nodeId());
    }
}
