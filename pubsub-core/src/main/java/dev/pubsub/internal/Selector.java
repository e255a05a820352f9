package dev.pubsub.internal;

import org.jspecify.annotations.Nullable;

/**
 * What a subscription asked for.
 *
 * @param text the topic or glob, as the user wrote it
 * @param glob null for an exact topic
 */
public record Selector(String text, @Nullable Glob glob) {

    public boolean matches(String topic) {
        return glob == null ? text.equals(topic) : glob.matches(topic);
    }
}
