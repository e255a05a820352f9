package dev.pubsub.spi;

import java.util.List;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * A partition's recent batches, in the order in which every link receives them.
 *
 * <p>An entry's id is short text that core only compares for equality. Users store it inside message ids, so it means
 * the same on every node and in later releases, and is never used again: not after a wipe or a failover, and not by
 * another log.
 */
public interface Log {

    /** The id of the oldest entry still held. */
    CompletionStage<String> oldest();

    /**
     * Reads the next page of the stretch from one entry up to and including another.
     *
     * <p>Where entries may be missing right at the start (rolled past, wiped, lost in a failover, damaged, or
     * {@code from} is not of this log), the page says so and goes on with the next entry that is held. Where that is so
     * further on, the page ends before that place. A page never holds an entry that was stored after {@code upTo}, even
     * if {@code upTo} itself is gone.
     *
     * @param from any text, since users supply it; otherwise an entry no newer than {@code upTo}
     * @param inclusive whether the page starts with {@code from}, not after it; always true if it equals {@code upTo}
     * @param upTo an entry that a link of this partition has reported
     * @param maxBytes roughly the most to return; one entry is returned whatever its size
     */
    CompletionStage<Page> read(String from, boolean inclusive, String upTo, int maxBytes);

    /**
     * A stored batch.
     *
     * @param id its id
     * @param slices in order; none if the entry is a marker, is damaged or is not ours
     */
    record Entry(String id, List<Slice> slices) {}

    /**
     * Entries that follow one another with nothing missing between them.
     *
     * @param gap why entries may be missing before these, in words that a user can act on; null if none are
     * @param entries empty only with a gap, when the log holds nothing more of the stretch
     */
    record Page(@Nullable String gap, List<Entry> entries) {}
}
