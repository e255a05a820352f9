package dev.pubsub.redis;

import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Interest;
import dev.pubsub.spi.Link;
import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.Slice;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.pubsub.RedisPubSubListener;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** A link for plain channels: the channel is the topic, and each message is one PUBLISH of its bytes. */
final class PlainLink implements Link, Connection.User {
    private final Connection connection;
    private final Receiver receiver;
    private final PlainPushes pushes;

    private PlainLink(Connection connection, Receiver receiver) {
        this.connection = connection;
        this.receiver = receiver;
        pushes = new PlainPushes(receiver);
    }

    static CompletableFuture<Link> open(Connection connection, Receiver receiver) {
        PlainLink link = new PlainLink(connection, receiver);
        connection.join(0, link);
        return CompletableFuture.completedFuture(link);
    }

    @Override
    public CompletionStage<Void> subscribe(Set<Interest> interests) {
        return change(interests, CommandType.SUBSCRIBE, CommandType.PSUBSCRIBE);
    }

    @Override
    public CompletionStage<Void> unsubscribe(Set<Interest> interests) {
        return change(interests, CommandType.UNSUBSCRIBE, CommandType.PUNSUBSCRIBE);
    }

    @Override
    public Executor sendingThread() {
        return connection.ioThread();
    }

    @Override
    public CompletionStage<Void> broadcast(Batch batch) {
        List<Request> publishes = new ArrayList<>();
        for (Slice slice : batch.slices()) {
            byte[] channel = Request.bytes(slice.topic());
            for (byte[] payload : slice.payloads()) {
                publishes.add(new Request(CommandType.PUBLISH).add(channel).add(payload));
            }
        }
        if (publishes.isEmpty()) {
            return mark();
        }
        return connection
                .publisher()
                .thenCompose(publisher -> publisher.<Void>send(publishes, receivers -> null))
                .exceptionally(error -> {
                    throw Errors.isRefusal(error)
                            ? Errors.refusalOf(unpublished(batch, publishes.iterator()), error)
                            : Errors.rethrow(error);
                });
    }

    private static Set<String> unpublished(Batch batch, Iterator<Request> publishes) {
        Set<String> topics = new HashSet<>();
        for (Slice slice : batch.slices()) {
            for (int i = 0; i < slice.payloads().size(); i++) {
                if (publishes.next().get().isEmpty()) {
                    topics.add(slice.topic());
                }
            }
        }
        return topics;
    }

    @Override
    public CompletionStage<Void> mark() {
        return connection.send(new Request(CommandType.PING), pong -> null);
    }

    @Override
    public void close() {
        connection.leave(0, this);
    }

    @Override
    public RedisPubSubListener<byte[], ByteBuffer> listener() {
        return pushes;
    }

    @Override
    public void broken(Throwable cause) {
        receiver.broken(cause);
    }

    private CompletionStage<Void> change(Set<Interest> interests, CommandType forTopics, CommandType forPrefixes) {
        List<Interest> topics = interests.stream().filter(it -> !it.prefix()).toList();
        List<Interest> prefixes = interests.stream().filter(Interest::prefix).toList();
        return Errors.both(
                connection.change(forTopics, topics, it -> Request.bytes(it.text())),
                connection.change(forPrefixes, prefixes, it -> Names.startingWith(Request.bytes(it.text()))));
    }
}
