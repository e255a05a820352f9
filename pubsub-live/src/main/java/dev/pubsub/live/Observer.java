package dev.pubsub.live;

import java.util.List;
import org.bson.Document;

/**
 * Hears how the result of a live query changes.
 *
 * <p>Applied to a list in the order given, {@link #added}, {@link #changed}, {@link #moved} and {@link #removed} keep
 * it equal to the result, provided that the projection keeps {@code _id}: without it, equal documents cannot be told
 * apart, so use {@link #settled}. One observer's callbacks never overlap. They may block, throw, write and close; an exception
 * is logged and the next callback follows. An observer that falls behind gets several changes folded into one. Each
 * document is the observer's own copy.
 */
public interface Observer {
    /**
     * A document entered the result.
     *
     * @param document the document
     * @param index its place in the list
     */
    default void added(Document document, int index) {}

    /**
     * A document in the result has other content. If its place changed too, {@link #moved} follows.
     *
     * @param before the document as this observer last saw it
     * @param after the document now
     */
    default void changed(Document before, Document after) {}

    /**
     * A document has another place in the result.
     *
     * @param document the document
     * @param from the index to take it from
     * @param to the index that it has once put back
     */
    default void moved(Document document, int from, int to) {}

    /**
     * A document left the result.
     *
     * @param document the document as this observer last saw it
     */
    default void removed(Document document) {}

    /**
     * Follows the first result and each round of changes.
     *
     * @param documents the whole result, in a list that cannot be changed
     */
    default void settled(List<Document> documents) {}

    /**
     * Tells whether the result may be out of date because the bus or the database cannot be reached.
     *
     * @param stale true when updates stop; false once the result is current again
     */
    default void stale(boolean stale) {}
}
