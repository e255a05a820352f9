package dev.pubsub.live;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * A set of values for each key. Most keys have one, which is kept without a hash table of its own: among thousands of
 * queries, a change's cost is mostly the memory that it touches. For one thread.
 */
final class SetMap<K, V> {
    private final Map<K, Set<V>> sets = new HashMap<>();

    /** To be read before the next change. */
    Set<V> get(K key) {
        return sets.getOrDefault(key, Set.of());
    }

    Set<K> keys() {
        return sets.keySet();
    }

    void add(K key, V value) {
        Set<V> values = get(key);
        if (values.isEmpty()) {
            sets.put(key, Set.of(value));
        } else if (values.size() > 1) {
            values.add(value);
        } else if (!values.contains(value)) {
            Set<V> both = new HashSet<>(values);
            both.add(value);
            sets.put(key, both);
        }
    }

    void remove(K key, V value) {
        Set<V> values = get(key);
        if (values.size() > 1) {
            values.remove(value);
        } else if (values.contains(value)) {
            sets.remove(key);
        }
    }
}
