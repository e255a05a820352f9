package dev.pubsub.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A real process of the command: started by the launcher, from another folder, in the C locale. */
final class Run {
    static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    static final Path LAUNCHER = ROOT.resolve("pubsub");

    private static final Queue<Run> STARTED = new ConcurrentLinkedQueue<>();

    private final Path script;
    private final Process process;
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final CompletableFuture<Void> drained;

    private Run(String commands) throws IOException {
        // In a file, so that the arguments are UTF-8 whatever this JVM's locale is.
        script = Files.writeString(Files.createTempFile("pubsub-run", ".sh"), commands);
        // A build that runs in the background ignores SIGINT, and a shell may not undo that for its children.
        ProcessBuilder builder =
                new ProcessBuilder("perl", "-e", "$SIG{INT} = 'DEFAULT'; exec @ARGV", "bash", script.toString());
        builder.directory(script.getParent().toFile());
        builder.environment().keySet().removeAll(List.of("PUBSUB_URL", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
        builder.environment().put("LC_ALL", "C");
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        process = builder.start();
        drained = CompletableFuture.allOf(drain(process.getInputStream(), out), drain(process.getErrorStream(), err));
        STARTED.add(this);
    }

    static Run pubsub(String... args) {
        return shell("exec " + command(args));
    }

    static Run shell(String commands) {
        try {
            return new Run("set -o pipefail\n" + commands);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The shell's words for the launcher with these arguments. */
    static String command(String... args) {
        return quote(LAUNCHER) + " " + Arrays.stream(args).map(Run::quote).collect(joining(" "));
    }

    static String quote(Object word) {
        return "'" + word.toString().replace("'", "'\\''") + "'";
    }

    static ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(2)).pollInterval(Duration.ofMillis(10));
    }

    Run type(String text) {
        return type(text.getBytes(UTF_8));
    }

    Run type(byte[] bytes) {
        try {
            process.getOutputStream().write(bytes);
            process.getOutputStream().flush();
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(err(), e);
        }
    }

    Run endInput() throws IOException {
        process.getOutputStream().close();
        return this;
    }

    Run listening() {
        return awaitErr("listening\n");
    }

    Run awaitOut(String text) {
        return awaitText(this::out, text);
    }

    Run awaitErr(String text) {
        return awaitText(this::err, text);
    }

    Run interrupt() {
        shell("kill -INT " + process.pid()).succeeds();
        return this;
    }

    Run exits(int code) {
        drained.join();
        assertThat(process.onExit().join().exitValue()).as(err()).isEqualTo(code);
        return this;
    }

    Run succeeds() {
        return exits(0);
    }

    /** Expects nothing but one line of error, with these words in it. */
    Run fails(int code, String... words) {
        exits(code);
        assertThat(out()).isEmpty();
        assertThat(err()).hasLineCount(1).startsWith("pubsub: ").contains(words).doesNotContain("\tat ");
        return this;
    }

    byte[] outBytes() {
        return out.toByteArray();
    }

    String out() {
        return out.toString(UTF_8);
    }

    List<String> lines() {
        return out().lines().toList();
    }

    String err() {
        return err.toString(UTF_8);
    }

    private Run awaitText(Supplier<String> stream, String text) {
        patiently().until(() -> drained.isDone() || stream.get().contains(text));
        assertThat(stream.get()).as(err()).contains(text);
        return this;
    }

    private static CompletableFuture<Void> drain(InputStream from, OutputStream to) {
        Runnable copy = () -> {
            try {
                from.transferTo(to);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
        return CompletableFuture.runAsync(copy, task -> new Thread(task, "pubsub-test-drain").start());
    }

    /** Ends what a test left running. */
    static final class Cleanup implements AfterEachCallback {
        @Override
        public void afterEach(ExtensionContext context) throws IOException {
            for (Run run = STARTED.poll(); run != null; run = STARTED.poll()) {
                run.process.descendants().forEach(ProcessHandle::destroyForcibly);
                run.process.destroyForcibly();
                Files.delete(run.script);
            }
        }
    }
}
