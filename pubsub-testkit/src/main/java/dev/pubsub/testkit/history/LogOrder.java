package dev.pubsub.testkit.history;

import java.util.Arrays;

/**
 * Checks that log-fed subscribers see one order, by remembering what came right after each recent message.
 *
 * <p>The table has a fixed size and a newer pair takes an older one's slot, so subscribers that are far apart are
 * compared on fewer pairs.
 */
final class LogOrder {
    private static final int BITS = 16;

    private final long[] keys = new long[1 << BITS];
    private final long[] successors = new long[1 << BITS];

    /** Whether everyone who saw the first message among these topics saw the same one after it. */
    synchronized boolean agrees(String topics, Note first, Note next) {
        long key = first.scrambled() + topics.hashCode() * 0xC2B2AE3D27D4EB4FL;
        int slot = (int) (key >>> (Long.SIZE - BITS));
        boolean agrees = keys[slot] != key || successors[slot] == next.scrambled();
        keys[slot] = key;
        successors[slot] = next.scrambled();
        return agrees;
    }

    synchronized void clear() {
        Arrays.fill(keys, 0);
    }
}
