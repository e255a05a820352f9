package dev.pubsub.mongo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.MongoException;
import com.mongodb.client.MongoClient;
import dev.pubsub.PubSub;
import java.io.File;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;

class ModulePathTest {

    @Test
    void aRouteByUriWorksWithEveryLibraryOnTheModulePath(@TempDir Path folder) throws Exception {
        Path main = Files.writeString(folder.resolve("Main.java"), """
                public class Main {
                    public static void main(String[] args) {
                        try (var bus = dev.pubsub.PubSub.builder().route("*", args[0]).build()) {
                            var inbox = bus.on("t").fromNow().inbox();
                            bus.broadcast("t", "through the log");
                            var events = inbox.poll(1, java.time.Duration.ofSeconds(30));
                            System.out.println(events.messages().get(0).text() + " in " + bus.getClass().getModule());
                        }
                    }
                }
                """);
        String modules = Stream.of(
                        MongoAdapter.class,
                        PubSub.class,
                        MongoClient.class,
                        MongoException.class,
                        BsonDocument.class,
                        Logger.class,
                        NullMarked.class)
                .map(type ->
                        type.getProtectionDomain().getCodeSource().getLocation().toString())
                .map(location -> Path.of(URI.create(location)).toString())
                .collect(joining(File.pathSeparator));
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "--module-path=" + modules,
                        "--add-modules=dev.pubsub",
                        main.toString(),
                        Servers.uri(Servers.freshNamespace()))
                .redirectErrorStream(true)
                .start();
        try {
            assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
                    .contains("through the log in module dev.pubsub");
            assertThat(process.waitFor()).isZero();
        } finally {
            process.destroyForcibly();
        }
    }
}
