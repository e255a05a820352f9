package dev.pubsub.redis;

import dev.pubsub.PubSubException;

/**
 * A transaction was sent, and no answer came. Its writes and broadcasts took effect together or not at all, and only
 * reading can tell which. It is never retried.
 */
public final class OutcomeUnknownException extends PubSubException {
    private static final long serialVersionUID = 1;

    OutcomeUnknownException(String message) {
        super(message);
    }
}
