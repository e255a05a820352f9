package dev.pubsub;

import org.jspecify.annotations.Nullable;

/** The root of this library's errors. Its message names the action, the topic and the server, never a password. */
public class PubSubException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** An error with no underlying cause. */
    public PubSubException(String message) {
        super(message);
    }

    /** An error with its underlying cause. */
    public PubSubException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
