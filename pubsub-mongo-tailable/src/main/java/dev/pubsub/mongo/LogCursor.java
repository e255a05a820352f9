package dev.pubsub.mongo;

import com.mongodb.MongoException;
import com.mongodb.client.MongoCursor;
import java.util.Objects;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** Walks the log forwards with nothing left out: the server fails a tailable cursor whose place was evicted. */
final class LogCursor implements AutoCloseable {
    private final MongoCursor<RawBsonDocument> documents;
    private @Nullable StoredEntry ahead;
    private @Nullable StoredEntry last;

    LogCursor(MongoCursor<RawBsonDocument> documents) {
        this.documents = documents;
    }

    /** The next document without passing it, or null if there is none yet. */
    @Nullable
    StoredEntry peek() {
        if (ahead == null) {
            RawBsonDocument document = documents.tryNext();
            if (document != null) {
                ahead = new StoredEntry(document);
            } else if (documents.getServerCursor() == null) {
                throw new MongoException(Errors.CURSOR_NOT_FOUND, "the log's collection was dropped or emptied");
            }
        }
        return ahead;
    }

    @Nullable
    StoredEntry next() {
        StoredEntry entry = peek();
        ahead = null;
        if (entry != null && entry.hasId()) {
            last = entry;
        }
        return entry;
    }

    /** The last document passed that has an id. */
    StoredEntry last() {
        return Objects.requireNonNull(last);
    }

    boolean isAt(String id) {
        return last != null && last.is(id);
    }

    boolean isPast(StoredEntry entry) {
        return last != null && last.recordId() > entry.recordId();
    }

    @Override
    public void close() {
        try {
            documents.close();
        } catch (MongoException | IllegalStateException expiresOnTheServer) {
            // The server is out of reach or the client is closed.
        }
    }
}
