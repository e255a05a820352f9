package dev.pubsub;

import java.util.OptionalLong;

/**
 * A place where messages may be missing.
 *
 * @param topic the subscription's topic or pattern
 * @param reason what happened, in words that a person can act on
 * @param count how many are missing, where that is known
 */
public record Gap(String topic, String reason, OptionalLong count) {

    @Override
    public String toString() {
        String missing = count.isPresent() ? count.getAsLong() + " messages are" : "Messages may be";
        return missing + " missing on " + Text.quote(topic) + ": " + reason;
    }
}
