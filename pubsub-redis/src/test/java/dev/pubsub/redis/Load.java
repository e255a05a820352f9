package dev.pubsub.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.PubSub;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Broadcasts rising numbers on some topics, about a thousand a second, until it is told to finish. */
final class Load implements AutoCloseable {
    private final PubSub node;
    private final List<String> topics;
    private final AtomicInteger sent = new AtomicInteger();
    private final CompletableFuture<Void> done;
    private volatile boolean finishing;

    Load(PubSub node, List<String> topics) {
        this.node = node;
        this.topics = topics;
        done = CompletableFuture.runAsync(this::run, task -> new Thread(task, "load").start());
    }

    /** Waits until some more have been broadcast. */
    void awaitMore() {
        int target = sent.get() + 50;
        Nodes.await().until(() -> sent.get() >= target);
    }

    /** Stops, waits until Redis has everything, and gives how many numbers each topic got. */
    int finish() {
        awaitMore();
        close();
        assertThat(done).succeedsWithin(Nodes.LIMIT);
        node.flush();
        return sent.get();
    }

    @Override
    public void close() {
        finishing = true;
    }

    private void run() {
        while (!finishing) {
            topics.forEach(topic -> node.broadcast(topic, sent.toString()));
            sent.incrementAndGet();
            LockSupport.parkNanos(1_000_000L * topics.size());
        }
    }
}
