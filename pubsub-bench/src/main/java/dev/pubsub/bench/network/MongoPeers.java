package dev.pubsub.bench.network;

import com.mongodb.CursorType;
import com.mongodb.ReadConcern;
import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoCursor;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.CreateCollectionOptions;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import org.bson.BsonBinary;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.jspecify.annotations.Nullable;

/**
 * The driver by hand: a document for each message, with the majority concerns that we use.
 *
 * @param uri with a database, of a server that is started only when a case needs it
 */
record MongoPeers(Supplier<String> uri) {
    private static final long AWAIT_MILLIS = 100;

    Pipe.Opener insertOne() {
        return open(false, MongoPeers::tail);
    }

    Pipe.Opener insertMany() {
        return open(true, MongoPeers::tail);
    }

    Pipe.Opener changeStream() {
        return open(true, collection -> {
            var changes = collection.watch().maxAwaitTime(AWAIT_MILLIS, TimeUnit.MILLISECONDS);
            return changes.map(change -> change.getFullDocument()).cursor();
        });
    }

    private static MongoCursor<BsonDocument> tail(MongoCollection<BsonDocument> collection) {
        // A tail on an empty collection is dead.
        collection.insertOne(new BsonDocument());
        MongoCursor<BsonDocument> cursor = collection
                .find()
                .cursorType(CursorType.TailableAwait)
                .maxAwaitTime(AWAIT_MILLIS, TimeUnit.MILLISECONDS)
                .cursor();
        cursor.next();
        return cursor;
    }

    private Pipe.Opener open(boolean many, Function<MongoCollection<BsonDocument>, MongoCursor<BsonDocument>> listen) {
        return (topics, sink) -> {
            MongoClient client = MongoClients.create(uri.get());
            MongoDatabase database = client.getDatabase("peers")
                    .withWriteConcern(WriteConcern.MAJORITY)
                    .withReadConcern(ReadConcern.MAJORITY);
            database.createCollection(
                    "messages", new CreateCollectionOptions().capped(true).sizeInBytes(64 << 20));
            MongoCollection<BsonDocument> collection = database.getCollection("messages", BsonDocument.class);
            MongoCursor<BsonDocument> cursor = listen.apply(collection);
            AtomicBoolean open = new AtomicBoolean(true);
            Runnable read = () -> {
                try (cursor) {
                    while (open.get()) {
                        @Nullable BsonDocument document = cursor.tryNext();
                        if (document != null) {
                            sink.accept(
                                    ByteBuffer.wrap(document.getBinary("data").getData()));
                        }
                    }
                }
            };
            CompletableFuture<Void> reader = CompletableFuture.runAsync(read, task -> new Thread(task).start());
            List<BsonDocument> held = new ArrayList<>();
            return new Steps(
                    (topic, payload) -> held.add(new BsonDocument("topic", new BsonString(topics.get(topic)))
                            .append("data", new BsonBinary(payload))),
                    () -> {
                        if (many) {
                            collection.insertMany(held);
                        } else {
                            held.forEach(collection::insertOne);
                        }
                        held.clear();
                    },
                    () -> {
                        open.set(false);
                        reader.join();
                        collection.drop();
                        client.close();
                    });
        };
    }
}
