package dev.pubsub.mongo;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.mongodb.CursorType;
import com.mongodb.MongoException;
import com.mongodb.ServerAddress;
import com.mongodb.client.FindIterable;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoCursor;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.cursor.TimeoutMode;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Projections;
import com.mongodb.client.model.Sorts;
import dev.pubsub.spi.RefusedException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonBinary;
import org.bson.BsonBinaryReader;
import org.bson.BsonBinaryWriter;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.conversions.Bson;
import org.bson.io.BasicOutputBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A namespace's capped collection: appends to it, and opens cursors at exact places.
 *
 * <p>Only the collection's natural order is the log's order: {@code _id > last} loses messages. No query can start a
 * cursor at a document, so one is opened a little before the document's estimated offset and read until it shows up.
 * Record ids serve that estimate only.
 */
final class CappedLog {
    /** Nothing frees a thread that waits for new documents, so this is how long a tail takes to stop. */
    static final int AWAIT_MILLIS = 250;

    private static final int ATTEMPTS = 12;
    private static final int REPLAY_BATCH_BYTES = 512 << 10;
    private static final Bson HEADER = Projections.include(Fields.ID, Fields.NONCE);

    private final MongoDatabase database;
    private final String name;
    private final MongoCollection<RawBsonDocument> collection;
    private final BsonBinary uuid;
    private final long capacity;
    private final @Nullable ServerAddress primary;

    CappedLog(MongoDatabase database, String name, BsonBinary uuid, long capacity, @Nullable ServerAddress primary) {
        this.database = database;
        this.name = name;
        this.uuid = uuid;
        this.capacity = capacity;
        this.primary = primary;
        collection = database.getCollection(name, RawBsonDocument.class);
    }

    /** The same log, with another limit on each operation. */
    CappedLog withTimeout(int seconds) {
        return new CappedLog(database.withTimeout(seconds, SECONDS), name, uuid, capacity, primary);
    }

    MongoDatabase database() {
        return database;
    }

    String name() {
        return name;
    }

    long capacity() {
        return capacity;
    }

    String describeDamage(String damage) {
        return "an entry of " + name + " cannot be read: " + damage;
    }

    String describeForeign() {
        return "a document in " + name + " has no field '" + Fields.VERSION + "'";
    }

    /** Stores a document on a majority, unless one with its {@code _id} is there already. */
    void append(RawBsonDocument entry) {
        int size = entry.getByteBuffer().remaining();
        if (size > capacity - capacity / 4) {
            throw new RefusedException(
                    "a batch of " + size + " bytes would wipe " + name + ", which was created with " + capacity
                            + " bytes: enlarge it with collMod, or give every node that logSize",
                    null);
        }
        BsonDocument reply = database.runCommand(insertCommand(entry, size), BsonDocument.class);
        for (BsonValue error : reply.getArray("writeErrors", new BsonArray())) {
            MongoException failure = failure(error);
            if (failure.getCode() != Errors.DUPLICATE_KEY) {
                throw failure;
            }
        }
        // The server waits for a majority after a duplicate too, as the first copy may not have reached one.
        if (reply.containsKey("writeConcernError")) {
            throw failure(reply.getDocument("writeConcernError"));
        }
    }

    /** Raw as a whole, because the driver would decode a raw document that it finds inside another. */
    private RawBsonDocument insertCommand(RawBsonDocument entry, int size) {
        BasicOutputBuffer buffer = new BasicOutputBuffer(size + 512);
        try (BsonBinaryWriter writer = new BsonBinaryWriter(buffer)) {
            writer.writeStartDocument();
            writer.writeString("insert", name);
            // Without the UUID, an insert after a drop would bring the collection back uncapped.
            writer.writeBinaryData("collectionUUID", uuid);
            writer.writeStartDocument("writeConcern");
            writer.writeString("w", "majority");
            writer.writeEndDocument();
            writer.writeStartArray("documents");
            writer.pipe(new BsonBinaryReader(entry.getByteBuffer().asNIO()));
            writer.writeEndArray();
            writer.writeEndDocument();
        }
        return new RawBsonDocument(buffer.getInternalBuffer(), 0, buffer.getSize());
    }

