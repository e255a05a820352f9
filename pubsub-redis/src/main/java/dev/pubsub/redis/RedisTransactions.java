package dev.pubsub.redis;

import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.spi.Host;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Optimistic transactions (WATCH, MULTI, EXEC) on an adapter's server, with broadcasts that commit with the writes.
 *
 * <p>An instance is immutable, cheap to make and safe to share. Each attempt has a connection to itself, from a pool
 * that belongs to the adapter and closes with it. No single wait exceeds the node's timeout.
 */
public final class RedisTransactions {
    private final RedisAdapter adapter;
    private final Host host;
    private final List<String> watched;
    private final int attempts;

    private RedisTransactions(RedisAdapter adapter, Host host, List<String> watched, int attempts) {
        this.adapter = adapter;
        this.host = host;
        this.watched = watched;
        this.attempts = attempts;
    }

    /** Transactions on the server of one of this node's adapters, with no watched key and one attempt. */
    public static RedisTransactions of(PubSub pubsub, RedisAdapter adapter) {
        Host host = adapter.host();
        if (host == null || !host.nodeId().equals(pubsub.nodeId())) {
            throw new PubSubException(
                    "Cannot run transactions on " + adapter.server() + ": no route of this PubSub uses that adapter");
        }
        return new RedisTransactions(adapter, host, List.of(), 1);
    }

    /**
     * Also watches these keys: an attempt commits only if none of them changed since it began. On Cluster, all the keys
     * of a transaction must share a slot.
     */
    public RedisTransactions watch(String... keys) {
        List<String> all = new ArrayList<>(watched);
        all.addAll(List.of(keys));
        return new RedisTransactions(adapter, host, all, attempts);
    }

    /**
     * How often the body may run; the default is once. A conflict, or a connection lost before the commit was sent,
     * starts the next attempt after a random pause of at most 50 ms.
     */
    public RedisTransactions attempts(int attempts) {
        if (attempts < 1) {
            throw new PubSubException("attempts must be at least 1, but is " + attempts);
        }
        return new RedisTransactions(adapter, host, watched, attempts);
    }

    /**
     * Runs the body on this thread, commits what it queued, and returns its result. If the body throws, nothing is
     * committed and its exception comes out unchanged.
     *
     * @throws WatchConflictException if a watched key changed during the last attempt
     * @throws OutcomeUnknownException if the commit was sent and not answered
     * @throws PartialCommitException if Redis ran the transaction and one of its commands failed
     * @throws PubSubException on any other failure, after which nothing was committed
     */
    public <T extends @Nullable Object> T run(Function<Transaction, T> body) {
        for (int number = 1; ; number++) {
            Attempt attempt = new Attempt(adapter, host, watched);
            try {
                return attempt.run(body);
            } catch (RuntimeException e) {
                if (number == attempts || !attempt.mayBeRepeated()) {
                    throw e;
                }
            }
            if (!TransactionPool.pause(number)) {
                throw attempt.refusal("the thread was interrupted");
            }
        }
    }
}
