package dev.pubsub.live;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.pubsub.PubSub;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

class ClosingTest extends LiveFixture {
    @Test
    void aReadThatFailsAfterTheCloseIsNotReported() {
        LiveDatabase live = node();
        watch(live.collection("items").find());
        failCommand("alwaysOn", "{failCommands: ['find'], blockConnection: true, blockTimeMS: 2000, errorCode: 8}");
        items().insertOne(doc("{_id: 1}"));
        List<Thread> reading = Awaitility.await().until(ClosingTest::readers, found -> !found.isEmpty());
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        PrintStream stderr = System.err;
        System.setErr(new PrintStream(log, true, UTF_8));
        closing(() -> System.setErr(stderr));

        live.close();

        eventually(() -> assertThat(reading).noneMatch(Thread::isAlive));
        assertThat(log.toString(UTF_8)).doesNotContain(stored.getNamespace().getFullName());
    }

    @Test
    void eventsAreRefusedWhileItIsClosing() {
        PubSub bus = bus();
        LiveDatabase live = node(bus);
        LiveCollection items = live.collection("items");
        items.events(event -> {});
        AtomicReference<Throwable> refusal = new AtomicReference<>();
        // Closing ends the streams, and then waits for this write, whose membership is the one subscription left.
        afterNext("insert", () -> {
            closing(CompletableFuture.runAsync(live::close)::join);
            eventually(() -> assertThat(bus.stats().subscriptions()).isOne());
            refusal.set(catchThrowable(() -> items.events(event -> {})));
        });

        items.insertOne(doc("{_id: 1}"));

        assertThat(refusal.get()).hasMessageContaining("closed");
        eventually(() -> assertThat(bus.stats().subscriptions()).isZero());
    }

    @Test
    void aRelayThatWasStartingIsRefused() {
        LiveDatabase live = node();
        afterNext("aggregate", live::close);

        assertThatThrownBy(() -> ChangeRelay.start(live)).hasMessageContaining("closed");
    }

    private static List<Thread> readers() {
        return Thread.getAllStackTraces().entrySet().stream()
                .filter(thread -> Arrays.stream(thread.getValue())
                        .anyMatch(frame -> frame.getClassName().equals(Store.class.getName())))
                .map(Map.Entry::getKey)
                .toList();
    }
}
