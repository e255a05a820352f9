package dev.pubsub.live;

import static dev.pubsub.live.LiveFixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.live.bson.ValueKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.bson.BsonInt32;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HalfwayTest {
    private static final ValueKey ID = ValueKey.of(new BsonInt32(1));

    private final Halfway halfway = new Halfway(Duration.ofMinutes(5));
    private final List<CompletableFuture<Void>> gates = new ArrayList<>();

    @AfterEach
    void letAllPass() {
        gates.forEach(gate -> gate.complete(null));
    }

    @Test
    void aWaitIsOnlyForTheChangesThatWereHalfwayAsItBegan() {
        List<CompletableFuture<Void>> earlier = List.of(beginChange(), beginChange());
        Thread waiter = new Thread(() -> halfway.await(ID));
        waiter.start();
        eventually(() -> assertThat(waiter.getState()).isEqualTo(Thread.State.TIMED_WAITING));

        beginChange();
        earlier.forEach(gate -> gate.complete(null));

        eventually(() -> assertThat(waiter.isAlive()).isFalse());
    }

    /** The change stays halfway until the result is completed. */
    private CompletableFuture<Void> beginChange() {
        CompletableFuture<Void> begun = new CompletableFuture<>();
        CompletableFuture<Void> gate = new CompletableFuture<>();
        gates.add(gate);
        List<Notice> notices = List.of(new Notice("items", Event.hint(Event.Op.UPDATE, "", ID)));
        new Thread(() -> halfway.during(notices, () -> {
                    begun.complete(null);
                    return gate.join();
                }))
                .start();
        begun.join();
        return gate;
    }
}
