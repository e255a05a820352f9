package dev.pubsub.live;

import dev.pubsub.live.bson.Equality;
import dev.pubsub.live.bson.ValueKey;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Finds the queries that a document might match, without visiting the rest. For one thread. */
final class QueryIndex<Q> {
    private final Map<Q, Optional<Equality>> conditions = new HashMap<>();
    private final Map<String, SetMap<ValueKey, Q>> byPath = new HashMap<>();
    private final Set<Q> unindexed = new HashSet<>();

    /** Files a query under the condition that the fewest others share: its user, say, and not {@code state: "open"}. */
    void add(Q query, List<Equality> equalities) {
        Optional<Equality> chosen = equalities.stream().min(Comparator.comparingLong(this::crowd));
        conditions.put(query, chosen);
        if (chosen.isEmpty()) {
            unindexed.add(query);
            return;
        }
        for (ValueKey value : chosen.get().values()) {
            byPath.computeIfAbsent(chosen.get().path(), path -> new SetMap<>()).add(value, query);
        }
    }

    private long crowd(Equality equality) {
        SetMap<ValueKey, Q> byValue = byPath.getOrDefault(equality.path(), new SetMap<>());
        return equality.values().stream()
                .mapToLong(value -> 1 + byValue.get(value).size())
                .sum();
    }

    void remove(Q query) {
        Optional<Equality> chosen = conditions.getOrDefault(query, Optional.empty());
        conditions.remove(query);
        unindexed.remove(query);
        chosen.ifPresent(equality -> byPath.computeIfPresent(equality.path(), (path, byValue) -> {
            equality.values().forEach(value -> byValue.remove(value, query));
            return byValue.keys().isEmpty() ? null : byValue;
        }));
    }

    Set<Q> all() {
        return conditions.keySet();
    }

    /** The queries that every change concerns. */
    Set<Q> unindexed() {
        return unindexed;
    }

    /** Visits the indexed queries that the document might match, some perhaps twice. */
    void visit(Version document, Consumer<Q> visitor) {
        byPath.forEach((path, byValue) -> {
            for (ValueKey value : Equality.keys(document.parsed(), path).orElse(byValue.keys())) {
                byValue.get(value).forEach(visitor);
            }
        });
    }
}
