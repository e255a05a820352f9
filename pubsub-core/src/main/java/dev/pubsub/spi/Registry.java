package dev.pubsub.spi;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/**
 * Storage for presence: leases that expire by the server's clock, and member rows that each belong to a lease.
 *
 * <p>A lease that has expired or was released never lives again; its node registers a new one. So deleting it and its
 * rows races with nothing, and is mere clean-up: core ignores rows whose lease is not live. Every read sees every write
 * that completed before it. Topics, names and metadata may hold any character, NUL included.
 */
public interface Registry {

    /** Stores a new lease that expires after {@code ttl}. Its {@code lastSeen} is replaced by the server's time. */
    CompletionStage<Void> register(Lease lease, Duration ttl);

    /**
     * Extends a lease and sets its {@code lastSeen}, or answers false if it has expired or is gone. Also deletes expired
     * leases and their rows, at a cost that does not grow with the number of live rows.
     */
    CompletionStage<Boolean> renew(String lease, Duration ttl);

    /** Deletes a lease and its rows, if there are any. */
    CompletionStage<Void> release(String lease);

    /** The leases that have not expired. */
    CompletionStage<List<Lease>> leases();

    /** Stores or replaces some rows and deletes others: at most 1,000 in all, of one lease, and no key twice. */
    CompletionStage<Void> write(List<Row> put, List<Key> remove);

    /** Every row of a topic, in any order. */
    CompletionStage<List<Row>> rows(String topic);

    /** The rows that exist among at most 1,000 keys, at a cost that does not grow with their topics. */
    CompletionStage<List<Row>> rows(Collection<Key> keys);

    /**
     * One registration of a node.
     *
     * @param id opaque ASCII without spaces, never used again
     * @param nodeId the node
     * @param metadata the node's metadata
     * @param since when the node started, in whole milliseconds
     * @param lastSeen the server's time at the last renewal
     */
    record Lease(String id, String nodeId, Map<String, String> metadata, Instant since, Instant lastSeen) {}

    /**
     * Names a row.
     *
     * @param topic the topic
     * @param lease the id of the lease that it belongs to
     * @param member the member's id: opaque ASCII without spaces
     */
    record Key(String topic, String lease, String member) {}

    /**
     * One member under one lease.
     *
     * @param key names the row
     * @param name the member's name
     * @param metadata the member's metadata
     * @param since when it subscribed, in whole milliseconds
     */
    record Row(Key key, String name, Map<String, String> metadata, Instant since) {}
}
