package dev.pubsub.redis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisException;
import io.lettuce.core.TransactionResult;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.StatusOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.protocol.RedisCommand;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A connection that one transaction uses at a time. It never reconnects: the server would have forgotten the WATCH, and
 * would run the rest of a MULTI as ordinary commands.
 */
final class IsolatedConnection {
    private static final int MAX_REMEMBERED_TOPICS = 1024;

    private final String address;
    private final StatefulRedisConnection<String, String> socket;
    private final Set<String> allowedTopics = new HashSet<>();
    private boolean checked;
    private boolean watching;
    private boolean closed;

    IsolatedConnection(String address, StatefulRedisConnection<String, String> socket, Duration timeout) {
        this.address = address;
        this.socket = socket;
        socket.setTimeout(timeout);
    }

    /** A commit is sent in one piece, so a server that refused MULTI would run its commands one by one. */
    void requireTransactions(Duration limit) {
        await(socket.async().multi(), limit);
        await(socket.async().exec(), limit);
    }

    /** Watches the keys. With none, it still proves that the server is there and owns the anchor's slot. */
    void begin(List<String> keys, @Nullable String anchor, Duration limit) {
        watching = true;
        if (!keys.isEmpty()) {
            await(socket.async().watch(keys.toArray(String[]::new)), limit);
            return;
        }
        if (anchor != null) {
            await(socket.async().watch(anchor), limit);
        }
        await(socket.async().unwatch(), limit);
    }

    RedisCommands<String, String> commands() {
        return socket.sync();
    }

    /** Runs the check unless it has passed on this connection before. */
    void checkOnce(Supplier<RedisCommand<String, String, ?>> check) {
        if (!checked) {
            require(check.get());
            checked = true;
        }
    }

    /** Runs the check unless each of the topics has lately passed it on this connection. */
    void checkTopics(List<String> topics, Supplier<RedisCommand<String, String, ?>> check) {
        if (!allowedTopics.containsAll(topics)) {
            require(check.get());
            if (allowedTopics.size() >= MAX_REMEMBERED_TOPICS) {
                allowedTopics.clear();
            }
            allowedTopics.addAll(topics);
        }
    }

    private void require(RedisCommand<String, String, ?> check) {
        AsyncCommand<String, String, ?> answer = new AsyncCommand<>(check);
        socket.dispatch(answer);
        try {
            await(answer, socket.getTimeout());
        } catch (RuntimeException e) {
            throw Errors.explain(e);
        }
    }

    /**
     * Sends MULTI, the commands and EXEC in one write, and leaves each reply in its command's output.
     *
     * @return false if a watched key had changed
     * @throws RedisCommandExecutionException if the server refused the transaction as a whole
     */
    boolean execute(List<RedisCommand<String, String, ?>> commands) {
        AsyncCommand<String, String, String> multi =
                new AsyncCommand<>(new Command<>(CommandType.MULTI, new StatusOutput<>(StringCodec.UTF8)));
        AsyncCommand<String, String, TransactionResult> exec =
                new AsyncCommand<>(new Command<>(CommandType.EXEC, null));
        List<RedisCommand<String, String, ?>> all = new ArrayList<>(commands.size() + 2);
        all.add(multi);
        all.addAll(commands);
        all.add(exec);
        socket.dispatch(all);
        try {
            boolean ran = !await(exec, socket.getTimeout()).wasDiscarded();
            watching = false;
            return ran;
        } catch (RedisCommandExecutionException e) {
            // Only a permission withdrawn since this connection was opened gets here.
            throw multi.getError() == null ? e : new RedisException("the server refused MULTI: " + multi.getError());
        }
    }

    /** Readies it for its next user, whose commands follow this one. */
    void reset() {
        if (watching) {
            socket.async().unwatch();
            watching = false;
        }
    }

    String address() {
        return address;
    }

    boolean isOpen() {
        return !closed && socket.isOpen();
    }

    void close() {
        // Lettuce holds on to a connection that the server dropped until it is closed, and warns if closed twice.
        if (!closed) {
            closed = true;
            Driver.disconnect(socket);
        }
    }

    /** Rethrows the future's own failure, and turns a timeout or an interrupt into a RedisException. */
    static <T> T await(Future<T> future, Duration limit) {
        try {
            return future.get(NANOSECONDS.convert(limit), NANOSECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : Errors.explain(e);
        } catch (TimeoutException e) {
            throw new RedisException("no answer within " + limit.toMillis() + " ms");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RedisException("the thread was interrupted");
        }
    }
}
