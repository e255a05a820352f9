package dev.pubsub.redis;

import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Interest;
import dev.pubsub.spi.Link;
import dev.pubsub.spi.Log;
import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.RefusedException;
import dev.pubsub.spi.Registry;
import io.lettuce.core.RedisException;
import io.lettuce.core.pubsub.RedisPubSubListener;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A link to one partition, with its log and the registry.
 *
 * <p>Its marks, reads and subscriptions share one {@link Connection}, so the reply to a mark is in order with the
 * slices.
 */
final class LogLink implements Link, Connection.User {
    private final Connection connection;
    private final Names names;
    private final Appender appender;
    private final AtomicReference<@Nullable Confirmed> confirmed;
    private final Receiver receiver;
    private final Epochs epochs;
    private final Pushes pushes;
    private final Channels channels;
    private final Executor encoder;
    private volatile Connection checked;

    private LogLink(
            Connection connection,
            Names names,
            Appender appender,
            AtomicReference<@Nullable Confirmed> confirmed,
            Receiver receiver) {
        this.confirmed = confirmed;
        this.connection = connection;
        this.names = names;
        this.appender = appender;
        this.receiver = receiver;
        encoder = connection.helperThread();
        checked = connection;
        epochs = new Epochs(receiver);
        pushes = new Pushes(names, epochs, receiver);
        channels = new Channels(connection, names);
    }

    /** Marks first, so that no batch goes to a server before the log has noticed that it is a new one. */
    static CompletableFuture<Link> open(
            Connection connection,
            Names names,
            Appender appender,
            AtomicReference<@Nullable Confirmed> confirmed,
            Receiver receiver) {
        LogLink link = new LogLink(connection, names, appender, confirmed, receiver);
        connection.join(names.partition(), link);
        return connection.orEnd(link.mark(head -> {}), Driver.DEADLINE).handle((head, error) -> {
            if (error == null) {
                return link;
            }
            link.close();
            if (!names.isCluster() && Errors.is("MOVED", error)) {
                throw new RefusedException("the server is part of a Cluster, so use the scheme redis-cluster", null);
            }
            throw Errors.rethrow(error);
        });
    }

    @Override
    public CompletionStage<Void> subscribe(Set<Interest> interests) {
        return channels.add(interests);
    }

    @Override
    public CompletionStage<Void> unsubscribe(Set<Interest> interests) {
        return channels.remove(interests);
    }

    @Override
    public Executor sendingThread() {
        return connection.ioThread();
    }

    @Override
    public CompletionStage<Void> broadcast(Batch batch) {
        return send(batch, 0)
                .exceptionallyCompose(error ->
                        Errors.isRefusal(error) && batch.slices().size() > 1
                                ? appender.denied(batch, connection).thenAccept(topics -> {
                                    throw Errors.refusalOf(topics, error);
                                })
                                : CompletableFuture.failedFuture(error));
    }

    @Override
    public boolean pipelines() {
        return true;
    }

    /** Always by way of one other thread: a write from the I/O thread would overtake those that wait in its queue. */
    @Override
    public CompletionStage<Void> broadcastBehind(Batch batch) {
        return CompletableFuture.completedFuture(batch).thenComposeAsync(it -> send(it, it.sequence() - 1), encoder);
    }

    private CompletionStage<Void> send(Batch batch, long after) {
        Script.Call append = appender.append(batch, after);
        String sender = batch.sender();
        long sequence = batch.sequence();
        return connection.transfer(
                names.partition(),
                connection
                        .publisher()
                        .thenCompose(this::check)
                        .thenCompose(publisher -> append.run(publisher, reply -> {
                            confirmed.set(new Confirmed(sender, sequence, Request.text(reply.get(0))));
                            return null;
                        })));
    }

    /** One address may lead a second socket to another server. An epoch belongs to one server, so it tells. */
    private CompletableFuture<Connection> check(Connection publisher) {
        if (publisher == checked) {
            return CompletableFuture.completedFuture(publisher);
        }
        Function<List<byte[]>, Long> epoch =
                reply -> EntryId.of(Request.text(reply.get(0))).epoch();
        return appender.mark()
                .run(publisher, epoch)
                .thenCombine(appender.mark().run(connection, epoch), (there, here) -> {
                    if (!there.equals(here)) {
                        throw new RedisException("two connections to one address reached different logs");
                    }
                    checked = publisher;
                    return publisher;
                });
    }

    @Override
    public CompletionStage<Void> mark() {
        return mark(receiver::progress);
    }

    private CompletableFuture<Void> mark(Consumer<String> onHead) {
        Confirmed last = confirmed.get();
        return (last == null ? appender.mark() : appender.mark(last)).run(connection, reply -> {
            String head = readHead(reply);
            if (last != null && !last.isOfTheEpochOf(head)) {
                confirmed.compareAndSet(last, null);
            }
            onHead.accept(head);
            return null;
        });
    }

    @Override
    public Log log() {
        return new StreamLog(connection, names, appender, receiver);
    }

    @Override
    public Registry registry() {
        return new RedisRegistry(connection, names, receiver);
    }

    @Override
    public void close() {
        connection.leave(names.partition(), this);
        if (!connection.hasEnded()) {
            channels.removeAll();
            connection.probe();
        }
    }

    @Override
    public RedisPubSubListener<byte[], ByteBuffer> listener() {
        return pushes;
    }

    @Override
    public void broken(Throwable cause) {
        receiver.broken(cause);
    }

    private String readHead(List<byte[]> reply) {
        String newest = EntryId.of(Request.text(reply.get(0))).toString();
        epochs.see(newest);
        return newest;
    }
}
