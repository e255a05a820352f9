package dev.pubsub.examples;

import static com.mongodb.client.model.Sorts.descending;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.ReplaceOptions;
import dev.pubsub.Dispatcher;
import dev.pubsub.Gap;
import dev.pubsub.Message;
import dev.pubsub.MessageId;
import dev.pubsub.PubSub;
import dev.pubsub.Subscription;
import dev.pubsub.SubscriptionBuilder;
import org.bson.Document;

/**
 * Copies every audit message to a collection, once. Each record holds its message's id, so the newest record is the
 * checkpoint: one write stores both, and no crash can come between them. Run one at a time.
 */
final class AuditConsumer implements Dispatcher {
    private final MongoCollection<Document> trail;
    private long stored;

    private AuditConsumer(MongoCollection<Document> trail, long stored) {
        this.trail = trail;
        this.stored = stored;
    }

    static Subscription start(PubSub pubsub, MongoCollection<Document> trail) {
        Document last =
                trail.find(Filters.exists("messageId")).sort(descending("_id")).first();
        Dispatcher consumer = new AuditConsumer(trail, trail.countDocuments());
        SubscriptionBuilder audit = pubsub.onPattern("audit:*");
        return last == null
                ? audit.fromStart().subscribe(consumer)
                : audit.after(MessageId.parse(last.getString("messageId"))).subscribe(consumer);
    }

    /** If this throws, the same message is offered again. */
    @Override
    public void dispatch(Message message) {
        store(new Document("messageId", message.id().orElseThrow().toString())
                .append("topic", message.topic())
                .append("text", message.text()));
    }

    @Override
    public void onGap(Gap gap) {
        store(new Document("gap", gap.toString()));
    }

    /** An upsert, so that repeating a write whose reply was lost adds nothing. */
    private void store(Document record) {
        trail.replaceOne(Filters.eq(stored + 1), record, new ReplaceOptions().upsert(true));
        stored++;
    }
}
