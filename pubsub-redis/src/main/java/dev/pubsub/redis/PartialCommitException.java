package dev.pubsub.redis;

import dev.pubsub.PubSubException;

/**
 * A command failed while Redis ran a transaction. Redis does not roll back, so the other commands and the broadcasts took
 * effect. The future of each command tells how it ended.
 */
public final class PartialCommitException extends PubSubException {
    private static final long serialVersionUID = 1;

    PartialCommitException(String message) {
        super(message);
    }
}
