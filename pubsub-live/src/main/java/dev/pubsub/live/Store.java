package dev.pubsub.live;

import com.mongodb.MongoCommandException;
import com.mongodb.ReadConcern;
import com.mongodb.ReadPreference;
import com.mongodb.client.ClientSession;
import com.mongodb.client.FindIterable;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Collation;
import com.mongodb.client.model.Filters;
import dev.pubsub.live.bson.ValueKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonDocumentWriter;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.bson.codecs.Codec;
import org.bson.codecs.EncoderContext;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/** Reads one collection, always the primary's latest state, and converts with the user's codecs. */
final class Store {
    /** How many ids one {@code $in} asks for. */
    static final int IDS_PER_READ = 1000;

    private static final int UNAUTHORIZED = 13;
    private static final Duration COLLATION_LIFE = Duration.ofMinutes(1);
    private static final BsonDocument SIMPLE = new BsonDocument("locale", new BsonString("simple"));
    private static final BsonDocument UNKNOWN = new BsonDocument();

    private record Default(BsonDocument collation, long readAt, int generation) {}

    private final MongoDatabase database;
    private final MongoCollection<Document> collection;
    private final MongoCollection<RawBsonDocument> reads;
    private final Codec<Document> codec;
    /** Rises when the collation is forgotten, which a look-up under way must not undo. */
    private final AtomicInteger generation = new AtomicInteger();

    private volatile @Nullable Default known;

    Store(MongoDatabase database, String name) {
        this.database = database.withReadPreference(ReadPreference.primary());
        collection = database.getCollection(name);
        reads = this.database.getCollection(name, RawBsonDocument.class).withReadConcern(ReadConcern.LOCAL);
        codec = collection.getCodecRegistry().get(Document.class);
    }

    String name() {
        return collection.getNamespace().getCollectionName();
    }

    /** The collection with the user's own settings, for writing. */
    MongoCollection<Document> collection() {
        return collection;
    }

    FindIterable<RawBsonDocument> find(@Nullable ClientSession session, Bson filter) {
        return session == null ? reads.find(filter) : reads.find(session, filter);
    }

    /** Those of the documents that exist. */
    Map<ValueKey, Version> read(@Nullable ClientSession session, Collection<ValueKey> ids) {
        Map<ValueKey, Version> found = new HashMap<>();
        for (List<ValueKey> some : parts(ids, IDS_PER_READ)) {
            // One more than there can be, or the server would leave a cursor open to ask again. For a single id it
            // has a shorter path, which any batch size rules out.
            int batchSize = some.size() == 1 ? 0 : some.size() + 1;
            find(session, Documents.byIds(some)).batchSize(batchSize).forEach(document -> {
                Version version = new Version(document);
                found.put(version.id(), version);
            });
        }
        return found;
    }

    static <T> List<List<T>> parts(Collection<T> items, int size) {
        List<T> all = new ArrayList<>(items);
        List<List<T>> parts = new ArrayList<>();
        for (int from = 0; from < all.size(); from += size) {
            parts.add(all.subList(from, Math.min(from + size, all.size())));
        }
        return parts;
    }

    /** Has the server run one aggregation stage on a document that it does not store. */
    @Nullable
    BsonDocument evaluate(BsonDocument document, String stage, BsonDocument argument, @Nullable Collation collation) {
        BsonArray source = new BsonArray(List.of(new BsonDocument("$literal", document)));
        BsonArray pipeline =
                new BsonArray(List.of(new BsonDocument("$documents", source), new BsonDocument(stage, argument)));
        BsonDocument command = new BsonDocument("aggregate", new BsonInt32(1))
                .append("pipeline", pipeline)
                .append("cursor", new BsonDocument())
                .append("collation", collation(collation));
        BsonArray output = database.runCommand(command, BsonDocument.class)
                .getDocument("cursor")
                .getArray("firstBatch");
        return output.isEmpty() ? null : output.get(0).asDocument();
    }

    /** Whether an operation with this collation, or with none, may compare strings other than by their bytes. */
    boolean collates(@Nullable Collation collation) {
        return !new BsonString("simple").equals(collation(collation).get("locale"));
    }

    private BsonDocument collation(@Nullable Collation given) {
        if (given != null) {
            return given.asDocument();
        }
        int current = generation.get();
        Default last = known;
        if (last != null
                && last.generation() == current
                && System.nanoTime() - last.readAt() < COLLATION_LIFE.toNanos()) {
            return last.collation();
        }
        BsonDocument collation;
        try {
            BsonDocument description = database.listCollections(BsonDocument.class)
                    .filter(Filters.eq("name", name()))
                    .first();
            if (description == null) {
                return SIMPLE; // Not remembered: it may yet be created with a collation.
            }
            collation = description.getDocument("options").getDocument("collation", SIMPLE);
        } catch (MongoCommandException e) {
            if (e.getErrorCode() != UNAUTHORIZED) {
                throw e;
            }
            collation = UNKNOWN;
        }
        known = new Default(collation, System.nanoTime(), current);
        return collation;
    }

    /** Whether a write that names no {@code w} waits for a majority, unless an administrator has changed that. */
    boolean defaultsToMajority() {
        BsonDocument hello = database.runCommand(new BsonDocument("hello", new BsonInt32(1)), BsonDocument.class);
        return new BsonString("isdbgrid").equals(hello.get("msg"))
                || (hello.containsKey("setName") && !hello.containsKey("arbiters"));
    }

    /** The collection may have been dropped and made again. */
    void forgetCollation() {
        generation.incrementAndGet();
    }

    /** A copy that later changes to the argument do not reach. */
    BsonDocument render(Bson bson) {
        return Documents.copy(bson.toBsonDocument(Document.class, collection.getCodecRegistry()));
    }

    /** A copy as the server gets it, for what is also evaluated here. */
    BsonDocument encode(Bson bson) {
        return Documents.parse(Documents.raw(bson.toBsonDocument(Document.class, collection.getCodecRegistry())));
    }

    /** The document as the server would store it, {@code _id} first. */
    BsonDocument encodeStored(Document document) {
        BsonDocument stored = new BsonDocument();
        EncoderContext idFirst =
                EncoderContext.builder().isEncodingCollectibleDocument(true).build();
        codec.encode(new BsonDocumentWriter(stored), document, idFirst);
        return stored;
    }

    ValueKey encodeId(@Nullable Object id) {
        return Documents.id(encodeStored(new Document(Documents.ID, id)));
    }

    Document decode(BsonDocument document) {
        return Documents.raw(document).decode(codec);
    }

    @Nullable
    Object decodeId(BsonValue id) {
        return decode(new BsonDocument(Documents.ID, id)).get(Documents.ID);
    }
}
