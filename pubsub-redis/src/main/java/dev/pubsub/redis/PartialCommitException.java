package dev.pubsub.redis;

import dev.pubsub.PubSubException;

/**
 * A command failed while Redis ran a transaction. Redis does not roll back, so the rest of it took effect. The message
 * names the first failure, and the future of each command tells how that one ended.
 */
public final class PartialCommitException extends PubSubException {
    private static final long serialVersionUID = 1;

    PartialCommitException(String message) {
        super(message);
    }
}
