package dev.pubsub.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.Dispatcher;
import dev.pubsub.Message;
import dev.pubsub.PubSub;
import dev.pubsub.Subscription;
import dev.pubsub.spi.Slice;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** What a node must let go of. Alone, since each test collects garbage until it has. */
@Isolated
class MemoryTest extends Rig {
    private static void awaitCollected(WeakReference<?> reference) {
        await().pollInterval(Duration.ofMillis(200)).until(() -> {
            System.gc();
            return reference.refersTo(null);
        });
    }

    private String pushFromSender(PubSub node, int number) {
        String sender = "sender" + number;
        spy(node).receiver.receive(new Slice(sender, 1, 0, "t", Slice.Kind.MESSAGES, List.of(new byte[0])), null);
        return sender;
    }

    @Test
    void rule9_aQueuedMessageDoesNotPinTheRestOfItsBatch() {
        useLogOf(1 << 20);
        PubSub node = node();
        PubSub sender = node();
        Recorder blocked = recorder().blocking();
        node.subscribe("small", blocked);
        node.subscribe("large", message -> {});
        inOneBatch(sender, () -> {
            broadcastAll(sender, "small", List.of("running", "queued"));
            sender.broadcast("large", new byte[200_000]);
        });
        WeakReference<byte[]> large = new WeakReference<>(
                spy(sender).lastBatch.slices().get(1).payloads().get(0));
        roll(sender, 1 << 20);
        awaitCollected(large);
        blocked.release();
        blocked.expect("running", "queued");
    }

    @Test
    void rule9_anEmptyQueueKeepsNoMessage() {
        PubSub node = build(builder());
        CompletableFuture<WeakReference<Message>> queued = new CompletableFuture<>();
        node.subscribe("t", message -> queued.complete(new WeakReference<>(message)));
        node.on("t").inline().subscribe(message -> {});
        node.broadcast("t", "x");
        awaitCollected(done(queued));
    }

    @Test
    void rule2_aClosedSubscriptionIsLetGoEvenInAnOutage() {
        PubSub node = node();
        Subscription listening =
                node.on("t").name("ada").withPresence().fromNow().subscribe(new Recorder());
        send(node, "t", "x");
        cut(node);
        Recorder waiting = new Recorder();
        node.on("u").name("bob").subscribeAsync(waiting).cancel(false);
        listening.close();
        List<WeakReference<?>> closed = List.of(new WeakReference<>(listening), new WeakReference<>(waiting));
        listening = null;
        waiting = null;
        closed.forEach(MemoryTest::awaitCollected);
    }

    @Test
    void rule3_theTableOfSendersForgetsOldOnes() {
        PubSub node = node(new Spy(network.adapter(), Set.of()), builder -> builder);
        AtomicInteger received = new AtomicInteger();
        node.subscribe("t", message -> received.incrementAndGet());
        WeakReference<String> first = new WeakReference<>(pushFromSender(node, 0));
        IntStream.range(1, 30_000).forEach(number -> pushFromSender(node, number));
        await().until(() -> received.get() == 30_000);
        awaitCollected(first);
    }

    /** Copying the topic's subscribers at each change would move some hundred gigabytes. */
    @Test
    void rule12_churnCostsNoMoreOnACrowdedTopic() {
        PubSub node = build(builder());
        AtomicInteger received = new AtomicInteger();
        Dispatcher counting = message -> received.incrementAndGet();
        done(runInThread(() -> {
            IntStream.range(0, 200_000).forEach(i -> node.on("t").inline().subscribe(counting));
            IntStream.range(0, 200_000)
                    .forEach(i -> node.subscribe("t", counting).close());
        }));
        node.broadcast("t", "x");
        assertThat(received).hasValue(200_000);
    }
}
