package dev.pubsub;

/**
 * How a subscription's queue behaves.
 *
 * @param local how this node's own broadcasts reach it
 * @param maxMessages the queue's limit in messages
 * @param maxBytes the queue's limit in payload bytes
 * @param dropOldest whether a full queue drops its oldest messages
 */
record Options(Local local, int maxMessages, long maxBytes, boolean dropOldest) {
    static final Options DEFAULT = new Options(Local.SHARED, 65_536, 64L << 20, false);

    enum Local {
        /** In runs that the topic's queues share. */
        SHARED,
        /** One by one, for a queue that drops or times single messages. */
        SINGLE,
        /** On the broadcasting thread. */
        INLINE,
        /** Not directly: it is log-fed. */
        NONE
    }

    boolean isLogFed() {
        return local == Local.NONE;
    }

    boolean holdsUpBroadcasts() {
        return !dropOldest && (local == Local.SHARED || local == Local.SINGLE);
    }
}
