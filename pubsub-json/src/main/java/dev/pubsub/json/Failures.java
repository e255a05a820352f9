package dev.pubsub.json;

import dev.pubsub.PubSubException;

/** Words the errors of encoding and decoding. */
final class Failures {
    private Failures() {}

    /** Jackson's reasons quote the payload, so control characters go: they could forge a line in a log. */
    static PubSubException of(String action, String topic, RuntimeException cause) {
        String message = action + " on '" + topic + "': " + cause.getMessage();
        return new PubSubException(message.replaceAll("\\s*\\p{Cc}+\\s*", " "), cause);
    }
}
