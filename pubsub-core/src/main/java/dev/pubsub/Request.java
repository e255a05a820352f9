package dev.pubsub;

import dev.pubsub.internal.Selector;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A checked wish to subscribe.
 *
 * @param selector the topic or pattern
 * @param after where a log-fed subscription starts, unless at the log's start or end
 * @param fromStart whether it starts at the log's start
 * @param name the member's name, if it is one
 * @param metadata the member's first metadata
 * @param withPresence whether it watches the members
 */
record Request(
        Selector selector,
        @Nullable Position after,
        boolean fromStart,
        @Nullable String name,
        Map<String, String> metadata,
        boolean withPresence) {

    boolean needsPresence() {
        return name != null || withPresence;
    }
}
