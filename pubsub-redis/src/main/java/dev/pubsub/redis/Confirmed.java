package dev.pubsub.redis;

/**
 * The last batch that a partition confirmed to this node. It outlives the link, because only the sender can know that a
 * primary which had already been replaced took its batches.
 *
 * @param sender the batch's sender
 * @param sequence the batch's sequence
 * @param entry the id of the log's newest entry at the time
 */
record Confirmed(String sender, long sequence, String entry) {

    /** The log's name and epoch. */
    String epoch() {
        return entry.substring(0, entry.lastIndexOf('-'));
    }

    boolean isOfTheEpochOf(String other) {
        return other.startsWith(epoch() + "-");
    }
}
