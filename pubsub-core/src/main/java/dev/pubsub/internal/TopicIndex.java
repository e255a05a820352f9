package dev.pubsub.internal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a group for each topic and each glob, and finds the groups that a topic belongs to.
 *
 * <p>Look-ups take no lock unless they miss the cache of pattern matches. The monitor guards the globs, and a change
 * to them swaps in an empty cache.
 */
public final class TopicIndex<G> {
    /** Enough for the busy topics of most programs, and a few megabytes at most for ordinary names. */
    private static final int MAX_CACHED = 32_768;

    private final ConcurrentHashMap<String, G> exact = new ConcurrentHashMap<>();
    private final Map<String, Map<Glob, G>> byPrefix = new HashMap<>();
    private final TreeMap<Integer, Integer> prefixesByLength = new TreeMap<>();
    private volatile @Nullable Map<String, List<G>> matches;

    /** The group of exactly this topic. */
    public @Nullable G exact(String topic) {
        return exact.get(topic);
    }

    /** The group of exactly this glob. */
    public synchronized @Nullable G pattern(Glob glob) {
        return byPrefix.getOrDefault(glob.prefix(), Map.of()).get(glob);
    }

    /** The groups of the globs that match the topic. */
    public List<G> matching(String topic) {
        Map<String, List<G>> cache = matches;
        if (cache == null) {
            return List.of();
        }
        List<G> groups = cache.get(topic);
        return groups != null ? groups : match(topic);
    }

    /** Atomically replaces a selector's group; null stands for none. */
    public void update(Selector selector, Function<@Nullable G, @Nullable G> change) {
        Glob glob = selector.glob();
        if (glob == null) {
            exact.compute(selector.text(), (topic, group) -> change.apply(group));
        } else {
            update(glob, change);
        }
    }

    /** Every group. */
    public synchronized List<G> all() {
        List<G> all = new ArrayList<>(exact.values());
        byPrefix.values().forEach(globs -> all.addAll(globs.values()));
        return all;
    }

    private synchronized void update(Glob glob, Function<@Nullable G, @Nullable G> change) {
        String prefix = glob.prefix();
        int prefixes = byPrefix.size();
        Map<Glob, G> globs = byPrefix.computeIfAbsent(prefix, unused -> new HashMap<>());
        int before = globs.size();
        globs.compute(glob, (unused, group) -> change.apply(group));
        if (globs.isEmpty()) {
            byPrefix.remove(prefix);
        }
        if (byPrefix.size() != prefixes) {
            prefixesByLength.merge(prefix.length(), byPrefix.size() - prefixes, (a, b) -> a + b == 0 ? null : a + b);
        }
        if (globs.size() != before) {
            matches = byPrefix.isEmpty() ? null : new ConcurrentHashMap<>();
        }
    }

    private synchronized List<G> match(String topic) {
        List<G> found = new ArrayList<>();
        for (int length : prefixesByLength.headMap(topic.length(), true).keySet()) {
            byPrefix.getOrDefault(topic.substring(0, length), Map.of()).forEach((glob, group) -> {
                if (glob.matches(topic)) {
                    found.add(group);
                }
            });
        }
        List<G> groups = List.copyOf(found);
        Map<String, List<G>> cache = matches;
        if (cache != null) {
            if (cache.size() >= MAX_CACHED) {
                cache.clear();
            }
            cache.put(topic, groups);
        }
        return groups;
    }
}
