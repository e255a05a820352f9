package dev.pubsub.local;

import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.spi.Adapter;
import dev.pubsub.spi.config.Settings;

/**
 * A backend in memory, with a log and a registry, that joins the nodes of one JVM and fails on request.
 *
 * <p>Safe for any number of threads. It has none of its own, so there is nothing to close.
 */
public final class LocalNetwork {
    private static final int MAX_PARTITIONS = 1024;

    private final Server server;

    private LocalNetwork(Server server) {
        this.server = server;
    }

    /** A network with one log of 64 MiB. */
    public static LocalNetwork create() {
        return builder().build();
    }

    /** Starts a network with other settings. */
    public static Builder builder() {
        return new Builder();
    }

    /** A new adapter, for one node. */
    public Adapter adapter() {
        return new LocalAdapter(server);
    }

    /** Breaks the node's connections, and lets it make no others until it is healed. */
    public void cut(PubSub node) {
        server.cut(node.nodeId());
    }

    /**
     * Holds back all that the node sends and receives, without telling it, until it is healed. A connection that falls
     * behind by more than the log's size breaks.
     */
    public void freeze(PubSub node) {
        server.freeze(node.nodeId());
    }

    /** Ends a cut or a freeze, and calls off the node's faults that have not struck yet. */
    public void heal(PubSub node) {
        server.heal(node.nodeId());
    }

    /** Stores the next batch that the node sends, and breaks its connection instead of answering. */
    public void loseNextReply(PubSub node) {
        server.arm(node.nodeId(), Fault.LOST_REPLY);
    }

    /** Breaks the node's connection when it next receives several topics in one batch, after the first of them. */
    public void cutMidBatch(PubSub node) {
        server.arm(node.nodeId(), Fault.TORN_BATCH);
    }

    /** Breaks every connection, and accepts none until {@link #start()}. The log and the registry are kept. */
    public void stop() {
        server.stop();
    }

    /** Accepts connections again. */
    public void start() {
        server.start();
    }

    /** Breaks every connection and drops each log's newest batches, as a failover to a lagging replica does. */
    public void loseTail(int batches) {
        if (batches < 0) {
            throw new PubSubException("batches must not be negative, but is " + batches);
        }
        server.loseTail(batches);
    }

    /** Breaks every connection and empties the log and the registry, as a restart without persistence does. */
    public void wipe() {
        server.wipe();
    }

    /** Sets up a network. A bad setting fails at once. */
    public static final class Builder {
        private Settings settings = Settings.DEFAULT;
        private int partitions = 1;

        private Builder() {}

        /** The bound of each log in bytes: 64 MiB by default, and at least 4 KiB. A payload may take a quarter. */
        public Builder logSize(long bytes) {
            settings = settings.withLogSize(bytes);
            return this;
        }

        /** Spreads topics over this many logs, each with its own connections, as a Redis Cluster does. Default: 1. */
        public Builder partitions(int count) {
            if (count < 1 || count > MAX_PARTITIONS) {
                throw new PubSubException("partitions must be 1 to " + MAX_PARTITIONS + ", but is " + count);
            }
            partitions = count;
            return this;
        }

        /** Makes the network. */
        public LocalNetwork build() {
            return new LocalNetwork(new Server(settings, partitions));
        }
    }
}
