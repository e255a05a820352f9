package dev.pubsub.redis;

import static dev.pubsub.redis.IsolatedConnection.await;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pubsub.spi.RefusedException;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.codec.StringCodec;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * An adapter's connections for transactions. They close with its driver.
 *
 * <p>A permit stands for each connection in use, and the monitor guards {@code idle}, which has the latest used first.
 * An idle connection may have died unnoticed, so none is handed out before it has answered the attempt's WATCH.
 */
final class TransactionPool {
    /** The most connections in use, and the most kept idle. */
    static final int SIZE = 32;

    /** How long an idle connection may take to answer. A false alarm costs only a new connection. */
    private static final Duration IDLE_LIMIT = Duration.ofSeconds(1);

    private static final long FIRST_PAUSE_NANOS = MILLISECONDS.toNanos(1);
    private static final long LONGEST_PAUSE_NANOS = MILLISECONDS.toNanos(50);

    private final Connections connections;
    private final Semaphore permits = new Semaphore(SIZE, true);
    private final Deque<IsolatedConnection> idle = new ArrayDeque<>();

    TransactionPool(Connections connections) {
        this.connections = connections;
    }

    /**
     * A connection to the primary that watches these keys. Keeps trying through an outage, until the timeout.
     *
     * @param anchor on Cluster, a key of the transaction's slot
     */
    IsolatedConnection take(List<String> watched, @Nullable String anchor, Duration timeout) {
        long start = System.nanoTime();
        try {
            if (!permits.tryAcquire(NANOSECONDS.convert(timeout), NANOSECONDS)) {
                throw new RedisException(SIZE + " others held every connection for " + timeout.toMillis() + " ms");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RedisException("the thread was interrupted");
        }
        try {
            return beginPatiently(watched, anchor, timeout, start);
        } catch (RuntimeException | Error e) {
            permits.release();
            throw e;
        }
    }

    /** Throws if a commit sent now could not be awaited, or would go to a server that is no longer the primary. */
    void requireCurrent(IsolatedConnection connection, @Nullable String anchor, Duration timeout) {
        if (Thread.currentThread().isInterrupted()) {
            throw new RedisException("the thread was interrupted");
        }
        if (!connection.isOpen()) {
            throw new RedisException("the connection was lost");
        }
        String primary = Deployment.address(await(connections.lastKnownPrimary(slot(anchor)), timeout));
        if (!primary.equals(connection.address())) {
            throw new RedisException("the primary is now " + primary);
        }
    }

    void release(IsolatedConnection connection) {
        try {
            if (connection.isOpen()) {
                connection.reset();
                keep(connection);
            } else {
                connection.close();
            }
        } finally {
            permits.release();
        }
    }

    private IsolatedConnection beginPatiently(
            List<String> watched, @Nullable String anchor, Duration timeout, long start) {
        RuntimeException earlier = null;
        for (int failures = 0; ; failures++) {
            try {
                return begin(watched, anchor, failures > 0, timeout, start);
            } catch (RuntimeException e) {
                if (left(timeout, start).isNegative()) {
                    // The last try was cut short, so an earlier one says more about the cause.
                    throw earlier != null ? earlier : e;
                }
                if (connections.isClosed() || Errors.explain(e) instanceof RefusedException || !pause(2 * failures)) {
                    throw e;
                }
                earlier = e;
            }
        }
    }

    private IsolatedConnection begin(
            List<String> watched, @Nullable String anchor, boolean afresh, Duration timeout, long start) {
        int slot = slot(anchor);
        RedisURI server =
                await(afresh ? connections.primary(slot) : connections.lastKnownPrimary(slot), left(timeout, start));
        IsolatedConnection pooled = afresh ? null : takeIdle(Deployment.address(server));
        IsolatedConnection connection = pooled != null ? pooled : open(server, timeout, start);
        try {
            if (pooled == null) {
                connection.requireTransactions(left(timeout, start));
            }
            Duration left = left(timeout, start);
            // Half of the time is kept for a new connection.
            connection.begin(watched, anchor, pooled == null ? left : min(IDLE_LIMIT, left.dividedBy(2)));
            return connection;
        } catch (RuntimeException e) {
            connection.close();
            if (pooled != null) {
                // Whatever ended this one has most likely ended its neighbours too.
                closeIdle(pooled.address());
            }
            throw e;
        }
    }

    private IsolatedConnection open(RedisURI server, Duration timeout, long start) {
        CompletableFuture<StatefulRedisConnection<String, String>> opening =
                connections.fresh(server, StringCodec.UTF8);
        try {
            return new IsolatedConnection(Deployment.address(server), await(opening, left(timeout, start)), timeout);
        } catch (RuntimeException e) {
            opening.thenAccept(Driver::disconnect);
            throw e;
        }
    }

    private synchronized void keep(IsolatedConnection connection) {
        idle.addFirst(connection);
        if (idle.size() > SIZE) {
            idle.removeLast().close();
        }
    }

    private synchronized @Nullable IsolatedConnection takeIdle(String address) {
        for (Iterator<IsolatedConnection> all = idle.iterator(); all.hasNext(); ) {
            IsolatedConnection connection = all.next();
            if (connection.address().equals(address)) {
                all.remove();
                return connection;
            }
        }
        return null;
    }

    private void closeIdle(String address) {
        for (IsolatedConnection next = takeIdle(address); next != null; next = takeIdle(address)) {
            next.close();
        }
    }

    static int slot(@Nullable String key) {
        return key == null ? 0 : SlotHash.getSlot(Request.bytes(key));
    }

    /** Waits a random time whose bound doubles with each failure, so that rivals part. False if interrupted. */
    static boolean pause(int failures) {
        long bound = Math.min(LONGEST_PAUSE_NANOS, FIRST_PAUSE_NANOS << Math.min(failures, 16));
        LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(bound));
        return !Thread.currentThread().isInterrupted();
    }

    private static Duration left(Duration timeout, long start) {
        return timeout.minusNanos(System.nanoTime() - start);
    }

    private static Duration min(Duration a, Duration b) {
        return a.compareTo(b) < 0 ? a : b;
    }
}
