package dev.pubsub.local;

import dev.pubsub.spi.Registry;
import dev.pubsub.spi.Registry.Lease;
import dev.pubsub.spi.Registry.Row;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Leases and their rows, guarded by the server's lock. */
final class MemoryRegistry {
    private final Map<String, Held> leases = new HashMap<>();
    private final Map<String, Map<Registry.Key, Row>> topics = new HashMap<>();

    private record Held(Lease lease, long expiryNanos, Set<Registry.Key> keys) {
        boolean live() {
            return expiryNanos - System.nanoTime() > 0;
        }
    }

    void register(Lease lease, Duration ttl) {
        Held old = leases.get(lease.id());
        Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        Lease seen = new Lease(lease.id(), lease.nodeId(), lease.metadata(), lease.since(), now);
        long expiry = System.nanoTime() + ttl.toNanos();
        leases.put(lease.id(), new Held(seen, expiry, old == null ? new HashSet<>() : old.keys()));
    }

    boolean renew(String lease, Duration ttl) {
        leases.values().stream()
                .filter(held -> !held.live())
                .toList()
                .forEach(expired -> release(expired.lease().id()));
        Held held = leases.get(lease);
        if (held != null) {
            register(held.lease(), ttl);
        }
        return held != null;
    }

    void release(String lease) {
        Held held = leases.remove(lease);
        if (held != null) {
            held.keys().forEach(this::delete);
        }
    }

    List<Lease> leases() {
        return leases.values().stream().filter(Held::live).map(Held::lease).toList();
    }

    void write(List<Row> put, List<Registry.Key> remove) {
        for (Row row : put) {
            Held owner = leases.get(row.key().lease());
            // Without a lease, nothing would ever clean the row up.
            if (owner != null) {
                owner.keys().add(row.key());
                topics.computeIfAbsent(row.key().topic(), topic -> new HashMap<>())
                        .put(row.key(), row);
            }
        }
        for (Registry.Key key : remove) {
            Held owner = leases.get(key.lease());
            if (owner != null && owner.keys().remove(key)) {
                delete(key);
            }
        }
    }

    List<Row> rows(String topic) {
        return List.copyOf(rowsOf(topic).values());
    }

    List<Row> rows(Collection<Registry.Key> keys) {
        return keys.stream()
                .map(key -> rowsOf(key.topic()).get(key))
                .filter(Objects::nonNull)
                .toList();
    }

    void clear() {
        leases.clear();
        topics.clear();
    }

    private Map<Registry.Key, Row> rowsOf(String topic) {
        return topics.getOrDefault(topic, Map.of());
    }

    private void delete(Registry.Key key) {
        Map<Registry.Key, Row> rows = rowsOf(key.topic());
        rows.remove(key);
        if (rows.isEmpty()) {
            topics.remove(key.topic());
        }
    }
}
