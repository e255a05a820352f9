package dev.pubsub.live;

import java.util.List;
import org.bson.Document;

/** A query whose result is kept current until it is closed. Safe for any number of threads. */
public interface LiveQuery extends AutoCloseable {

    /** The result now, which may be ahead of the callbacks. The list is fixed, and its documents are the caller's. */
    List<Document> documents();

    /**
     * Runs the query again and waits until {@link #documents()} shows the outcome.
     *
     * @throws dev.pubsub.PubSubException if the query fails; it is then stale, and is retried
     */
    void refresh();

    /**
     * Stops observing. No callback starts after this returns. It waits up to the timeout for a running one, unless
     * called from a callback. Repeatable.
     */
    @Override
    void close();
}
