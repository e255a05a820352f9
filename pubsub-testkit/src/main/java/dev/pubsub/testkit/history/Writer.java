package dev.pubsub.testkit.history;

import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** Broadcasts its own stream on every topic. One thread at a time drives it. */
final class Writer {
    private static final int BURSTS_PER_ROUND = 25;

    private final Scene scene;
    private final Random random;
    private final int index;

    Writer(Scene scene, long seed, int index) {
        this.scene = scene;
        this.random = new Random(seed);
        this.index = index;
    }

    /** Sends its share of the round in bursts, and then a trickle for as long as faults last. */
    void write(BooleanSupplier faultsLast) {
        int share = (scene.messages() + Note.WRITERS - 1) / Note.WRITERS;
        for (int sent = 0; sent < share || faultsLast.getAsBoolean(); ) {
            int burst = 1 + random.nextInt(2 * share / BURSTS_PER_ROUND / (sent < share ? 1 : 20) + 1);
            for (int i = 0; i < burst; i++) {
                send(random.nextInt(Note.TOPICS.size()), i == burst - 1);
            }
            sent += burst;
            scene.pause(random, BURSTS_PER_ROUND);
        }
    }

    void writeToEveryTopic() {
        for (int topic = 0; topic < Note.TOPICS.size(); topic++) {
            send(topic, true);
        }
    }

    private void send(int topic, boolean followed) {
        Note note = scene.ledger().begin(Note.stream(index, topic));
        byte[] payload = note.encode();
        scene.ledger().charge(payload);
        CompletableFuture<Void> stored =
                scene.nodes().get(Note.nodeOf(note.stream())).broadcast(note.topic(), payload);
        // A failure needs no callback, since the flush that ends the round throws.
        if (followed) {
            stored.thenRun(() -> scene.ledger().stored(note));
        }
    }
}
