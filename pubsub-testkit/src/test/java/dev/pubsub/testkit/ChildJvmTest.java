package dev.pubsub.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChildJvmTest {

    /** Starts a server that it never closes, and ends when it reads a line. */
    public static void main(String[] args) throws IOException {
        RedisServer redis = RedisServer.start(args);
        System.out.println(redis.port() + " " + redis.file(""));
        System.in.read();
    }

    @Test
    void aServerAndItsFolderEndWithTheirJvm() {
        try (ChildJvm child = ChildJvm.start(ChildJvmTest.class)) {
            String[] server = child.awaitLine(line -> true).split(" ", 2);
            child.pause();
            child.send("end");
            child.resume();

            assertThat(child.awaitExit()).isZero();
            awaitGone(server[0]);
            assertThat(Path.of(server[1])).doesNotExist();
        }
    }

    @Test
    void aServerEndsEvenIfItsJvmIsKilled(@TempDir Path leftovers) {
        try (ChildJvm child = ChildJvm.start(List.of("-Djava.io.tmpdir=" + leftovers), Map.of(), ChildJvmTest.class)) {
            String[] server = child.awaitLine(line -> true).split(" ", 2);

            child.kill();

            awaitGone(server[0]);
        }
    }

    @Test
    void aChildThatFailsShowsItsErrorAtOnce() {
        try (ChildJvm child = ChildJvm.start(ChildJvmTest.class, "no-such-setting 1")) {
            assertThatThrownBy(() -> child.awaitLine(line -> true)).hasMessageContaining("no-such-setting");
        }
    }

    private static void awaitGone(String port) {
        Wait.untilAsserted(() -> assertThatThrownBy(() -> new Resp(Integer.parseInt(port)).close())
                .isInstanceOf(IOException.class));
    }
}
