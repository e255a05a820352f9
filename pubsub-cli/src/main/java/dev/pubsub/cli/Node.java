package dev.pubsub.cli;

import static java.util.stream.Collectors.joining;

import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.Stats;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/** The command's own node on the bus: connected before use, and closed on the way out, by a signal too. */
final class Node implements AutoCloseable {
    /** What a mistyped port, host or password leads to. Any other problem may be slowness, and gets the timeout. */
    private static final Pattern PLAIN_NO =
            Pattern.compile("(?i)connection refused|unknown ?host|not known|failed to resolve|password|authenticat");

    private static final Duration CLOSING_IN_AN_OUTAGE = Duration.ofSeconds(1);
    private static final Duration LOOK_EVERY = Duration.ofMillis(2);

    private final PubSub pubsub;
    private final Outages outages;
    private Runnable closeFirst = () -> {};
    private boolean closed;

    private Node(PubSub pubsub, Outages outages) {
        this.pubsub = pubsub;
        this.outages = outages;
    }

    static Node connect(String command, BusOptions options, List<Route> routes, Console console) {
        return connect(command, options, options.builder(routes), console);
    }

    static Node connect(String command, BusOptions options, PubSub.Builder builder, Console console) {
        Outages outages = new Outages(console);
        // So that nobody who reads the registry takes it for a node of their application.
        builder.metadata(Map.of("program", "pubsub " + command)).listener(outages);
        Node node = new Node(Misuse.ifRefused(builder::build), outages);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> node.shutDown(console), "pubsub-shutdown"));
        node.awaitAnyServer(
                options.timeout().orElse(BusOptions.DEFAULT_TIMEOUT),
                options.timeout().isPresent());
        return node;
    }

    PubSub pubsub() {
        return pubsub;
    }

    /** Closes something that needs the bus, before the bus. */
    synchronized void closeFirst(Runnable close) {
        closeFirst = close;
    }

    /** From now on, each break and each return is a note. Before, a break ends in an error that says it all. */
    void tellOfOutages() {
        outages.told = true;
    }

    /** With a server down, the failure is already reported, and a second full timeout would only delay the exit. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        outages.told = false;
        boolean connected = pubsub.stats().connected();
        Runnable first = closeFirst;
        Runnable inOrder = () -> {
            first.run();
            pubsub.close();
        };
        Thread closing = new Thread(inOrder, "pubsub-closing");
        closing.setDaemon(true);
        closing.start();
        try {
            closing.join(connected ? 0 : CLOSING_IN_AN_OUTAGE.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void shutDown(Console console) {
        Stats stats = pubsub.stats();
        if (!closed && !stats.connected() && stats.outboxMessages() > 0) {
            console.error("Interrupted with a server down; messages not known to be stored: " + stats.outboxMessages());
        }
        console.mute();
        close();
    }

    private void awaitAnyServer(Duration timeout, boolean evenIfRefused) {
        long start = System.nanoTime();
        while (true) {
            List<Stats.Connection> servers = pubsub.stats().connections();
            if (servers.stream().anyMatch(Stats.Connection::connected)) {
                return;
            }
            boolean refused = servers.stream()
                    .allMatch(server ->
                            PLAIN_NO.matcher(server.problem().orElse("")).find());
            if ((refused && !evenIfRefused) || System.nanoTime() - start > timeout.toNanos()) {
                throw new PubSubException(servers.stream()
                        .map(server -> server.problem()
                                .orElse("No answer from " + server.server() + " in " + timeout.toMillis() + " ms"))
                        .collect(joining("; ")));
            }
            LockSupport.parkNanos(LOOK_EVERY.toNanos());
        }
    }

    private static final class Outages implements PubSub.Listener {
        private final Console console;
        private final Set<String> down = ConcurrentHashMap.newKeySet();
        private volatile boolean told;

        Outages(Console console) {
            this.console = console;
        }

        @Override
        public void onDisconnected(String server, PubSubException cause) {
            if (told && down.add(server)) {
                console.note("disconnected, retrying: " + cause.getMessage());
            }
        }

        @Override
        public void onConnected(String server) {
            if (down.remove(server)) {
                console.note("reconnected to " + server);
            }
        }
    }
}
