package dev.pubsub.examples;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Sorts;
import dev.pubsub.PubSub;
import dev.pubsub.mongo.MongoAdapter;
import org.bson.Document;

/** An {@link AuditConsumer} is stopped, misses two messages, and resumes. MongoDB is the only server. */
public final class AuditExample {
    private AuditExample() {}

    /** Takes a URI such as {@code mongodb://localhost}, and uses the database {@code pubsub_example}. */
    public static void main(String[] args) throws InterruptedException {
        try (MongoClient client = MongoClients.create(args[0])) {
            MongoDatabase database = client.getDatabase("pubsub_example");
            MongoCollection<Document> trail = database.getCollection("trail");
            long before = trail.countDocuments();

            try (PubSub producer = node(database)) {
                producer.broadcast("audit:login", "admin signed in").join();
                consumeUntil(before + 1, database, trail);

                producer.broadcast("audit:export", "admin exported the orders").join();
                producer.broadcast("audit:logout", "admin signed out").join();
                consumeUntil(before + 3, database, trail);
            }
            for (Document record : trail.find().sort(Sorts.ascending("_id"))) {
                System.out.println(record.get("_id") + " " + record.get("text", record.get("gap", "")));
            }
        }
    }

    private static PubSub node(MongoDatabase database) {
        return PubSub.builder()
                .route(
                        "audit:*",
                        MongoAdapter.builder(database).namespace("audit").build())
                .build();
    }

    private static void consumeUntil(long records, MongoDatabase database, MongoCollection<Document> trail)
            throws InterruptedException {
        try (PubSub consumer = node(database)) {
            AuditConsumer.start(consumer, trail);
            while (trail.countDocuments() < records) {
                Thread.sleep(10);
            }
        }
    }
}
