package dev.pubsub.live;

import static com.mongodb.client.model.Filters.and;
import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.in;
import static com.mongodb.client.model.Filters.not;
import static com.mongodb.client.model.Filters.or;
import static com.mongodb.client.model.Filters.regex;

import com.mongodb.MongoServerException;
import com.mongodb.ReadPreference;
import com.mongodb.client.ChangeStreamIterable;
import com.mongodb.client.MongoChangeStreamCursor;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.ReplaceOptions;
import com.mongodb.client.model.changestream.ChangeStreamDocument;
import com.mongodb.client.model.changestream.FullDocumentBeforeChange;
import com.mongodb.client.model.changestream.OperationType;
import dev.pubsub.PubSubException;
import dev.pubsub.live.Event.Op;
import dev.pubsub.live.bson.MeteorEjson;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonNull;
import org.bson.BsonString;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One cursor of a {@link ChangeRelay}. Its place is saved only once the bus has everything before it. For one thread. */
final class ChangeStream implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ChangeStream.class);

    private static final String PLACES = "pubsub_relays";
    private static final BsonInt32 VERSION = new BsonInt32(1);
    /** Relaying the bus's own writes would feed on itself. */
    private static final Pattern INTERNAL = Pattern.compile("^(ns_|pubsub_|system\\.)");
    /** InvalidResumeToken, ChangeStreamFatalError and ChangeStreamHistoryLost. */
    private static final Set<Integer> PLACE_LOST = Set.of(260, 280, 286);

    /** The server's own bound is 16 MiB of BSON, which takes several times that once decoded. */
    private static final int EVENTS_AT_ONCE = 4_096;

    private static final Duration SAVE_WHEN_BUSY = Duration.ofSeconds(1);
    private static final Duration SAVE_WHEN_IDLE = Duration.ofMinutes(1);
    private static final LiveOptions OPTIONS = new LiveOptions().optimistic(false);

    /** Keeps the changed paths and drops the values, which could take an event past the limit on a document. */
    private static final Bson SLIM = BsonDocument.parse("""
            {$project: {
                operationType: 1, ns: 1, to: 1, documentKey: 1, fullDocumentBeforeChange: 1,
                'updateDescription.removedFields': {$concatArrays: [
                    {$map: {input: {$objectToArray: {$ifNull: ['$updateDescription.updatedFields', {}]}}, in: '$$this.k'}},
                    {$ifNull: ['$updateDescription.removedFields', []]},
                    {$ifNull: ['$updateDescription.truncatedArrays.field', []]}]}}}""");

    private final LiveDatabase live;
    private final MongoDatabase database;
    private final MongoCollection<BsonDocument> places;
    private final String name;
    private final List<String> collections;
    private final MongoChangeStreamCursor<ChangeStreamDocument<BsonDocument>> cursor;
    private final List<CompletableFuture<Void>> unconfirmed = new ArrayList<>();
    private long savedAt = System.nanoTime();
    private boolean valid = true;

    ChangeStream(LiveDatabase live, String name, List<String> collections) {
        this.live = live;
        this.name = name;
        this.collections = collections;
        database = live.context().database().withReadPreference(ReadPreference.primary());
        places = database.getCollection(PLACES, BsonDocument.class);
        var resumed = resume();
        cursor = resumed != null ? resumed : watch().cursor();
        if (resumed == null) {
            try {
                requeryAll(); // What happened before now is unknown.
            } catch (RuntimeException e) {
                cursor.close();
                throw e;
            }
            savedAt -= SAVE_WHEN_IDLE.toNanos();
        }
    }

    private @Nullable MongoChangeStreamCursor<ChangeStreamDocument<BsonDocument>> resume() {
        BsonDocument place = places.find(eq(name)).first();
        if (place == null) {
            return null;
        } else if (!VERSION.equals(place.get("v")) || !place.isDocument("token")) {
            throw new PubSubException(
                    "The document " + name + " in " + PLACES + " is not a place that this release can read");
        }
        try {
            return watch().startAfter(place.getDocument("token")).cursor();
        } catch (MongoServerException e) {
            if (!forgetIfLost(e)) {
                throw e;
            }
            return null;
        }
    }

    private boolean forgetIfLost(MongoServerException failure) {
        if (!PLACE_LOST.contains(failure.getCode())) {
            return false;
        }
        LOG.warn("The relay {} cannot resume, so every query runs again: {}", name, failure.getMessage());
        places.deleteOne(eq(name));
        return true;
    }

    private ChangeStreamIterable<BsonDocument> watch() {
        Bson wanted = collections.isEmpty()
                ? not(regex("ns.coll", INTERNAL))
                : and(
                        or(in("ns.coll", collections), in("to.coll", collections), eq("ns.coll", null)),
                        not(eq("ns.coll", PLACES)));
        return database.watch(List.of(Aggregates.match(wanted), SLIM), BsonDocument.class)
                .fullDocumentBeforeChange(FullDocumentBeforeChange.WHEN_AVAILABLE)
                .batchSize(EVENTS_AT_ONCE)
                .maxAwaitTime(250, TimeUnit.MILLISECONDS);
    }

    /** False once the server has ended the stream, as it does when the database is dropped. */
    boolean isValid() {
        return valid;
    }

    /** Waits briefly for changes, announces those that came together, and says how many. */
    int relay() {
        Map<String, List<Change>> changes = new LinkedHashMap<>();
        int count = 0;
        try {
            for (var event = cursor.tryNext(); event != null; event = cursor.available() > 0 ? cursor.next() : null) {
                take(event, changes);
                count++;
            }
        } catch (MongoServerException e) {
            forgetIfLost(e);
            throw e;
        }
        changes.forEach((collection, some) -> announce(collection, announcement -> announcement.add(null, some)));
        if (System.nanoTime() - savedAt > (unconfirmed.isEmpty() ? SAVE_WHEN_IDLE : SAVE_WHEN_BUSY).toNanos()) {
            save();
        }
        return count;
    }

    private void take(ChangeStreamDocument<BsonDocument> event, Map<String, List<Change>> changes) {
        Op op = switch (event.getOperationType()) {
            case INSERT -> Op.INSERT;
            case UPDATE, REPLACE -> Op.UPDATE;
            case DELETE -> Op.REMOVE;
            default -> Op.REQUERY;
        };
        if (op == Op.REQUERY) {
            valid &= event.getOperationType() != OperationType.INVALIDATE;
            Stream.of(event.getNamespace(), event.getDestinationNamespace())
                    .filter(Objects::nonNull)
                    .forEach(namespace -> requery(namespace.getCollectionName()));
            return;
        }
        BsonDocument paths = new BsonDocument();
        if (event.getUpdateDescription() != null) {
            Objects.requireNonNull(event.getUpdateDescription().getRemovedFields())
                    .forEach(path -> paths.put(path, BsonNull.VALUE));
        }
        BsonDocument before = event.getFullDocumentBeforeChange();
        Change change = new Change(
                op,
                Documents.id(Objects.requireNonNull(event.getDocumentKey())),
                List.copyOf(MeteorEjson.modifiedFields(new BsonDocument("$set", paths))),
                before,
                before != null || op == Op.INSERT,
                null,
                OPTIONS);
        String collection = Objects.requireNonNull(event.getNamespace()).getCollectionName();
        changes.computeIfAbsent(collection, key -> new ArrayList<>()).add(change);
    }

    private void requeryAll() {
        if (!collections.isEmpty()) {
            collections.forEach(this::requery);
            return;
        }
        // The server no longer lists one that was dropped meanwhile.
        Set<String> names = database.listCollectionNames().into(new HashSet<>(live.openedCollections()));
        names.stream().filter(INTERNAL.asPredicate().negate()).forEach(this::requery);
    }

    private void requery(String collection) {
        announce(collection, announcement -> announcement.addEverything(OPTIONS));
    }

    private void announce(String collection, Consumer<Announcement> gather) {
        LiveCollection.Parts parts = live.collection(collection).parts();
        Announcement announcement = new Announcement(parts.source());
        gather.accept(announcement);
        unconfirmed.add(parts.announcer().announce(announcement));
    }

    void save() {
        Waiting.require(Waiting.all(unconfirmed), live.context().timeout(), "announce relayed changes");
        unconfirmed.clear();
        BsonDocument token = cursor.getResumeToken();
        if (token != null) {
            BsonDocument place = new BsonDocument(Documents.ID, new BsonString(name))
                    .append("v", VERSION)
                    .append("token", token);
            places.replaceOne(eq(name), place, new ReplaceOptions().upsert(true));
        }
        savedAt = System.nanoTime();
    }

    @Override
    public void close() {
        cursor.close();
    }
}
