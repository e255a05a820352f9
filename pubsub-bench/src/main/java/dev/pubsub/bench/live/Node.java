package dev.pubsub.bench.live;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.event.CommandListener;
import com.mongodb.event.CommandStartedEvent;
import dev.pubsub.PubSub;
import dev.pubsub.live.LiveCollection;
import dev.pubsub.live.LiveDatabase;
import java.util.concurrent.atomic.AtomicLong;
import org.bson.Document;

/** One application server, with its own connections to MongoDB and Redis. */
final class Node implements AutoCloseable {
    private final AtomicLong reads = new AtomicLong();
    private final MongoClient client;
    private final PubSub bus;
    private final MongoDatabase database;
    private final LiveDatabase live;

    Node(String mongoUri, String redisUri, WriteConcern concern) {
        client = MongoClients.create(MongoClientSettings.builder()
                .applyConnectionString(new ConnectionString(mongoUri))
                .writeConcern(concern)
                .addCommandListener(new CommandListener() {
                    @Override
                    public void commandStarted(CommandStartedEvent event) {
                        if (event.getCommandName().equals("find")
                                || event.getCommandName().equals("getMore")) {
                            reads.incrementAndGet();
                        }
                    }
                })
                .build());
        bus = PubSub.builder().route("*", redisUri).build();
        database = client.getDatabase("live");
        live = LiveDatabase.create(bus, database);
    }

    LiveCollection live(String collection) {
        return live.collection(collection);
    }

    MongoCollection<Document> driver(String collection) {
        return database.getCollection(collection);
    }

    /** The reads that it has sent to MongoDB. */
    long reads() {
        return reads.get();
    }

    @Override
    public void close() {
        live.close();
        bus.close();
        client.close();
    }
}
