package dev.pubsub.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A server process with a loopback port and a temporary folder, which both outlast its restarts. */
public abstract sealed class Server implements AutoCloseable permits RedisServer, MongoServer {
    private static final Set<Server> OPEN = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> OPEN.forEach(Server::close), "pubsub-testkit-cleanup"));
    }

    private final List<Port> ports = new ArrayList<>();
    private final Path folder = io(() -> Files.createTempDirectory("pubsub-testkit-"));
    private final int port = reservePort();
    private volatile @Nullable Program program;

    Server() {
        OPEN.add(this);
    }

    /** The TCP port on 127.0.0.1. */
    public final int port() {
        return port;
    }

    /** {@code 127.0.0.1:port}. */
    public final String address() {
        return Port.HOST + ":" + port;
    }

    /** The id of the current or last process. */
    public final long pid() {
        return program().process().pid();
    }

    /** Whether the process exists, paused or not. */
    public final boolean isRunning() {
        Program current = program;
        return current != null && current.process().isAlive();
    }

    /** Shuts it down in good order, keeping its data. */
    public void stop() {
        program().terminate();
    }

    /** Ends it with SIGKILL. What it had not written to disk is lost. */
    public final void kill() {
        program().kill();
    }

    /** Stops it if it runs, and starts it on the same port with the data on its disk. */
    public final void restart() {
        if (isRunning()) {
            stop();
        }
        launch();
        awaitReady();
    }

    /** Freezes it with SIGSTOP. Its connections stay open. */
    public final void pause() {
        program().signal("STOP");
    }

    /** Continues it after {@link #pause}. */
    public final void resume() {
        program().signal("CONT");
    }

    /** What the current or last process has logged. */
    public final String log() {
        return new String(io(() -> Files.readAllBytes(file("log"))), UTF_8);
    }

    /** Kills it and removes its folder. Repeatable. */
    @Override
    public void close() {
        if (OPEN.remove(this)) {
            if (isRunning()) {
                kill();
            }
            ports.forEach(Port::close);
            try (Stream<Path> files = Files.walk(folder)) {
                files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    abstract List<String> commandLine();

    /** Readiness is read from the process's own log, so a stranger on the port is never taken for it. */
    abstract boolean isReady(String log);

    final Path file(String name) {
        return folder.resolve(name);
    }

    final int reservePort() {
        Port reserved = Port.reserve();
        ports.add(reserved);
        return reserved.number();
    }

    final void launch() {
        program = Program.start(new ProcessBuilder(commandLine())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(file("log").toFile()));
    }

    final void awaitReady() {
        Wait.until(address() + " starts", () -> {
            if (!isRunning()) {
                throw new IllegalStateException(commandLine().get(0) + " did not start:\n" + log());
            }
            return isReady(log());
        });
    }

    final Program program() {
        Program current = program;
        if (current == null) {
            throw new IllegalStateException("The server was never started");
        }
        return current;
    }

    /** Runs a fixture's set-up, and closes the servers in the list if that fails. */
    static <T> T setUp(List<? extends Server> servers, Supplier<T> steps) {
        try {
            return steps.get();
        } catch (RuntimeException e) {
            servers.forEach(Server::close);
            throw e;
        }
    }

    static <T> T io(Io<T> work) {
        try {
            return work.run();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    interface Io<T> {
        T run() throws IOException;
    }
}
