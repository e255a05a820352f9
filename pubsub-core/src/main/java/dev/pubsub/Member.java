package dev.pubsub;

import java.time.Instant;
import java.util.Map;

/**
 * A named subscription to a topic.
 *
 * @param id unique to the subscription
 * @param name its name, which others may share
 * @param nodeId the node that holds it
 * @param metadata its current metadata
 * @param since when it subscribed, by its node's clock
 */
public record Member(String id, String name, String nodeId, Map<String, String> metadata, Instant since) {

    /** Copies the metadata. */
    public Member {
        metadata = Map.copyOf(metadata);
    }
}
