package dev.pubsub.local;

import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Interest;
import dev.pubsub.spi.Link;
import dev.pubsub.spi.Log;
import dev.pubsub.spi.Registry;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/** The node's end of a connection: each call becomes a request to the server. */
final class LocalLink implements Link, Log, Registry {
    private final Server server;
    private final Connection connection;

    LocalLink(Server server, Connection connection) {
        this.server = server;
        this.connection = connection;
    }

    @Override
    public CompletionStage<Void> subscribe(Set<Interest> interests) {
        return tell(() -> interests.forEach(connection::want));
    }

    @Override
    public CompletionStage<Void> unsubscribe(Set<Interest> interests) {
        return tell(() -> interests.forEach(connection::unwant));
    }

    @Override
    public CompletionStage<Void> broadcast(Batch batch) {
        return tell(() -> server.store(connection, batch));
    }

    @Override
    public CompletionStage<Void> mark() {
        return tell(connection::mark);
    }

    @Override
    public Log log() {
        return this;
    }

    @Override
    public CompletionStage<String> oldest() {
        return ask(connection.log()::oldest);
    }

    @Override
    public CompletionStage<Page> read(String from, boolean inclusive, String upTo, int maxBytes) {
        return ask(() -> connection.log().read(from, inclusive, upTo, maxBytes));
    }

    @Override
    public Registry registry() {
        return this;
    }

    @Override
    public CompletionStage<Void> register(Lease lease, Duration ttl) {
        return tell(() -> server.registry().register(lease, ttl));
    }

    @Override
    public CompletionStage<Boolean> renew(String lease, Duration ttl) {
        return ask(() -> server.registry().renew(lease, ttl));
    }

    @Override
    public CompletionStage<Void> release(String lease) {
        return tell(() -> server.registry().release(lease));
    }

    @Override
    public CompletionStage<List<Lease>> leases() {
        return ask(server.registry()::leases);
    }

    @Override
    public CompletionStage<Void> write(List<Row> put, List<Key> remove) {
        return tell(() -> server.registry().write(put, remove));
    }

    @Override
    public CompletionStage<List<Row>> rows(String topic) {
        return ask(() -> server.registry().rows(topic));
    }

    @Override
    public CompletionStage<List<Row>> rows(Collection<Key> keys) {
        return ask(() -> server.registry().rows(keys));
    }

    @Override
    public void close() {
        server.close(connection);
    }

    private <T> CompletionStage<T> ask(Supplier<T> request) {
        return server.ask(connection, request);
    }

    private CompletionStage<Void> tell(Runnable request) {
        return ask(() -> {
                    request.run();
                    return true;
                })
                .thenRun(() -> {});
    }
}
