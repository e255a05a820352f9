package dev.pubsub.cli;

import static dev.pubsub.cli.Run.quote;
import static dev.pubsub.cli.Run.shell;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(Run.Cleanup.class)
class LauncherIT {
    @Test
    void buildsOnceOnFirstUseAndAgainAfterAChange(@TempDir Path folder) throws IOException {
        Path checkout = Files.createDirectory(folder.resolve("a checkout"));
        shell("cd " + quote(Run.ROOT) + " && tar cf - pubsub .mvn pom.xml */pom.xml */src/main | tar xf - -C "
                        + quote(checkout))
                .succeeds();
        Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of("a checkout/pubsub"));
        String version = quote(link) + " --version";

        List<Run> atOnce = List.of(shell(version + "; cat").type("stdin").endInput(), shell(version));

        assertThat(atOnce.get(0).succeeds().out()).matches("pubsub [\\w.-]+\nstdin");
        assertThat(atOnce.get(1).succeeds().out()).matches("pubsub [\\w.-]+\n");
        assertThat(atOnce.get(0).err() + atOnce.get(1).err()).containsOnlyOnce("building");
        assertThat(shell(version).succeeds().err()).isEmpty();

        Files.writeString(checkout.resolve("pubsub-core/src/main/java/Broken.java"), "not Java");
        Run afterChange = shell(version).exits(1);
        assertThat(afterChange.out()).isEmpty();
        assertThat(afterChange.err()).contains("Broken.java", "the build failed");
        try (var left = Files.list(checkout.resolve("pubsub-cli/target"))) {
            assertThat(left.map(file -> file.getFileName().toString()))
                    .containsExactlyInAnyOrder("pubsub.jar", "pubsub.jsa");
        }
    }
}
