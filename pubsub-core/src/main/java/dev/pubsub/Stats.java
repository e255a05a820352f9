package dev.pubsub;

import java.util.List;
import java.util.Optional;

/**
 * A node's counters since it started, and its depths now.
 *
 * @param messagesOut broadcasts accepted, local ones included
 * @param bytesOut their payload bytes
 * @param messagesIn messages that came from a backend for a subscriber here, each counted once
 * @param bytesIn their payload bytes
 * @param subscriptions open subscriptions
 * @param queuedMessages messages that wait in subscriptions' queues or are being dispatched
 * @param outboxMessages messages accepted and not yet stored
 * @param outboxBytes what those count against the outboxes' limit
 * @param gaps gaps reported to subscriptions
 * @param reconnects links made again after a break
 * @param dispatcherErrors callbacks that threw
 * @param skipped pieces of data in a backend that were not ours
 * @param connections one for each adapter
 */
public record Stats(
        long messagesOut,
        long bytesOut,
        long messagesIn,
        long bytesIn,
        long subscriptions,
        long queuedMessages,
        long outboxMessages,
        long outboxBytes,
        long gaps,
        long reconnects,
        long dispatcherErrors,
        long skipped,
        List<Connection> connections) {

    /** Whether every adapter is connected; true of a node with none. */
    public boolean connected() {
        return connections.stream().allMatch(Connection::connected);
    }

    /**
     * The state of one adapter.
     *
     * @param server names the backend, without a password
     * @param connected whether all its links are up
     * @param problem why not, once an attempt has failed
     */
    public record Connection(String server, boolean connected, Optional<String> problem) {}
}
