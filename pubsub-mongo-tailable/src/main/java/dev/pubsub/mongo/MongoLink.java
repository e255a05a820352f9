package dev.pubsub.mongo;

import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Interest;
import dev.pubsub.spi.Link;
import dev.pubsub.spi.Log;
import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.Registry;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Hands core's calls to threads that may block. It tails the log only while some topic is wanted, so a node that only
 * publishes does not read its own traffic back.
 *
 * <p>Core makes one of subscribe, unsubscribe and mark at a time, so only closing races with them for the tail.
 */
final class MongoLink implements Link {
    private final Connection connection;
    private final CappedLog log;
    private final Patience.Allowance allowance;
    private final Trail trail;
    private final Receiver receiver;
    private final Workers workers;
    private final ExecutorService writer;
    private final LogReader reader;
    private final MongoRegistry registry;
    private final Interests wanted = new Interests();
    private volatile @Nullable Tail tail;
    private volatile boolean closed;

    MongoLink(
            Connection connection,
            CappedLog log,
            Patience.Allowance allowance,
            Trail trail,
            String namespace,
            Receiver receiver,
            Workers workers) {
        this.connection = connection;
        this.log = log;
        this.allowance = allowance;
        this.trail = trail;
        this.receiver = receiver;
        this.workers = workers;
        writer = workers.newLane();
        reader = new LogReader(log, allowance, trail, receiver, workers);
        registry = new MongoRegistry(log.database(), namespace, receiver, workers);
    }

    @Override
    public CompletionStage<Void> subscribe(Set<Interest> interests) {
        return allowance.track(workers.run(() -> {
            interests.forEach(wanted::add);
            if (tail == null && !wanted.isEmpty()) {
                Tail opened = new Tail(log, trail, wanted, receiver);
                tail = opened;
                if (closed) {
                    opened.stop();
                }
                workers.execute(opened::run);
            }
        }));
    }

    /** The tail stays until the next mark, so that a last subscriber who comes and goes does not reopen it. */
    @Override
    public CompletionStage<Void> unsubscribe(Set<Interest> interests) {
        return workers.run(() -> interests.forEach(wanted::remove));
    }

    @Override
    public Executor sendingThread() {
        return writer;
    }

    @Override
    public CompletionStage<Void> broadcast(Batch batch) {
        return allowance.track(Workers.run(
                writer,
                () -> log.append(
                        EntryWriter.encode(batch, ThreadLocalRandom.current().nextLong()))));
    }

    @Override
    public CompletionStage<Void> mark() {
        return workers.run(() -> {
            reader.closeIdleCursors();
            Tail current = tail;
            if (current != null && !wanted.isEmpty()) {
                current.catchUp();
                return;
            }
            if (current != null) {
                current.stop();
                tail = null;
            }
            receiver.progress(log.newest().id());
        });
    }

    @Override
    public Log log() {
        return reader;
    }

    @Override
    public Registry registry() {
        return registry;
    }

    @Override
    public void close() {
        closed = true;
        allowance.linkEnded();
        writer.shutdown();
        workers.run(() -> {
            try {
                Tail current = tail;
                if (current != null) {
                    current.stop();
                    current.awaitEnd();
                }
            } finally {
                reader.close();
                connection.close();
            }
        });
    }
}
