package dev.pubsub;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * How a node appears in registries.
 *
 * @param metadata what it was built with
 * @param since when it started
 * @param lease how soon after its death it is to be parted
 */
record Identity(Map<String, String> metadata, Instant since, Duration lease) {

    private static final int BEATS_PER_LEASE = 5;
    private static final Duration TIME_TO_RECONNECT = Duration.ofSeconds(3);
    private static final Duration MIN_BEAT = Duration.ofMillis(20);
    private static final Pattern MILLIS = Pattern.compile("\\d{1,9}");

    /** The beat of the node that holds a lease, which {@link #leaseId} put at the end of its id. */
    static Optional<Duration> beatOf(String leaseId) {
        String millis = leaseId.substring(leaseId.lastIndexOf('.') + 1);
        return Optional.of(millis)
                .filter(MILLIS.asMatchPredicate())
                .map(digits -> Duration.ofMillis(Long.parseLong(digits)))
                .filter(beat -> beat.compareTo(MIN_BEAT) >= 0);
    }

    /** The term is padded, so that a node's later lease sorts after its earlier ones. */
    String leaseId(String sender, int term) {
        return sender + "." + HexFormat.of().toHexDigits(term) + "." + beat().toMillis();
    }

    /** Expiring at two thirds and looking every fifth parts a dead node within the lease, with time to spare. */
    Duration ttl() {
        return lease.multipliedBy(2).dividedBy(3);
    }

    /**
     * How long to part nobody after a break that left this node's lease alive. A long beat must not delay the parts of a
     * node with a short lease, nor a very short lease leave the others no time to reconnect.
     */
    Duration graceAfterBreak(Duration shortestBeat) {
        Duration wanted = Collections.max(List.of(shortestBeat.multipliedBy(BEATS_PER_LEASE), TIME_TO_RECONNECT));
        return Collections.min(List.of(beat(), wanted));
    }

    /** The time between two renewals, and between two looks at the other nodes. */
    Duration beat() {
        return lease.dividedBy(BEATS_PER_LEASE);
    }
}
