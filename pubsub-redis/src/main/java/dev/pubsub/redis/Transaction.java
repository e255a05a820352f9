package dev.pubsub.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.RedisFuture;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** One attempt at a transaction, as its body sees it. Use it on the body's thread, and only until the body returns. */
public interface Transaction {

    /**
     * Commands that run at once on the attempt's connection, after the WATCH. They are not part of the commit, so use
     * them only to read, or to watch further keys. Those that would change the connection's state are refused.
     */
    RedisCommands<String, String> read();

    /**
     * Adds a command to the commit, as in {@code queue(redis -> redis.incr("visits"))}.
     *
     * @return the command's reply. It completes on the body's thread after the body has returned, and fails if this
     *     attempt does not commit.
     */
    <T> CompletableFuture<T> queue(Function<RedisAsyncCommands<String, String>, RedisFuture<T>> command);

    /**
     * Adds a message to the commit. Every subscriber gets it, this node's included, if and only if the attempt commits.
     * It is refused on Cluster, and for a topic that is not routed to the transaction's adapter. Together, the messages
     * of a transaction may be as large as one payload.
     */
    void broadcast(String topic, byte[] payload);

    /** Adds a message of UTF-8 text to the commit, as {@link #broadcast(String, byte[])} does. */
    default void broadcast(String topic, String text) {
        broadcast(topic, text.getBytes(UTF_8));
    }
}
