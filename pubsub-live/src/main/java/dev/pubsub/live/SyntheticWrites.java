package dev.pubsub.live;

import static dev.pubsub.live.Documents.ID;

import dev.pubsub.PubSubException;
import dev.pubsub.live.Event.Op;
import dev.pubsub.live.bson.Updater;
import dev.pubsub.live.bson.ValueKey;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.Document;
import org.bson.conversions.Bson;
import org.bson.types.ObjectId;
import org.jspecify.annotations.Nullable;

/**
 * Changes that observers see and the database does not, such as "Ada is typing". They go to the topics of the view
 * that they came from and to the document's own, pass through each query's filter, sort, limit and projection, and last
 * until the document's next real change or a re-query. Each method throws {@link PubSubException} if the bus refuses.
 *
 * <p>If this node has had an early hint of a write to the document, a method first waits for that write to end.
 */
public final class SyntheticWrites {
    private final Source source;
    private final Hooks hooks;
    private final Announcer announcer;

    SyntheticWrites(Hooks hooks, Announcer announcer) {
        this.source = hooks.source();
        this.hooks = hooks;
        this.announcer = announcer;
    }

    /**
     * Shows a document, giving it an {@code ObjectId} if it has no {@code _id}.
     *
     * @return its {@code _id}
     */
    public Object insert(Document document) {
        LiveOptions options = hooks.insert(document);
        Object id = document.computeIfAbsent(ID, absent -> new ObjectId());
        BsonDocument stored = source.store.encodeStored(document);
        send(Op.INSERT, Documents.id(stored), List.of(), stored, options);
        return id;
    }

    /**
     * Shows a document as updated.
     *
     * @throws PubSubException for an operator that cannot be applied outside the server
     */
    public void update(Object id, Bson update) {
        ValueKey key = source.store.encodeId(id);
        Update encoded = Update.of(source.store, update);
        Updater.compile(encoded.operators());
        send(Op.UPDATE, key, encoded.fields(), encoded.operators(), hooks.update(filter(key), encoded));
    }

    /** Hides a document. */
    public void remove(Object id) {
        ValueKey key = source.store.encodeId(id);
        send(Op.REMOVE, key, List.of(), null, hooks.remove(filter(key)));
    }

    private static BsonDocument filter(ValueKey id) {
        return new BsonDocument(ID, id.value());
    }

    private void send(Op op, ValueKey id, List<String> fields, @Nullable BsonDocument payload, LiveOptions options) {
        if (!options.events()) {
            return;
        }
        List<BsonDocument> images = List.of();
        if (op == Op.INSERT && payload != null) {
            images = List.of(payload);
        } else if (source.config.namespaceFrom != null) {
            images = source.store.read(null, List.of(id)).values().stream()
                    .<BsonDocument>map(Version::raw)
                    .toList();
        }
        Announcement announcement = new Announcement(source);
        announcement.addSynthetic(op, id, fields, payload, images, options);
        // A listener's answer follows an announcement anyway, and it may be on the only thread that can end a wait.
        if (!EventStreams.isInListener()) {
            source.hintedWrites.await(id);
            source.halfwayWrites.await(id);
        }
        announcer.announceSynthetic(announcement);
    }
}
