package dev.pubsub.mongo;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives each link its connection. One that no link came of serves the next attempt, since a new client logs its whole
 * configuration, and an outage would otherwise make one a second.
 */
final class Connections {
    private final Supplier<Connection> source;
    private final Executor workers;
    private final AtomicReference<@Nullable Connection> spare = new AtomicReference<>();
    private volatile boolean closed;

    Connections(Supplier<Connection> source, Executor workers) {
        this.source = source;
        this.workers = workers;
    }

    Connection take() {
        Connection unused = spare.getAndSet(null);
        return unused != null ? unused : source.get();
    }

    void giveBack(Connection unused) {
        release(spare.getAndSet(unused));
        if (closed) {
            close();
        }
    }

    void close() {
        closed = true;
        release(spare.getAndSet(null));
    }

    private void release(@Nullable Connection connection) {
        if (connection != null) {
            workers.execute(connection::close);
        }
    }
}
