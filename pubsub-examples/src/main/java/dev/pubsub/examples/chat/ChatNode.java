package dev.pubsub.examples.chat;

import com.sun.net.httpserver.HttpServer;
import dev.pubsub.PubSub;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A web server on loopback with a bus node of its own. It keeps nothing from one run to the next but its port. */
final class ChatNode {
    private record Run(HttpServer server, ExecutorService threads, PubSub pubsub) {}

    private final String name;
    private final Supplier<PubSub> bus;
    private int port;
    private @Nullable Run run;

    /** Port 0 takes a free one. */
    ChatNode(String name, int port, Supplier<PubSub> bus) {
        this.name = name;
        this.port = port;
        this.bus = bus;
    }

    synchronized void start() {
        PubSub pubsub = bus.get();
        try {
            pubsub.clients(); // A wrong URI or password is better told now, and here, than in every tab.
            HttpServer server = listen();
            port = server.getAddress().getPort();
            run = new Run(server, Executors.newCachedThreadPool(), pubsub);
            server.createContext("/", new ChatHandler(pubsub, name, port));
            server.setExecutor(run.threads());
            server.start();
        } catch (RuntimeException e) {
            pubsub.close();
            throw e;
        }
    }

    synchronized void stop() {
        if (run != null) {
            run.server().stop(0);
            run.pubsub().close();
            run.threads().shutdownNow();
            run = null;
        }
    }

    synchronized boolean isRunning() {
        return run != null;
    }

    synchronized String address() {
        return "http://127.0.0.1:" + port;
    }

    String name() {
        return name;
    }

    private HttpServer listen() {
        try {
            return HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot listen on port " + port + " (try --port): " + e.getMessage(), e);
        }
    }
}
