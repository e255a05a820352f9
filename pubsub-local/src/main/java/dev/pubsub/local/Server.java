package dev.pubsub.local;

import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Log;
import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.config.Settings;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The backend itself: logs, registry, connections and faults.
 *
 * <p>One lock guards all of those, so each request is atomic and every connection sees one order. A node may answer a
 * push by calling straight back, so nothing reaches a node under that lock: it is posted to the {@link Courier}, and
 * delivered once the lock is released.
 */
final class Server {
    private static final String STOPPED = "the local network is stopped";
    private static final String CUT_OFF = "the node is cut off from the local network";

    private final Object lock = new Object();
    private final Courier courier = new Courier();
    private final Settings settings;
    private final List<MemoryLog> logs;
    private final MemoryRegistry registry = new MemoryRegistry();
    private final List<Connection> connections = new ArrayList<>();
    private final Map<String, Set<Fault>> faults = new HashMap<>();
    private boolean stopped;

    Server(Settings settings, int partitions) {
        this.settings = settings;
        this.logs = Stream.generate(() -> new MemoryLog(settings.logSize()))
                .limit(partitions)
                .toList();
    }

    int partitions() {
        return logs.size();
    }

    int maxPayload() {
        return settings.maxPayload();
    }

    /** For use within a request. */
    MemoryRegistry registry() {
        return registry;
    }

    /** A connection that could not be made fails its first request. */
    Connection open(String nodeId, int partition, Receiver receiver) {
        Connection connection = new Connection(nodeId, logs.get(partition), receiver, courier.lane());
        atomically(() -> {
            connections.removeIf(Connection::ended);
            Set<Fault> wrong = faultsOf(nodeId);
            if (stopped || wrong.contains(Fault.CUT)) {
                connection.end(stopped ? STOPPED : CUT_OFF);
                return;
            }
            connections.add(connection);
            if (wrong.contains(Fault.FROZEN)) {
                connection.freeze();
            }
        });
        return connection;
    }

    void close(Connection connection) {
        synchronized (lock) {
            connection.end("the connection is closed");
            connections.remove(connection);
        }
    }

    /** Runs a request under the lock. Its reply follows whatever was pushed to that connection before. */
    <T> CompletableFuture<T> ask(Connection connection, Supplier<T> request) {
        CompletableFuture<T> reply = new CompletableFuture<>();
        submit(connection, request, reply);
        return reply;
    }

    private <T> void submit(Connection connection, Supplier<T> request, CompletableFuture<T> reply) {
        atomically(() -> {
            if (connection.frozen()) {
                connection.send(() -> submit(connection, request, reply));
            } else {
                connection.answer(request, reply);
            }
        });
    }

    /** For use within a request. */
    void store(Connection sender, Batch batch) {
        MemoryLog log = sender.log();
        if (!log.holds(batch)) {
            Log.Entry entry = log.append(batch);
            for (Connection connection : connections) {
                if (connection.log() == log && !connection.ended()) {
                    connection.push(entry, () -> faultsOf(connection.nodeId()).remove(Fault.TORN_BATCH));
                }
            }
        }
        if (faultsOf(sender.nodeId()).remove(Fault.LOST_REPLY)) {
            sender.sever("the reply was lost");
        }
    }

    void arm(String nodeId, Fault fault) {
        atomically(() -> faultsOf(nodeId).add(fault));
    }

    void cut(String nodeId) {
        atomically(() -> {
            faultsOf(nodeId).add(Fault.CUT);
            forEachOf(nodeId, connection -> connection.sever(CUT_OFF));
        });
    }

    void freeze(String nodeId) {
        atomically(() -> {
            faultsOf(nodeId).add(Fault.FROZEN);
            forEachOf(nodeId, Connection::freeze);
        });
    }

    void heal(String nodeId) {
        atomically(() -> {
            faults.remove(nodeId);
            forEachOf(nodeId, Connection::thaw);
        });
    }

    void forget(String nodeId) {
        atomically(() -> faults.remove(nodeId));
    }

    void stop() {
        atomically(() -> {
            stopped = true;
            severAll(STOPPED);
        });
    }

    void start() {
        atomically(() -> stopped = false);
    }

    void loseTail(int batches) {
        atomically(() -> {
            severAll("the local network failed over");
            logs.forEach(log -> log.loseTail(batches));
        });
    }

    void wipe() {
        atomically(() -> {
            severAll("the local network was wiped");
            logs.forEach(log -> log.loseTail(Integer.MAX_VALUE));
            registry.clear();
        });
    }

    private Set<Fault> faultsOf(String nodeId) {
        return faults.computeIfAbsent(nodeId, id -> EnumSet.noneOf(Fault.class));
    }

    private void forEachOf(String nodeId, Consumer<Connection> action) {
        connections.stream()
                .filter(connection -> connection.nodeId().equals(nodeId))
                .filter(Predicate.not(Connection::ended))
                .forEach(action);
    }

    private void severAll(String why) {
        connections.forEach(connection -> connection.sever(why));
    }

    private void atomically(Runnable change) {
        synchronized (lock) {
            change.run();
        }
        courier.deliver();
    }
}
