package dev.pubsub.mongo;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * The ids of the last entries that an adapter's tails have passed, over all its links.
 *
 * <p>A standalone server shows entries before its journal has them, so a crash can take back the place that a node has
 * reached. The log alone cannot tell that from having rolled past it, and reading on from its oldest entry would repeat
 * all the rest. Each writer has one entry on its way to the journal at most, so a short trail reaches a durable one.
 */
final class Trail {
    private static final int LENGTH = 256;

    private final Deque<String> ids = new ArrayDeque<>();

    synchronized void add(String id) {
        if (ids.size() == LENGTH) {
            ids.removeFirst();
        }
        ids.addLast(id);
    }

    /** What came before this entry, oldest first; nothing if it is not on the trail. */
    synchronized List<String> before(String id) {
        return ids.contains(id) ? ids.stream().takeWhile(it -> !it.equals(id)).toList() : List.of();
    }
}
