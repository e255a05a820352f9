package dev.pubsub.redis;

import dev.pubsub.spi.Interest;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.push.PushListener;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.protocol.RedisCommand;
import io.lettuce.core.pubsub.RedisPubSubListener;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One socket to one server, for commands and subscriptions alike. So a link writes only to the server that it listens
 * on, and a reply comes after every message that was published before its command ran.
 *
 * <p>Replies and messages are handed over on the I/O thread, in the socket's order. Once it has ended, none are. The
 * monitor guards the making of {@code publisher}.
 */
final class Connection {
    /** Short, since a link has usually waited in vain already, and a false alarm costs only a reconnect. */
    private static final Duration PROBE_DEADLINE = Duration.ofSeconds(1);

    private final Driver driver;
    private final RedisURI server;
    private final StatefulRedisPubSubConnection<byte[], ByteBuffer> socket;
    private final Map<Integer, User> users = new ConcurrentHashMap<>();
    private final Transfers transfers = new Transfers();
    private final AtomicReference<@Nullable Throwable> ended = new AtomicReference<>();
    private final ChannelChanges changes;
    private volatile @Nullable CompletableFuture<Connection> publisher;

    /** A link, as its connection sees it. */
    interface User {
        RedisPubSubListener<byte[], ByteBuffer> listener();

        void broken(Throwable cause);
    }

    private Connection(Driver driver, RedisURI server, StatefulRedisPubSubConnection<byte[], ByteBuffer> socket) {
        this.driver = driver;
        this.server = server;
        this.socket = socket;
        changes = new ChannelChanges(this, socket);
    }

    static CompletableFuture<Connection> open(Driver driver, RedisURI server) {
        return driver.connectPubSub(server, Request.CODEC).thenApply(socket -> {
            Connection connection = new Connection(driver, server, socket);
            connection.watch(Deployment.address(server));
            return connection;
        });
    }

    private void watch(String address) {
        socket.addListener(new RedisConnectionStateListener() {
            @Override
            public void onRedisDisconnected(RedisChannelHandler<?, ?> connection) {
                end(new RedisException("the connection to " + address + " was closed"));
            }
        });
        // A slot that moves takes its subscriptions along, and this is the only sign of it.
        socket.addListener((PushListener) push -> {
            if (push.getType().equals("sunsubscribe")
                    && !changes.isLeaving(push.getContent().get(1))) {
                end(new RedisException("a slot has moved away from " + address));
            }
        });
        if (!socket.isOpen()) {
            end(new RedisException("the connection to " + address + " was closed"));
        }
    }

    /** Adds a partition's link. Two would undo each other's subscriptions, so an earlier one ends the connection. */
    void join(int partition, User user) {
        socket.addListener(user.listener());
        if (users.putIfAbsent(partition, user) != null) {
            end(new RedisException("a newer link replaced this one"));
        }
    }

    /** Removes a link, and closes the socket after the last, or if the link leaves it clogged. */
    void leave(int partition, User user) {
        socket.removeListener(user.listener());
        boolean clogged = transfers.abandon(partition);
        if (users.remove(partition, user) && (clogged || users.isEmpty())) {
            end(new RedisException(clogged ? "the server does not answer" : "the connection was closed"));
        }
    }

    /** Notes that a link is waiting for a command that may carry megabytes. */
    <T> CompletableFuture<T> transfer(int partition, CompletableFuture<T> answer) {
        return transfers.track(partition, answer);
    }

    /** Closes the socket and breaks every link on it. */
    void end(Throwable cause) {
        if (ended.compareAndSet(null, cause)) {
            users.values().forEach(user -> user.broken(cause));
            Driver.disconnect(socket);
            withOtherPublisher(other -> other.end(cause));
        }
    }

    /**
     * The connection to publish on: this one, except on Valkey. Valkey 9.1 writes the body of a large message ahead of
     * its push when a connection publishes to itself, which garbles every later reply. There it is a second socket.
     */
    synchronized CompletableFuture<Connection> publisher() {
        CompletableFuture<Connection> known = publisher;
        if (known == null || isOver(known)) {
            known = send(
                            new Request(CommandType.HELLO),
                            hello -> hello.stream().map(Request::text).anyMatch("valkey"::equals))
                    .thenCompose(valkey -> valkey ? open(driver, server) : CompletableFuture.completedFuture(this));
            publisher = known;
        }
        return known;
    }

    private void withOtherPublisher(Consumer<Connection> action) {
        CompletableFuture<Connection> known = publisher;
        if (known != null) {
            known.thenAccept(other -> {
                if (other != this) {
                    action.accept(other);
                }
            });
        }
    }

    /** Whether a connection could not be opened, or has ended. */
    static boolean isOver(CompletableFuture<Connection> connection) {
        return connection.isDone()
                && (connection.isCompletedExceptionally() || connection.join().hasEnded());
    }

    Executor ioThread() {
        return driver.ioThread();
    }

    Executor helperThread() {
        return driver.helperThread();
    }

    boolean hasEnded() {
        return ended.get() != null;
    }

    /**
     * Ends the connection unless the answer comes in time: for waits that core may abandon without telling us. Behind a
     * link's transfer only the answer fails, since that link will check the socket if it gives up.
     */
    <T> CompletableFuture<T> orEnd(CompletableFuture<T> answer, Duration deadline) {
        Future<?> timer = driver.schedule(deadline, () -> {
            if (transfers.isEmpty()) {
                end(new RedisException("the server does not answer"));
            } else {
                answer.completeExceptionally(new RedisException("no answer behind another partition's transfer"));
            }
        });
        return answer.whenComplete((result, error) -> timer.cancel(false));
    }

    /**
     * Checks the socket after a link has left it. If it froze, the other links would leave and rejoin it one by one,
     * and it would never be closed.
     */
    void probe() {
        probe(this);
        withOtherPublisher(this::probe);
    }

    private void probe(Connection target) {
        orEnd(target.send(new Request(CommandType.PING), Function.identity()), PROBE_DEADLINE);
    }

    /** Sends a command. {@code read} gets the reply on the I/O thread, before any later message is handed over. */
    <T> CompletableFuture<T> send(Request request, Function<List<byte[]>, T> read) {
        return send(List.of(request), read);
    }

    /** Sends commands in one write, and reads the last one's reply. Fails if any of them does. */
    <T> CompletableFuture<T> send(List<Request> requests, Function<List<byte[]>, T> read) {
        int last = requests.size() - 1;
        AsyncCommand<byte[], ByteBuffer, List<byte[]>> command = new AsyncCommand<>(requests.get(last));
        CompletableFuture<T> result = command.handle((reply, error) -> {
            Throwable failure = ended.get() != null ? ended.get() : error;
            if (failure != null) {
                throw Errors.explain(failure);
            }
            for (int i = 0; i < last; i++) {
                requests.get(i).check();
            }
            return read.apply(reply);
        });
        try {
            if (last == 0) {
                socket.dispatch(command);
            } else {
                List<RedisCommand<byte[], ByteBuffer, ?>> all = new ArrayList<>(requests);
                all.set(last, command);
                socket.dispatch(all);
            }
        } catch (RuntimeException e) {
            command.completeExceptionally(e);
        }
        return result;
    }

    /** Subscribes or unsubscribes, after the changes that were asked for earlier. */
    CompletableFuture<Void> change(CommandType command, List<Interest> interests, Function<Interest, byte[]> channel) {
        return changes.add(command, interests, channel);
    }

    void throwIfEnded() {
        Throwable failure = ended.get();
        if (failure != null) {
            throw Errors.explain(failure);
        }
    }
}
