package dev.pubsub.spi;

import java.time.Duration;

/** The node that an adapter serves. Only an adapter that appends to its log by itself needs more than the id. */
public interface Host {

    /** The node's id. */
    String nodeId();

    /** The node's limit on any wait. */
    Duration timeout();

    /**
     * Checks a message that the adapter will append by itself, as a slice of kind {@link Slice.Kind#LOG_ONLY}, and
     * blocks until the node's earlier broadcasts to its partition are stored, so that it cannot overtake them. Throws
     * as {@code broadcast} does, and also if the topic is not routed to this adapter.
     */
    void beforeAppend(String topic, int payloadLength);

    /**
     * Blocks until the node's own subscribers to the topic, if any, have that message in their queues, so that a later
     * broadcast cannot overtake it. After the timeout it gives them a gap instead. Never throws.
     */
    void afterAppend(String topic);
}
