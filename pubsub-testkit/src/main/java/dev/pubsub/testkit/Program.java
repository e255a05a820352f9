package dev.pubsub.testkit;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;

/** A child process that cannot outlive this JVM. */
final class Program {
    private final Process process;

    private Program(Process process) {
        this.process = process;
    }

    /** The path of the first of these programs that is on the PATH. */
    static String find(String... names) {
        String[] folders = Objects.requireNonNullElse(System.getenv("PATH"), "").split(File.pathSeparator, -1);
        return Arrays.stream(folders)
                .flatMap(folder -> Stream.of(names).map(name -> Path.of(folder, name)))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("This test needs " + String.join(" or ", names)
                        + " on the PATH. Install it; conda-forge has redis-server, mongodb and openssl."))
                .toAbsolutePath()
                .toString();
    }

    static Program start(ProcessBuilder builder) {
        Process process = launch(builder);
        // A shutdown hook does not run when this JVM is killed, but the watchdog's input still ends.
        Process watchdog = launch(quiet("sh", "-c", "read -r never; kill -KILL " + process.pid()));
        process.onExit().thenRun(watchdog::destroyForcibly);
        return new Program(process);
    }

    /** Runs a short command, which must succeed. */
    static void run(String... command) {
        int status = launch(quiet(command)).onExit().join().exitValue();
        if (status != 0) {
            throw new IllegalStateException(String.join(" ", command) + " ended with status " + status);
        }
    }

    Process process() {
        return process;
    }

    void signal(String name) {
        run("sh", "-c", "kill -" + name + " " + process.pid());
    }

    /** Sends SIGKILL through the handle, which leaves the process's output readable. */
    void kill() {
        process.toHandle().destroyForcibly();
        awaitExit();
    }

    /** Sends SIGTERM. */
    int terminate() {
        process.toHandle().destroy();
        return awaitExit();
    }

    int awaitExit() {
        Wait.until("process " + process.pid() + " ends", () -> !process.isAlive());
        return process.exitValue();
    }

    private static ProcessBuilder quiet(String... command) {
        return new ProcessBuilder(command).redirectOutput(Redirect.DISCARD).redirectError(Redirect.DISCARD);
    }

    private static Process launch(ProcessBuilder builder) {
        try {
            return builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
