package dev.pubsub.testkit;

import dev.pubsub.PubSub;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** A node, and the faults of its adapter. */
record TestNode(PubSub bus, FaultyAdapter faults) {

    /** The texts of the numbers from {@code first} up to, and not including, {@code end}. */
    static List<String> numbers(int first, int end) {
        return IntStream.range(first, end).mapToObj(Integer::toString).toList();
    }

    Recorder listen(String topic) {
        return Recorder.of(bus.on(topic));
    }

    /** Broadcasts, and waits until the backend has it all. */
    void send(String topic, String... texts) {
        send(topic, List.of(texts));
    }

    void send(String topic, List<String> texts) {
        Wait.result(queue(topic, texts));
    }

    /** Broadcasts without waiting. */
    CompletableFuture<Void> queue(String topic, List<String> texts) {
        return CompletableFuture.allOf(
                texts.stream().map(text -> bus.broadcast(topic, text)).toArray(CompletableFuture<?>[]::new));
    }

    /** Puts the broadcasts in one batch, by keeping a batch on another topic of their partition unanswered. */
    void sendAsOneBatch(String otherTopic, Runnable broadcasts) {
        send(otherTopic, "connected");
        faults.freeze();
        int before = faults.batches();
        bus.broadcast(otherTopic, "in flight");
        Wait.until("a batch is in flight", () -> faults.batches() > before);
        broadcasts.run();
        faults.heal();
        bus.flush();
    }

    /** Rolls a small log over, a batch at a time. */
    void overfill(String topic) {
        for (int i = 0; i < Testbed.FILLERS; i++) {
            send(topic, Testbed.FILLER);
        }
    }
}
