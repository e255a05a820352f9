package dev.pubsub.live;

import java.util.List;
import java.util.Optional;
import org.bson.Document;
import org.jspecify.annotations.Nullable;

/**
 * An announcement, as {@link LiveCollection#events} hears it. It says that a document may have changed: a write to
 * many documents names all that it selected, and one whose outcome is unknown counts as an update.
 *
 * @param kind what happened
 * @param id the document's {@code _id}; null for {@link Kind#REQUERY}
 * @param fields the paths that an update names, each cut at its first numeric or positional part
 * @param document the new document, if it is synthetic or the writer does not protect against races
 * @param previous the document as it was, if the writer includes it
 * @param synthetic whether the database was left alone
 * @param update the operators of a synthetic update
 */
public record ChangeEvent(
        Kind kind,
        @Nullable Object id,
        List<String> fields,
        Optional<Document> document,
        Optional<Document> previous,
        boolean synthetic,
        Optional<Document> update) {

    /** What happened. */
    public enum Kind {
        /** A document was inserted. */
        INSERT,
        /** A document was updated or replaced. */
        UPDATE,
        /** A document was deleted. */
        REMOVE,
        /** Any document may have changed: the ids were unknown or very many, or events were lost. */
        REQUERY
    }
}
