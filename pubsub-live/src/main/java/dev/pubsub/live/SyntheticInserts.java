package dev.pubsub.live;

import dev.pubsub.live.bson.ValueKey;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Where this node's latest synthetic inserts went. Later changes take the same topics, and so cannot overtake them. */
final class SyntheticInserts {
    private static final int MAX_IDS = 10_000;

    private final Map<ValueKey, List<String>> topicsById = new LinkedHashMap<>(16, 0.75f, true);

    synchronized void remember(ValueKey id, List<String> topics) {
        topicsById.put(id, topics);
        if (topicsById.size() > MAX_IDS) {
            topicsById.remove(topicsById.keySet().iterator().next());
        }
    }

    synchronized List<String> topics(ValueKey id) {
        return topicsById.getOrDefault(id, List.of());
    }
}
