package dev.pubsub.redis;

import static dev.pubsub.redis.Request.bytes;
import static dev.pubsub.redis.Request.text;

import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.Registry;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.IntFunction;

/** Leases and member rows, kept by {@code registry.lua} beside the log of partition 0. */
final class RedisRegistry implements Registry {
    private static final Script REGISTRY = new Script("registry.lua");

    private final Connection connection;
    private final Names names;
    private final Receiver receiver;

    RedisRegistry(Connection connection, Names names, Receiver receiver) {
        this.connection = connection;
        this.names = names;
        this.receiver = receiver;
    }

    @Override
    public CompletionStage<Void> register(Lease lease, Duration ttl) {
        return run("register", List.of(bytes(lease.id()), bytes(ttl.toMillis()), Records.encode(lease)), done -> null);
    }

    @Override
    public CompletionStage<Boolean> renew(String lease, Duration ttl) {
        return run(
                "renew",
                List.of(bytes(lease), bytes(ttl.toMillis())),
                reply -> text(reply.get(0)).equals("1"));
    }

    @Override
    public CompletionStage<Void> release(String lease) {
        return run("release", List.of(bytes(lease)), done -> null);
    }

    @Override
    public CompletionStage<List<Lease>> leases() {
        return run(
                "leases",
                List.of(),
                reply -> decode(reply.size() / 2, i -> {
                    Instant lastSeen = Instant.ofEpochMilli(Long.parseLong(text(reply.get(2 * i + 1))));
                    return Records.lease(reply.get(2 * i), lastSeen);
                }));
    }

    @Override
    public CompletionStage<Void> write(List<Row> put, List<Key> remove) {
        if (put.isEmpty() && remove.isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        List<byte[]> arguments = new ArrayList<>();
        arguments.add(bytes((put.isEmpty() ? remove.get(0) : put.get(0).key()).lease()));
        for (Row row : put) {
            arguments.addAll(List.of(bytes(row.key().topic()), bytes(row.key().member()), Records.encode(row)));
        }
        for (Key key : remove) {
            arguments.addAll(List.of(bytes(key.topic()), bytes(key.member()), new byte[0]));
        }
        return run("write", arguments, done -> null);
    }

    @Override
    public CompletionStage<List<Row>> rows(String topic) {
        return connection.send(new Request(CommandType.HVALS).add(names.key("members:" + topic)), this::readRows);
    }

    @Override
    public CompletionStage<List<Row>> rows(Collection<Key> keys) {
        List<byte[]> arguments = new ArrayList<>();
        for (Key key : keys) {
            arguments.addAll(List.of(bytes(key.topic()), bytes(key.lease()), bytes(key.member())));
        }
        return run("rows", arguments, this::readRows);
    }

    private <T> CompletionStage<T> run(String operation, List<byte[]> own, Function<List<byte[]>, T> read) {
        List<byte[]> arguments = new ArrayList<>(List.of(names.key(""), bytes(operation)));
        arguments.addAll(own);
        return REGISTRY.call(List.of(names.key("leases"), names.key("state")), arguments)
                .run(connection, read);
    }

    private List<Row> readRows(List<byte[]> reply) {
        return decode(reply.size(), i -> Records.row(reply.get(i)));
    }

    private <T> List<T> decode(int count, IntFunction<T> decoder) {
        List<T> decoded = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            try {
                decoded.add(decoder.apply(i));
            } catch (IllegalArgumentException e) {
                receiver.skipped("a value in the Redis registry is not ours: " + e.getMessage());
            }
        }
        return decoded;
    }
}
