package dev.pubsub;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;

/**
 * How a node appears in registries.
 *
 * @param metadata what it was built with
 * @param since when it started
 * @param lease how soon after its death it is to be parted
 */
record Identity(Map<String, String> metadata, Instant since, Duration lease) {

    /** Expiring at two thirds and looking every fifth parts a dead node within the lease, with time to spare. */
    Duration ttl() {
        return lease.multipliedBy(2).dividedBy(3);
    }

    /** The time between two renewals, and between two looks at the other nodes. */
    Duration beat() {
        return lease.dividedBy(5);
    }
}
