package dev.pubsub.redis;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The other tests run on the class path, where a missing {@code requires} does not show. */
class ModulePathTest extends Nodes {

    @Test
    void anApplicationModuleUsesAUriAndItsOwnClientAndThenExits(@TempDir Path folder) throws Exception {
        Path descriptor =
                Files.writeString(folder.resolve("module-info.java"), "module app { requires dev.pubsub.redis; }");
        Path main = Files.writeString(folder.resolve("Main.java"), """
                package app;

                import dev.pubsub.*;
                import dev.pubsub.redis.RedisAdapter;

                public class Main {
                    public static void main(String[] uri) throws Exception {
                        try (var client = io.lettuce.core.RedisClient.create(uri[0]);
                                var reader = PubSub.builder().route("*", uri[0]).build();
                                var writer = PubSub.builder().route("*", RedisAdapter.builder(client).build()).build()) {
                            var heard = new java.util.concurrent.CompletableFuture<String>();
                            reader.subscribe("modular", message -> heard.complete(message.text()));
                            writer.broadcast("modular", "hello");
                            System.out.println("heard " + heard.get() + " in " + RedisAdapter.class.getModule());
                        }
                    }
                }
                """);
        String modules = Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getProperty("java.class.path"))
                .filter(Pattern.compile(
                                "pubsub-(core|redis).*(target.classes|jar)$"
                                        + "|(lettuce|netty|reactor|reactive-streams|redis-authx|slf4j-api|jspecify|jctools).*jar$")
                        .asPredicate())
                .collect(joining(File.pathSeparator));
        String classes = folder.resolve("classes").toString();
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-p", modules, "-d", classes, descriptor.toString(), main.toString()))
                .isZero();

        Path output = folder.resolve("output");
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "--module-path=" + modules + File.pathSeparator + classes,
                        "--module=app/app.Main",
                        Servers.standalone().uri())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        closing(process::destroyForcibly);
        assertThat(process.onExit()).succeedsWithin(LIMIT);
        assertThat(Files.readString(output)).contains("heard hello in module dev.pubsub.redis");
    }
}
