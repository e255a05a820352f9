package dev.pubsub;

import java.util.Map;
import java.util.Optional;

/** A standing interest in a topic or pattern. */
public interface Subscription extends AutoCloseable {

    /** The topic or glob. */
    String topic();

    /**
     * Where to resume a log-fed subscription: never past an unfinished dispatch, and advancing on a quiet topic too.
     * Still answers after closing. Empty on other subscriptions.
     */
    Optional<MessageId> lastId();

    /** Replaces the metadata of a named subscription. Watchers hear of it shortly after. */
    void updateMetadata(Map<String, String> metadata);

    /**
     * Ends it and discards its queue. No callback starts after this returns. It waits up to the timeout for a running
     * one, unless called from a callback. Repeatable.
     */
    @Override
    void close();
}
