package dev.pubsub.spi;

import java.util.Set;
import java.util.concurrent.CompletionStage;

/** One node's access to one backend. It serves any number of routes of one {@code PubSub}, which closes it. */
public interface Adapter extends AutoCloseable {

    /** The largest payload that any adapter carries, in bytes. */
    int MAX_PAYLOAD = 8 << 20;

    /** What a backend offers beyond live push. */
    enum Capability {
        /** Keeps a bounded log, so outages heal and subscriptions resume: see {@link Link#log()}. */
        LOG,
        /** Keeps leases and members, for presence: see {@link Link#registry()}. */
        REGISTRY,
        /**
         * Carries bare payloads, with no sender. Core then cannot tell an echo or a repeat, so it leaves local delivery
         * to the backend and never sends a batch twice.
         */
        PLAIN
    }

    /**
     * Opens a new link to a partition. Core holds at most one open link for each, and calls this again after a fault.
     * The stage fails with a {@link RefusedException} where no retry can help.
     */
    CompletionStage<Link> connect(int partition, Receiver receiver);

    /** Names the backend in errors, logs and statistics. Never holds a password. */
    default String server() {
        return getClass().isAnonymousClass() ? getClass().getName() : getClass().getSimpleName();
    }

    /** What every link of this adapter offers. Known without asking the server. */
    default Set<Capability> capabilities() {
        return Set.of();
    }

    /** How many independent links, each with a log of its own, the topics are spread over. Never changes. */
    default int partitions() {
        return 1;
    }

    /** The partition that carries a topic; the same on every node. */
    default int partitionOf(String topic) {
        return 0;
    }

    /**
     * The largest payload in bytes. A batch of several messages is no larger either, framing included. Asked for each
     * message, as it may shrink once the adapter has seen the server.
     */
    default int maxPayload() {
        return MAX_PAYLOAD;
    }

    /** Called once, before the first {@link #connect}, with the node that this adapter serves. */
    default void attach(Host host) {}

    /** Stops the adapter's threads and closes the clients it made itself. Called after its links closed; may block. */
    @Override
    default void close() {}
}
