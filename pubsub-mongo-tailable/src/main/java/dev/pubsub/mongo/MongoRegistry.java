package dev.pubsub.mongo;

import static com.mongodb.client.model.Filters.and;
import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.gte;
import static com.mongodb.client.model.Filters.in;
import static com.mongodb.client.model.Filters.lt;

import com.mongodb.MongoBulkWriteException;
import com.mongodb.MongoException;
import com.mongodb.bulk.BulkWriteError;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Indexes;
import com.mongodb.client.model.InsertManyOptions;
import com.mongodb.client.model.Projections;
import com.mongodb.client.model.ReplaceOneModel;
import com.mongodb.client.model.UpdateOptions;
import com.mongodb.client.model.Updates;
import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.Registry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.bson.BSONException;
import org.bson.BsonDocument;
import org.bson.Document;
import org.bson.conversions.Bson;

/**
 * Leases in {@code pubsub_clients} and their rows in {@code pubsub_members}. Every comparison of times is made by the
 * server, with {@code $$NOW}. An {@code _id} starts with the namespace and the lease, so both are ranges of its index.
 */
final class MongoRegistry implements Registry {
    private static final Bson LIVE = BsonDocument.parse("{$expr: {$gt: ['$expires', '$$NOW']}}");
    private static final Bson EXPIRED = BsonDocument.parse("{$expr: {$lte: ['$expires', '$$NOW']}}");
    private static final Bson OURS = eq(Fields.VERSION, Fields.CURRENT_VERSION);
    private static final Bson ID_ONLY = Projections.include(Fields.ID);

    /** Keeps a renewal short after many nodes died; the next ones remove the rest. */
    private static final int REMOVALS_PER_RENEWAL = 8;

    private final MongoCollection<BsonDocument> clients;
    private final MongoCollection<BsonDocument> members;
    private final String namespace;
    private final RegistryFormat format;
    private final Receiver receiver;
    private final Workers workers;

    MongoRegistry(MongoDatabase database, String namespace, Receiver receiver, Workers workers) {
        clients = database.getCollection("pubsub_clients", BsonDocument.class);
        members = database.getCollection("pubsub_members", BsonDocument.class);
        format = new RegistryFormat(namespace);
        this.namespace = namespace;
        this.receiver = receiver;
        this.workers = workers;
    }

    @Override
    public CompletionStage<Void> register(Lease lease, Duration ttl) {
        return workers.run(() -> {
            members.createIndex(Indexes.ascending(RegistryFormat.NAMESPACE, RegistryFormat.TOPIC));
            // In a pipeline, users' text that starts with $ would be an expression.
            Bson fields = new Document("$replaceWith", new Document("$literal", format.encode(lease)));
            clients.updateOne(
                    eq(format.idOf(lease.id())), List.of(fields, extend(ttl)), new UpdateOptions().upsert(true));
        });
    }

    @Override
    public CompletionStage<Boolean> renew(String lease, Duration ttl) {
        return workers.call(() -> {
            long renewed = clients.updateOne(and(eq(format.idOf(lease)), LIVE), List.of(extend(ttl)))
                    .getMatchedCount();
            clients.find(and(under(namespace), OURS, EXPIRED))
                    .projection(ID_ONLY)
                    .limit(REMOVALS_PER_RENEWAL)
                    .forEach(expired -> remove(expired.getString(Fields.ID).getValue()));
            return renewed > 0;
        });
    }

    @Override
    public CompletionStage<Void> release(String lease) {
        return workers.run(() -> remove(format.idOf(lease)));
    }

    @Override
    public CompletionStage<List<Lease>> leases() {
        return read(clients, and(under(namespace), LIVE), RegistryFormat::decodeLease);
    }

    @Override
    public CompletionStage<Void> write(List<Row> put, List<Key> remove) {
        return workers.run(() -> {
            if (!remove.isEmpty()) {
                members.deleteMany(among(remove));
            }
            if (!put.isEmpty()) {
                store(put.stream().map(format::encode).toList());
                removeIfDead(format.idOf(put.get(0).key().lease()));
            }
        });
    }

    @Override
    public CompletionStage<List<Row>> rows(String topic) {
        return read(
                members,
                and(eq(RegistryFormat.NAMESPACE, namespace), eq(RegistryFormat.TOPIC, topic)),
                RegistryFormat::decodeRow);
    }

    @Override
    public CompletionStage<List<Row>> rows(Collection<Key> keys) {
        return read(members, among(keys), RegistryFormat::decodeRow);
    }

    /** Most rows are new, and the server stores inserts in groups but upserts one by one. */
    private void store(List<BsonDocument> rows) {
        try {
            members.insertMany(rows, new InsertManyOptions().ordered(false));
        } catch (MongoBulkWriteException e) {
            if (e.getWriteConcernError() != null) {
                throw e;
            }
            List<ReplaceOneModel<BsonDocument>> existing = new ArrayList<>();
            for (BulkWriteError error : e.getWriteErrors()) {
                if (error.getCode() != Errors.DUPLICATE_KEY) {
                    throw new MongoException(error.getCode(), error.getMessage());
                }
                BsonDocument row = rows.get(error.getIndex());
                existing.add(new ReplaceOneModel<>(eq(row.getString(Fields.ID)), row));
            }
            members.bulkWrite(existing);
        }
    }

    /** Rows are found for clean-up through their lease, so those written after it was cleaned up would stay for ever. */
    private void removeIfDead(String leaseId) {
        if (clients.find(and(eq(leaseId), LIVE)).projection(ID_ONLY).first() == null) {
            remove(leaseId);
        }
    }

    /** The lease goes last, so that another node finishes what a crash here leaves. */
    private void remove(String leaseId) {
        members.deleteMany(and(under(leaseId), OURS));
        clients.deleteOne(eq(leaseId));
    }

    private <T> CompletionStage<List<T>> read(
            MongoCollection<BsonDocument> collection, Bson filter, Function<BsonDocument, T> decoder) {
        return workers.call(() -> {
            List<T> found = new ArrayList<>();
            collection.find(and(filter, OURS)).forEach(document -> {
                try {
                    found.add(decoder.apply(document));
                } catch (BSONException e) {
                    receiver.skipped("a document in " + collection.getNamespace() + " is damaged: " + e.getMessage());
                }
            });
            return found;
        });
    }

    private Bson among(Collection<Key> keys) {
        return in(Fields.ID, keys.stream().map(format::idOf).toList());
    }

    /** The ids that go on from this one with a space, which {@code !} follows in ASCII. */
    private static Bson under(String id) {
        return and(gte(Fields.ID, id + " "), lt(Fields.ID, id + "!"));
    }

    private static Bson extend(Duration ttl) {
        return Updates.combine(
                Updates.set(RegistryFormat.LAST_SEEN, "$$NOW"),
                Updates.set("expires", new Document("$add", List.of("$$NOW", ttl.toMillis()))));
    }
}
