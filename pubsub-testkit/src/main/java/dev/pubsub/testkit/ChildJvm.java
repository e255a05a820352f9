package dev.pubsub.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** A main class run in a JVM of its own on this JVM's class path, to be read, paused and killed. */
public final class ChildJvm implements AutoCloseable {
    private final Program program;
    private final Output out;
    private final Output err;

    private ChildJvm(Program program) {
        this.program = program;
        out = new Output(program.process().inputReader(UTF_8));
        err = new Output(program.process().errorReader(UTF_8));
    }

    /** Starts a main class. */
    public static ChildJvm start(Class<?> main, String... args) {
        return start(List.of(), Map.of(), main, args);
    }

    /** Starts a main class with more JVM options and environment variables. The JVM is tuned to start quickly. */
    public static ChildJvm start(
            List<String> jvmOptions, Map<String, String> environment, Class<?> main, String... args) {
        List<String> line = new ArrayList<>();
        line.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        line.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx256m"));
        line.addAll(jvmOptions);
        line.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        line.addAll(List.of(args));
        ProcessBuilder builder = new ProcessBuilder(line);
        builder.environment().putAll(environment);
        return new ChildJvm(Program.start(builder));
    }

    /** The lines of its standard output so far, read as UTF-8. */
    public List<String> lines() {
        return List.copyOf(out.lines);
    }

    /** The lines of its standard error so far. */
    public List<String> errors() {
        return List.copyOf(err.lines);
    }

    /** Waits for the first line of standard output that matches, and fails at once if the output ends without one. */
    public String awaitLine(Predicate<String> wanted) {
        Wait.until(
                "a line from the child JVM",
                () -> out.reader.isDone() || first(wanted).isPresent());
        return first(wanted).orElseThrow(() -> {
            awaitExit();
            return new AssertionError("The child JVM ended without the line:\n" + String.join("\n", errors()));
        });
    }

    /** Writes a line to its standard input. */
    public void send(String line) {
        try {
            Writer in = program.process().outputWriter(UTF_8);
            in.write(line + "\n");
            in.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The process itself. Its output is already being read. */
    public Process process() {
        return program.process();
    }

    /** Freezes it with SIGSTOP. */
    public void pause() {
        program.signal("STOP");
    }

    /** Continues it after {@link #pause}. */
    public void resume() {
        program.signal("CONT");
    }

    /** Ends it with SIGKILL. All that it printed is then in {@link #lines()}. */
    public void kill() {
        program.kill();
        awaitExit();
    }

    /** Waits until it has ended and its output is read, and gives its exit status. */
    public int awaitExit() {
        int status = program.awaitExit();
        Wait.until("the child JVM's output ends", () -> out.reader.isDone() && err.reader.isDone());
        return status;
    }

    /** Kills it if it still runs. */
    @Override
    public void close() {
        kill();
    }

    private Optional<String> first(Predicate<String> wanted) {
        return lines().stream().filter(wanted).findFirst();
    }

    private static final class Output {
        final List<String> lines = Collections.synchronizedList(new ArrayList<>());
        final CompletableFuture<Void> reader;

        Output(BufferedReader stream) {
            reader = Threads.spawn(() -> stream.lines().forEach(lines::add));
        }
    }
}
