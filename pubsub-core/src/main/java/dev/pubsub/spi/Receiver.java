package dev.pubsub.spi;

import org.jspecify.annotations.Nullable;

/**
 * Core's end of a link. Its methods never block or throw, but may call the link on the same thread. Call
 * {@link #receive}, {@link #progress} and {@link #gap} one at a time and in the log's order, leaving out no wanted
 * slice; if that cannot be kept up, call {@link #broken}.
 */
public interface Receiver {

    /**
     * Hands over a slice, the node's own included. The same slice may come several times in a row, once for each
     * interest that it matches, unless it has neither an entry nor a sequence to tell the copies by.
     *
     * @param entry the id of the log entry that holds it, or null if the adapter has no log
     */
    void receive(Slice slice, @Nullable String entry);

    /** Says that every wanted slice up to the end of this log entry has been handed over. */
    void progress(String entry);

    /** Says that messages may be missing at this place, as with a damaged entry. The reason is shown to users. */
    void gap(String reason);

    /** Reports data that is not ours and was passed over. Any thread may call it. */
    void skipped(String reason);

    /** Ends the link. Any thread may call it, any number of times. */
    void broken(Throwable cause);
}
