package dev.pubsub;

import java.time.Instant;
import java.util.Map;

/**
 * A live node.
 *
 * @param nodeId its id
 * @param metadata what it was built with
 * @param since when it started, by its own clock
 * @param lastSeen its last heartbeat, by the server's clock
 */
public record Client(String nodeId, Map<String, String> metadata, Instant since, Instant lastSeen) {

    /** Copies the metadata. */
    public Client {
        metadata = Map.copyOf(metadata);
    }
}
