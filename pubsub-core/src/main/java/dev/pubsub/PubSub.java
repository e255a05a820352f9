package dev.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pubsub.spi.Adapter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * One node of a bus. A subscriber gets every message, once and in order, or is told by a {@link Gap} where it may not
 * have. Safe for any number of threads; every failure is a {@link PubSubException}.
 */
public interface PubSub extends AutoCloseable {

    /** An event bus within this process. */
    static PubSub create() {
        return builder().build();
    }

    /** Starts a node with routes or other settings. */
    static Builder builder() {
        return new NodeBuilder();
    }

    /** Subscribes to a topic. When this returns, every later broadcast from any node reaches the dispatcher. */
    default Subscription subscribe(String topic, Dispatcher dispatcher) {
        return on(topic).subscribe(dispatcher);
    }

    /** Starts a subscription to one topic, with options. */
    SubscriptionBuilder on(String topic);

    /** Starts a subscription to a glob: {@code *} is any run, {@code ?} one character, and {@code \} escapes. */
    SubscriptionBuilder onPattern(String glob);

    /** Closes the dispatcher's subscriptions to this topic or glob, and says whether it had any. */
    boolean unsubscribe(String topic, Dispatcher dispatcher);

    /**
     * Queues a copy of the payload for the topic's subscribers on every node. If a local queue or the outbox is full it
     * waits up to the timeout, then throws, and nobody gets the message.
     *
     * @return completes once the backend has the message, never on an I/O thread
     */
    CompletableFuture<Void> broadcast(String topic, byte[] payload);

    /** Broadcasts text as UTF-8. */
    default CompletableFuture<Void> broadcast(String topic, String text) {
        return broadcast(topic, text.getBytes(UTF_8));
    }

    /** Queues a copy of the payload for this node's subscribers alone. Log-fed subscriptions do not get it. */
    void broadcastLocal(String topic, byte[] payload);

    /** Broadcasts text as UTF-8 to this node alone. */
    default void broadcastLocal(String topic, String text) {
        broadcastLocal(topic, text.getBytes(UTF_8));
    }

    /** The named subscriptions to a topic on all live nodes, oldest first. Throws if its adapter has no registry. */
    List<Member> members(String topic);

    /** The live nodes in this node's registries, itself included, oldest first. Throws if no adapter has a registry. */
    List<Client> clients();

    /** This node's random id. */
    String nodeId();

    /** Counters and depths, as of now. */
    Stats stats();

    /**
     * Waits until what was broadcast is stored and its local dispatches have finished. From a callback it waits for
     * storage alone. Throws after the timeout, or if a broadcast has failed since the last flush.
     */
    void flush();

    /**
     * Lets queued dispatches finish, sends what was accepted, parts this node's members, and stops its adapters and
     * threads, all within the timeout. The futures of what could not be sent fail. Repeatable.
     */
    @Override
    void close();

    /** Sets up a node. A bad setting fails at once. */
    interface Builder {

        /** Sends topics that match the glob, and no earlier one, through an adapter, which the node then owns. */
        Builder route(String glob, Adapter adapter);

        /** Routes to the adapter for a URI, whose module must be present. Routes with equal URIs share an adapter. */
        Builder route(String glob, String uri);

        /** What {@link PubSub#clients()} shows for this node: at most 64 KiB. */
        Builder metadata(Map<String, String> metadata);

        /** Runs dispatchers, and is never shut down. The default pool grows when its threads block, up to 256. */
        Builder executor(Executor executor);

        /** The limit on any wait: for room, a subscription, a flush or closing. The default is 10 seconds. */
        Builder timeout(Duration timeout);

        /** How soon the others part this node's members after it dies: 100 ms to a day, and 15 seconds by default. */
        Builder lease(Duration lease);

        /** Adds a listener. */
        Builder listener(Listener listener);

        /** Starts the node, without waiting for any server. */
        PubSub build();
    }

    /** Hears what happens to a node, never on an I/O thread. All of it is logged too. */
    interface Listener {

        /** Every link to this server is up, for the first time or again. */
        default void onConnected(String server) {}

        /** A link to this server broke, or the first could not be made. The node keeps trying. */
        default void onDisconnected(String server, PubSubException cause) {}

        /** A subscription is about to be told of a gap. */
        default void onGap(Gap gap) {}

        /** A dispatcher's callback threw. */
        default void onDispatcherError(String topic, Throwable error) {}
    }
}
