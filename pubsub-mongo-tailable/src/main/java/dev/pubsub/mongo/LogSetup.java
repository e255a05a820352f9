package dev.pubsub.mongo;

import com.mongodb.MongoCommandException;
import com.mongodb.MongoException;
import com.mongodb.ReadConcern;
import com.mongodb.ServerAddress;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoCursor;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.CreateCollectionOptions;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Projections;
import com.mongodb.client.model.ValidationOptions;
import dev.pubsub.spi.RefusedException;
import dev.pubsub.spi.config.Settings;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/** Finds or creates a namespace's capped collection, and refuses one that is somebody else's. */
final class LogSetup {
    /** A validator that lets everything through. It labels the collection as ours, whatever it comes to hold. */
    private static final BsonDocument LABEL = BsonDocument.parse("{$jsonSchema: {title: 'pubsub log'}}");

    private final MongoDatabase database;
    private final String name;
    private final MongoCollection<BsonDocument> collection;

    private LogSetup(MongoDatabase database, String name) {
        this.database = database;
        this.name = name;
        collection = database.getCollection(name, BsonDocument.class);
    }

    static CappedLog open(MongoDatabase database, Settings settings) {
        LogSetup setup = new LogSetup(database, "ns_" + settings.namespace());
        BsonDocument description = setup.findOrCreate(settings.logSize());
        BsonDocument options = description.getDocument("options");
        setup.check(options);
        CappedLog log = new CappedLog(
                database,
                setup.name,
                description.getDocument("info").getBinary("uuid"),
                options.getNumber("size").longValue(),
                setup.settledPrimary());
        log.newest(); // Gives a new collection its sentinel.
        return log;
    }

    private BsonDocument findOrCreate(long size) {
        BsonDocument description = describe();
        if (description == null) {
            create(size);
            description = describe();
        }
        if (description == null) {
            throw new MongoException("the collection " + name + " was dropped as soon as it was created");
        }
        return description;
    }

    private @Nullable BsonDocument describe() {
        return database.listCollections(BsonDocument.class)
                .filter(Filters.eq("name", name))
                .first();
    }

    private void create(long size) {
        try {
            database.createCollection(
                    name,
                    new CreateCollectionOptions()
                            .capped(true)
                            .sizeInBytes(size)
                            .validationOptions(new ValidationOptions().validator(LABEL)));
        } catch (MongoCommandException e) {
            if (e.getCode() != Errors.NAMESPACE_EXISTS) {
                throw e;
            }
        }
    }

    private void check(BsonDocument options) {
        if (!options.getBoolean("capped", BsonBoolean.FALSE).getValue() || options.containsKey("clusteredIndex")) {
            throw refusal("is not a capped collection");
        }
        // Appending would evict the data of another program. Ours are looked for last, as a node may be adding one.
        if (!LABEL.equals(options.get("validator"))
                && holds(Filters.empty())
                && !holds(Filters.exists(Fields.VERSION))) {
            throw refusal("holds another program's data");
        }
    }

    private boolean holds(Bson filter) {
        return collection.find(filter).projection(Projections.include("_id")).first() != null;
    }

    private RefusedException refusal(String why) {
        return new RefusedException(
                collection.getNamespace() + " already exists and " + why
                        + "; it was left untouched: choose another namespace, or drop it",
                null);
    }

    /**
     * The primary of a replica set, or null on a standalone. Just after an election, majority reads can lack entries
     * that the old primary acknowledged. A linearizable read returns only once that is over.
     */
    private @Nullable ServerAddress settledPrimary() {
        if (!database.runCommand(new BsonDocument("hello", new BsonInt32(1))).containsKey("setName")) {
            return null;
        }
        try (MongoCursor<BsonDocument> none = collection
                .withReadConcern(ReadConcern.LINEARIZABLE)
                .find(Filters.eq(""))
                .cursor()) {
            return none.getServerAddress();
        }
    }
}
