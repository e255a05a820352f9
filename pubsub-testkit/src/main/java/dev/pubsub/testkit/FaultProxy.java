package dev.pubsub.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A TCP proxy between two loopback ports that fails on request. Safe for any number of threads.
 *
 * <p>Each connection has a thread for each direction. They read the faults from volatile fields and never take the
 * proxy's lock, which guards only the listening socket.
 */
public final class FaultProxy implements AutoCloseable {
    private static final CompletableFuture<Void> FLOWING = CompletableFuture.completedFuture(null);

    private final Port port = Port.reserve();
    private final int target;
    private final Set<Connection> open = ConcurrentHashMap.newKeySet();
    private final AtomicInteger accepted = new AtomicInteger();
    private final AtomicLong[] forwarded = {new AtomicLong(), new AtomicLong()};
    private final AtomicReference<@Nullable Trap> trap = new AtomicReference<>();
    private volatile CompletableFuture<Void> thaw = FLOWING;
    private @Nullable Runnable stopListening;

    /** The way that bytes flow. */
    public enum Direction {
        /** Requests. */
        TO_SERVER,
        /** Replies and pushes. */
        TO_CLIENT
    }

    private FaultProxy(int target) {
        this.target = target;
    }

    /** Starts a proxy to a port of 127.0.0.1. */
    public static FaultProxy to(int port) {
        FaultProxy proxy = new FaultProxy(port);
        proxy.restore();
        return proxy;
    }

    /** The port that clients connect to. */
    public int port() {
        return port.number();
    }

    /** {@code 127.0.0.1:port}. */
    public String address() {
        return Port.HOST + ":" + port();
    }

    /** How many connections are open. */
    public int connections() {
        return open.size();
    }

    /** How many connections were ever made. */
    public int accepted() {
        return accepted.get();
    }

    /** How many bytes have been passed on in a direction. */
    public long bytes(Direction direction) {
        return counter(direction).get();
    }

    /** Closes the open connections. New ones work. */
    public void cut() {
        // A copy, as a client may be back before the last one is closed.
        List.copyOf(open).forEach(Connection::close);
    }

    /** Closes the open connections, and refuses new ones until {@link #restore}. */
    public synchronized void refuse() {
        if (stopListening != null) {
            stopListening.run();
            stopListening = null;
        }
        cut();
    }

    /** Holds all bytes, on new connections too, until {@link #restore}. Nothing is closed or lost. */
    public synchronized void freeze() {
        if (thaw.isDone()) {
            thaw = new CompletableFuture<>();
        }
    }

    /** Makes the open connections drop all bytes, as when a firewall forgets them. New ones work. */
    public void silence() {
        open.forEach(connection -> {
            connection.dropsRequests = true;
            connection.dropsReplies = true;
        });
    }

    /** Makes the open connections drop what the server sends, while requests still reach it. New ones work. */
    public void swallowReplies() {
        open.forEach(connection -> connection.dropsReplies = true);
    }

    /**
     * Cuts the connection that carries the last of so many more bytes, right after that byte. Like every trap, it
     * replaces one that is still set.
     *
     * @return completes when the trap has sprung
     */
    public CompletableFuture<Void> cutAfter(Direction direction, long bytes) {
        AtomicLong left = new AtomicLong(bytes);
        return set(direction, (seen, fresh) -> {
            long over = -left.addAndGet(-fresh);
            return over < 0 ? -1 : (int) Math.max(0, fresh - over);
        });
    }

    /** Cuts the next connection to carry this text, right after it. To the server, no reply gets back. */
    public CompletableFuture<Void> cutAfter(Direction direction, String text) {
        return cutAt(direction, text, true);
    }

    /** Cuts the next connection to carry this text, before the whole of it has passed. */
    public CompletableFuture<Void> cutBefore(Direction direction, String text) {
        return cutAt(direction, text, false);
    }

    /** Ends every fault and trap. Connections that have dropped bytes are closed. */
    public synchronized void restore() {
        trap.set(null);
        open.stream().filter(connection -> connection.dropsReplies).forEach(Connection::close);
        thaw.complete(null);
        if (stopListening == null) {
            stopListening = listen();
        }
    }

    @Override
    public synchronized void close() {
        refuse();
        thaw.complete(null);
        port.close();
    }