    /** The newest entry, without its slices. A marker is appended if there is none, or if it cannot have an id. */
    StoredEntry newest() {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            StoredEntry newest = last();
            if (newest != null && newest.hasId()) {
                return newest;
            }
            append(EntryWriter.marker());
        }
        throw unsettled();
    }

    /** The oldest entry, without its slices. */
    StoredEntry oldest() {
        try (MongoCursor<RawBsonDocument> headers = open(collection
                .find()
                .sort(Sorts.ascending("$natural"))
                .projection(HEADER)
                .batchSize(8))) {
            while (headers.hasNext()) {
                StoredEntry entry = new StoredEntry(headers.next());
                if (entry.hasId()) {
                    return entry;
                }
            }
        }
        return newest();
    }

    /** The entry with this id, without its slices, or null if the log does not hold it. */
    @Nullable
    StoredEntry find(String id) {
        BsonValue key = EntryId.keyOf(id);
        StoredEntry entry = key == null ? null : first(collection.find(Filters.eq(key)));
        return entry != null && entry.is(id) ? entry : null;
    }

    /** The newest of these entries that the log holds, or null if it holds none. */
    @Nullable
    String newestAmong(List<String> ids) {
        List<StoredEntry> held = new ArrayList<>();
        Bson anyOf = Filters.in(Fields.ID, ids.stream().map(EntryId::keyOf).toList());
        try (MongoCursor<RawBsonDocument> headers = open(collection.find(anyOf).projection(HEADER))) {
            headers.forEachRemaining(header -> held.add(new StoredEntry(header)));
        }
        return held.stream()
                .filter(entry -> ids.contains(entry.id()))
                .max(Comparator.comparingLong(StoredEntry::recordId))
                .map(StoredEntry::id)
                .orElse(null);
    }

    /** A cursor that has just passed the newest entry, and waits for more. */
    LogCursor tail() {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            long count = count(attempt);
            StoredEntry newest = newest();
            LogCursor cursor = seek(
                    collection.find().cursorType(CursorType.TailableAwait).maxAwaitTime(AWAIT_MILLIS, MILLISECONDS),
                    newest,
                    estimateOffset(count, 0, attempt));
            if (cursor != null) {
                return cursor;
            }
        }
        throw unsettled();
    }

    /** A cursor that has just passed this entry, or null if the log does not hold it. */
    @Nullable
    LogCursor after(String id) {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            StoredEntry anchor = find(id);
            if (anchor == null) {
                return null;
            }
            long count = count(attempt);
            long newer = newest().recordId() - anchor.recordId();
            LogCursor cursor = seek(replay(count), anchor, estimateOffset(count, newer, attempt));
            if (cursor != null) {
                return cursor;
            }
        }
        throw unsettled();
    }

    /** A cursor before the oldest document. */
    LogCursor fromStart() {
        return cursor(replay(count(0)));
    }

    /** The server's running count is free, but a crash can leave it far off, until somebody validates the collection. */
    private long count(int attempt) {
        long running = collection.estimatedDocumentCount();
        if (running <= 0) {
            // The server ends every tailable cursor on a collection that it believes to be empty.
            append(EntryWriter.marker());
        }
        StoredEntry oldest = first(collection.find().sort(Sorts.ascending("$natural")));
        StoredEntry newest = last();
        boolean plausible = oldest != null && newest != null && running >= (newest.recordId() - oldest.recordId()) / 2;
        return plausible && attempt < 2 ? running : collection.countDocuments();
    }

    /**
     * Errs early, since evictions move a document towards the start. What lies in the margin is read and thrown away,
     * so it is a share of the collection, not a number of documents that may each be large.
     */
    private static int estimateOffset(long count, long newer, int attempt) {
        long margin = (1 + count / 256) << (2 * attempt);
        return (int) Math.min(Integer.MAX_VALUE, Math.max(0, count - 1 - newer - margin));
    }

    /** Null if the cursor started past the anchor, or lost its place on the way there. */
    private @Nullable LogCursor seek(FindIterable<RawBsonDocument> query, StoredEntry anchor, int offset) {
        LogCursor cursor = null;
        try {
            cursor = cursor(query.skip(offset));
            for (StoredEntry entry = cursor.next();
                    entry != null && entry.recordId() <= anchor.recordId();
                    entry = cursor.next()) {
                if (entry.is(anchor.id())) {
                    LogCursor found = cursor;
                    cursor = null;
                    return found;
                }
            }
        } catch (MongoException e) {
            if (!Errors.isLostCursor(e)) {
                throw e;
            }
        } finally {
            if (cursor != null) {
                cursor.close();
            }
        }
        return null;
    }

    /** The driver holds a cursor's batch in memory and limits it only by count, so that follows the mean size. */
    private FindIterable<RawBsonDocument> replay(long count) {
        long batch = Math.max(4, Math.min(count * REPLAY_BATCH_BYTES / capacity, 10_000));
        return collection.find().cursorType(CursorType.Tailable).batchSize((int) batch);
    }

    private LogCursor cursor(FindIterable<RawBsonDocument> query) {
        return new LogCursor(open(query.timeoutMode(TimeoutMode.ITERATION)));
    }

    private @Nullable StoredEntry last() {
        return first(collection.find().sort(Sorts.descending("$natural")));
    }

    private @Nullable StoredEntry first(FindIterable<RawBsonDocument> query) {
        try (MongoCursor<RawBsonDocument> found = open(query.projection(HEADER).limit(-1))) {
            return found.hasNext() ? new StoredEntry(found.next()) : null;
        }
    }

    /** A step-down fails no cursor, but leaves it on a member that may fall behind or be cut off. */
    private MongoCursor<RawBsonDocument> open(FindIterable<RawBsonDocument> query) {
        MongoCursor<RawBsonDocument> cursor = query.showRecordId(true).cursor();
        ServerAddress answering = cursor.getServerAddress();
        if (primary != null && !primary.equals(answering)) {
            cursor.close();
            throw new MongoException("the primary changed from " + primary + " to " + answering);
        }
        return cursor;
    }

    private MongoException unsettled() {
        return new MongoException(name + " changes too fast to find a place in it: it may be too small");
    }

    private static MongoException failure(BsonValue error) {
        BsonDocument fields = error.asDocument();
        return new MongoException(
                fields.getNumber("code").intValue(), fields.getString("errmsg").getValue());
    }
}
