package dev.pubsub.cli;

import static dev.pubsub.cli.Run.pubsub;
import static dev.pubsub.cli.Run.quote;
import static dev.pubsub.cli.Run.shell;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(Run.Cleanup.class)
class DemoIT {
    @Test
    void theJarAloneRunsTheDemo(@TempDir Path folder) throws IOException {
        Path jar = Files.copy(Path.of("target/pubsub.jar"), folder.resolve("pubsub.jar"));
        assertShowsItAll(shell("\"$JAVA_HOME/bin/java\" -jar " + quote(jar) + " demo"));
    }

    @ParameterizedTest
    @EnumSource
    void theDemoRunsOnARealServer(Servers server) {
        assertShowsItAll(pubsub("demo", "--url", server.freshBus()));
    }

    @Test
    void helpGoesToStdout() {
        assertThat(pubsub("--help").succeeds().out()).contains("demo", "pub", "sub", "who", "clients", "Try it");
        assertThat(pubsub("help", "sub").succeeds().out()).contains("--from-start", "--route", "Examples");
    }

    private static void assertShowsItAll(Run demo) {
        assertThat(demo.succeeds().out())
                .containsSubsequence(
                        "Routing",
                        "alone gets: hello",
                        "loses its connection",
                        "B gets: order 2, order 3, order 4",
                        "after that id and gets: edit, logout",
                        "members: ada, grace",
                        "part grace");
        assertThat(demo.err()).isEmpty();
    }
}
