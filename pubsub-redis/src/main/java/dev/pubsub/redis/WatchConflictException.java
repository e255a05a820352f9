package dev.pubsub.redis;

import dev.pubsub.PubSubException;

/** A watched key changed during the last attempt at a transaction. Nothing was committed or broadcast. */
public final class WatchConflictException extends PubSubException {
    private static final long serialVersionUID = 1;

    WatchConflictException(String message) {
        super(message);
    }
}
