package dev.pubsub.mongo;

import dev.pubsub.spi.Interest;
import java.util.NavigableSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;

/** The topics that a link wants. The tail asks while another thread changes them. */
final class Interests {
    private final Set<String> topics = ConcurrentHashMap.newKeySet();
    private final NavigableSet<String> prefixes = new ConcurrentSkipListSet<>();

    void add(Interest interest) {
        (interest.prefix() ? prefixes : topics).add(interest.text());
    }

    void remove(Interest interest) {
        (interest.prefix() ? prefixes : topics).remove(interest.text());
    }

    boolean isEmpty() {
        return topics.isEmpty() && prefixes.isEmpty();
    }

    boolean matches(String topic) {
        if (topics.contains(topic)) {
            return true;
        }
        // A prefix of the topic that sorts before a near miss is also a prefix of what the two have in common.
        String nearest = prefixes.floor(topic);
        while (nearest != null && !topic.startsWith(nearest)) {
            int common = 0;
            while (topic.charAt(common) == nearest.charAt(common)) {
                common++;
            }
            nearest = prefixes.floor(topic.substring(0, common));
        }
        return nearest != null;
    }
}
