package dev.pubsub.live;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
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

    private static List<Thread> readers() {
        return Thread.getAllStackTraces().entrySet().stream()
                .filter(thread -> Arrays.stream(thread.getValue())
                        .anyMatch(frame -> frame.getClassName().equals(Store.class.getName())))
                .map(Map.Entry::getKey)
                .toList();
    }
}
