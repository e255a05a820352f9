package dev.pubsub.rules;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.PubSub;
import dev.pubsub.local.LocalNetwork;
import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Link;
import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.Slice;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Messages that an adapter appends to the log by itself, as a Redis transaction does. */
class AppendingTest extends Rig {
    private final Link direct = done(network.adapter().connect(0, new Deaf()).toCompletableFuture());
    private long appended;

    @Test
    void rule3_theyReachTheSendersSubscribersOnceAndInOrder() {
        PubSub node = node();
        Recorder local = subscribe(node, "t");
        node.onPattern("*").subscribe(recorder());
        for (int i = 0; i < 50; i += 2) {
            node.broadcast("t", Integer.toString(i));
            append(node, Integer.toString(i + 1));
        }
        local.expect(numbers(0, 50));
    }

    @Test
    void rule4_aLaterBroadcastDoesNotOvertakeThemWhileASubscriptionIsStarting() {
        PubSub node = node();
        awaitConnected(node);
        CompletableFuture<Void> marked = new CompletableFuture<>();
        CompletableFuture<Void> answered = new CompletableFuture<>();
        spy(node).bendOnce("subscribe", subscribe -> {
            spy(node)
                    .bendOnce(
                            "mark",
                            mark -> mark.get().thenCompose(unused -> {
                                marked.complete(null);
                                return answered;
                            }));
            return subscribe.get();
        });
        Recorder local = recorder();
        node.on("t").subscribeAsync(local);
        done(marked);
        network.freeze(node);

        CompletableFuture<Void> stored = new CompletableFuture<>();
        Future<?> sending = runInThread(() -> {
            store(node, "first");
            stored.complete(null);
            spy(node).host.afterAppend("t");
            node.broadcast("t", "second");
        });
        done(stored);
        stays().until(() -> local.count() == 0);
        answered.complete(null);
        network.heal(node);

        done(sending);
        local.expect("first", "second");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void rule4_aLaterBroadcastDoesNotOvertakeThemInTheLogOfAnyAdapter(boolean second) {
        PubSub node = node(builder ->
                second ? builder.route("elsewhere", LocalNetwork.create().adapter()) : builder);
        Recorder lagging = recorder().blocking();
        node.on("t").queueLimit(4, 1 << 20).subscribe(lagging);
        send(node(), "t", numbers(0, 10).toArray(String[]::new));
        append(node, "10");
        node.broadcast("t", "11");
        cut(node);

        lagging.release();
        stays().until(() -> !lagging.lines().contains("11"));
        network.heal(node);

        lagging.expect(numbers(0, 12));
    }

    @Test
    void rule8_oneThatIsTooLateToKeepItsPlaceLeavesAGapThere() {
        PubSub node = impatientNode();
        awaitConnected(node);
        Recorder ordinary = subscribe(node, "t");
        Recorder unconcerned = subscribe(node, "u");
        Recorder logFed = recorder();
        node.on("t").fromNow().subscribe(logFed);
        cut(node);

        append(node, "first");
        node.broadcast("t", "second");
        node.broadcast("u", "other");
        network.heal(node);

        ordinary.expect(Recorder.GAP, "second", "first");
        logFed.expect("first", "second");
        unconcerned.expect("other");
    }

    private void append(PubSub node, String text) {
        store(node, text);
        spy(node).host.afterAppend("t");
    }

    private void store(PubSub node, String text) {
        spy(node).host.beforeAppend("t", text.length());
        assertThat(node.stats().outboxMessages()).isZero();
        Slice slice = new Slice(node.nodeId(), 0, 0, "t", Slice.Kind.LOG_ONLY, List.of(text.getBytes(UTF_8)));
        done(direct.broadcast(new Batch("transaction", ++appended, List.of(slice)))
                .toCompletableFuture());
    }

    private static final class Deaf implements Receiver {
        @Override
        public void receive(Slice slice, String entry) {}

        @Override
        public void progress(String entry) {}

        @Override
        public void gap(String reason) {}

        @Override
        public void skipped(String reason) {}

        @Override
        public void broken(Throwable cause) {}
    }
}