    private AtomicLong counter(Direction direction) {
        return forwarded[direction == Direction.TO_SERVER ? 0 : 1];
    }

    private CompletableFuture<Void> cutAt(Direction direction, String text, boolean after) {
        String marker = new String(text.getBytes(UTF_8), ISO_8859_1);
        return set(direction, (seen, fresh) -> {
            int old = seen.length() - fresh;
            int start = seen.indexOf(marker, old - marker.length() + 1);
            return start < 0 ? -1 : Math.max(0, start + (after ? marker.length() : 0) - old);
        });
    }

    private CompletableFuture<Void> set(Direction direction, Trigger trigger) {
        Trap next = new Trap(direction, trigger, new CompletableFuture<>());
        trap.set(next);
        return next.sprung();
    }

    private Runnable listen() {
        try {
            ServerSocket listener = new ServerSocket();
            listener.setReuseAddress(true);
            listener.bind(new InetSocketAddress(Port.LOOPBACK, port()), 512);
            CompletableFuture<Void> ended = Threads.spawn(() -> accept(listener));
            return () -> {
                closeQuietly(listener);
                ended.join();
            };
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot listen on " + address(), e);
        }
    }

    private void accept(ServerSocket listener) {
        try {
            while (true) {
                new Connection(listener.accept()).start();
            }
        } catch (IOException closed) {
            // That is how refuse() ends this loop.
        }
    }

    private static void closeQuietly(Closeable socket) {
        try {
            socket.close();
        } catch (IOException ignored) {
            // It is unusable either way.
        }
    }

    private interface Trigger {
        /** How many of the fresh bytes, which end {@code seen}, pass before the cut; or -1 for no cut. */
        int passing(String seen, int fresh);
    }

    private record Trap(Direction direction, Trigger trigger, CompletableFuture<Void> sprung) {}

    private final class Connection {
        /** How much is remembered of earlier reads, to find a trap's text when it spans two. */
        private static final int OVERLAP = 4096;

        private final Socket client;
        private final Socket server = new Socket();
        private final AtomicInteger pumps = new AtomicInteger(2);
        volatile boolean dropsRequests;
        volatile boolean dropsReplies;

        Connection(Socket client) {
            this.client = client;
        }

        void start() {
            accepted.incrementAndGet();
            open.add(this);
            try {
                server.connect(new InetSocketAddress(Port.LOOPBACK, target));
                server.setTcpNoDelay(true);
                client.setTcpNoDelay(true);
                Threads.spawn(() -> pump(client, server, Direction.TO_SERVER));
                Threads.spawn(() -> pump(server, client, Direction.TO_CLIENT));
            } catch (IOException serverIsDown) {
                close();
            }
        }

        void close() {
            closeQuietly(client);
            closeQuietly(server);
            open.remove(this);
        }

        private void pump(Socket from, Socket to, Direction direction) {
            try {
                copy(from, to, direction);
                // Closing outright could reset the connection and discard what was just written.
                to.shutdownOutput();
                if (pumps.decrementAndGet() == 0) {
                    close();
                }
            } catch (IOException broken) {
                close();
            }
        }

        private void copy(Socket from, Socket to, Direction direction) throws IOException {
            byte[] buffer = new byte[128 << 10];
            String seen = "";
            for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
                thaw.join();
                if (direction == Direction.TO_SERVER ? dropsRequests : dropsReplies) {
                    continue;
                }
                Trap set = trap.get();
                if (set != null && set.direction() == direction) {
                    seen = seen.substring(Math.max(0, seen.length() - OVERLAP))
                            + new String(buffer, 0, length, ISO_8859_1);
                    int passing = set.trigger().passing(seen, length);
                    if (passing >= 0 && trap.compareAndSet(set, null)) {
                        dropsRequests = true;
                        dropsReplies = true;
                        forward(to, buffer, passing, direction);
                        set.sprung().complete(null);
                        from.shutdownOutput();
                        return;
                    }
                } else {
                    seen = "";
                }
                forward(to, buffer, length, direction);
            }
            thaw.join();
        }

        private void forward(Socket to, byte[] buffer, int length, Direction direction) throws IOException {
            counter(direction).addAndGet(length);
            to.getOutputStream().write(buffer, 0, length);
        }
    }
}
