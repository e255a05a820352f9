package dev.pubsub.redis;

import dev.pubsub.PubSubException;
import dev.pubsub.spi.Host;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.protocol.RedisCommand;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One run of a transaction's body, and its commit. Only the caller's thread touches it.
 *
 * <p>Nothing that the body queues is sent before it returns. So the server never waits inside a MULTI for user code, and
 * a body that throws leaves only a WATCH to undo.
 */
final class Attempt implements Transaction {
    /** Commands and methods that would end the transaction, or change the connection for its next user. */
    private static final Set<String> FORBIDDEN = Set.of(
            "MULTI",
            "EXEC",
            "DISCARD",
            "UNWATCH",
            "SELECT",
            "AUTH",
            "HELLO",
            "RESET",
            "QUIT",
            "READONLY",
            "GETSTATEFULCONNECTION");

    /** Refusals that a failover or a slot move brings, and that the next attempt may not meet. */
    private static final Pattern PASSING = Pattern.compile("\\b(?:MOVED|ASK|TRYAGAIN|CLUSTERDOWN|READONLY|LOADING)\\b");

    private final RedisAdapter adapter;
    private final Host host;
    private final List<String> watched;
    private final QueuedCommands queued = new QueuedCommands();
    private final QueuedBroadcasts broadcasts;
    private @Nullable IsolatedConnection connection;
    /** On Cluster, the first key that was named, which picks the node. */
    private @Nullable String anchor;

    private boolean over;
    private boolean repeatable;

    Attempt(RedisAdapter adapter, Host host, List<String> watched) {
        this.adapter = adapter;
        this.host = host;
        this.watched = watched;
        broadcasts = new QueuedBroadcasts(adapter, host);
    }

    <T extends @Nullable Object> T run(Function<Transaction, T> body) {
        T result;
        Optional<String> failure;
        try {
            try {
                result = runBody(body);
                failure = commit();
            } finally {
                if (connection != null) {
                    adapter.transactions().release(connection);
                }
            }
        } catch (RuntimeException | Error e) {
            queued.fail(e);
            throw e;
        }
        broadcasts.committed();
        queued.complete();
        if (failure.isPresent()) {
            throw new PartialCommitException(
                    subject() + " was committed in part, as Redis does not roll back: " + failure.get());
        }
        return result;
    }

    /** Whether it failed in a way that committed nothing, and that another attempt may escape. */
    boolean mayBeRepeated() {
        return repeatable;
    }

    @Override
    @SuppressWarnings("unchecked") // The proxy implements that very interface.
    public RedisCommands<String, String> read() {
        requireRunning();
        if (adapter.isCluster() && anchor == null) {
            throw refusal("on Cluster, reading needs a watched key, which says what node to read from");
        }
        IsolatedConnection reading = connection();
        return (RedisCommands<String, String>) Proxy.newProxyInstance(
                RedisCommands.class.getClassLoader(),
                new Class<?>[] {RedisCommands.class},
                (proxy, method, arguments) -> readNow(reading, method, arguments));
    }

    @Override
    public <T> CompletableFuture<T> queue(Function<RedisAsyncCommands<String, String>, RedisFuture<T>> command) {
        requireRunning();
        return queued.add(command, (name, key) -> {
            requireAllowed(name);
            if (name.equals("WATCH")) {
                throw refusal("WATCH cannot be queued; use watch(...) or read().watch(...)");
            }
            if (key != null) {
                requireSameSlot(key);
            }
        });
    }

    @Override
    public void broadcast(String topic, byte[] payload) {
        requireRunning();
        if (adapter.isCluster()) {
            throw refusal("on Cluster it cannot broadcast to '" + topic + "', as the log is in another slot");
        }
        broadcasts.add(topic, payload);
    }

    private <T extends @Nullable Object> T runBody(Function<Transaction, T> body) {
        try {
            watched.forEach(this::requireSameSlot);
            if (!watched.isEmpty()) {
                connection();
            }
            return body.apply(this);
        } finally {
            over = true;
        }
    }

    private IsolatedConnection connection() {
        if (connection == null) {
            try {
                connection = adapter.transactions().take(watched, anchor, host.timeout());
            } catch (RuntimeException e) {
                throw refusal(e);
            }
        }
        return connection;
    }

    private Object readNow(IsolatedConnection reading, Method method, Object[] arguments) throws Throwable {
        requireRunning();
        requireAllowed(method.getName().toUpperCase(Locale.ROOT));
        try {
            return method.invoke(reading.commands(), arguments);
        } catch (InvocationTargetException e) {
            Throwable cause = e.getCause();
            if (cause instanceof RedisException && !(cause instanceof RedisCommandExecutionException)) {
                reading.close();
                throw setback(refusal(cause));
            }
            throw cause;
        }
    }

    /** Returns the first command that failed although the transaction ran. */
    private Optional<String> commit() {
        IsolatedConnection committing = connection();
        List<RedisCommand<String, String, ?>> commands = new ArrayList<>(queued.commands());
        try {
            commands.addAll(broadcasts.prepare(committing));
            adapter.transactions().requireCurrent(committing, anchor, host.timeout());
        } catch (RuntimeException e) {
            committing.close();
            repeatable = !Errors.isRefusal(e);
            throw refusal(e);
        }
        try {
            if (committing.execute(commands)) {
                return firstFailure(commands);
            }
        } catch (RedisCommandExecutionException aborted) {
            committing.close();
            String reason = firstFailure(commands).orElseGet(() -> reason(aborted));
            repeatable = PASSING.matcher(reason).find();
            throw refusal(reason);
        } catch (RuntimeException e) {
            committing.close();
            throw new OutcomeUnknownException(subject() + " may or may not have been committed: " + reason(e));
        }
        throw setback(new WatchConflictException(subject() + " was not committed: a watched key changed"));
    }

    private Optional<String> firstFailure(List<RedisCommand<String, String, ?>> commands) {
        for (int i = 0; i < commands.size(); i++) {
            String error = commands.get(i).getOutput().getError();
            if (error != null) {
                String what = i < queued.commands().size()
                        ? "command " + (i + 1) + " (" + commands.get(i).getType() + ")"
                        : "its broadcast";
                return Optional.of(what + " failed with " + Errors.withoutArguments(error));
            }
        }
        return Optional.empty();
    }

    private void requireRunning() {
        if (over) {
            throw new PubSubException(
                    "Cannot use a transaction on " + adapter.server() + " after its body has returned");
        }
    }

    private void requireAllowed(String command) {
        if (FORBIDDEN.contains(command)) {
            throw refusal(command + " cannot be used in its body");
        }
    }

    private void requireSameSlot(String key) {
        if (!adapter.isCluster()) {
            return;
        }
        if (anchor == null) {
            anchor = key;
        } else if (TransactionPool.slot(key) != TransactionPool.slot(anchor)) {
            throw refusal("on Cluster its keys must share a slot, and '" + anchor + "' and '" + key
                    + "' do not; give them one {hash tag}");
        }
    }

    private PubSubException setback(PubSubException failure) {
        repeatable = true;
        return failure;
    }

    private PubSubException refusal(Throwable cause) {
        return refusal(reason(cause));
    }

    PubSubException refusal(String reason) {
        return new PubSubException(subject() + " was not committed: " + reason);
    }

    private static String reason(Throwable error) {
        return String.valueOf(Errors.explain(error).getMessage());
    }

    private String subject() {
        String keys =
                watched.isEmpty() ? "" : " watching '" + watched.get(0) + (watched.size() > 1 ? "' and more" : "'");
        return "The transaction" + keys + " on " + adapter.server();
    }
}
