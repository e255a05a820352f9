package dev.pubsub;

/**
 * A place in a log, between two messages. Only places within one entry can be ordered.
 *
 * @param entry the adapter's id of an entry
 * @param slice that entry's slices with a lower index lie wholly before the place
 * @param offset how many messages of the next slice do
 */
record Position(String entry, int slice, int offset) {
    private static final int ALL = Integer.MAX_VALUE;

    static Position before(String entry, int slice) {
        return new Position(entry, slice, 0);
    }

    static Position endOf(String entry) {
        return new Position(entry, ALL, 0);
    }

    boolean endsEntry() {
        return slice == ALL;
    }
}
