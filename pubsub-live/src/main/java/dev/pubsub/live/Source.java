package dev.pubsub.live;

import dev.pubsub.Message;
import dev.pubsub.live.Event.Op;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the reading and the writing of one collection have in common. */
final class Source {
    private static final Logger LOG = LoggerFactory.getLogger(Source.class);

    final Context context;
    final CollectionConfig config;
    final Store store;
    final Topics topics;
    private final EventFormat controlFormat;
    private final EventFormat changeFormat;

    Source(Context context, String name, CollectionConfig config) {
        this.context = context;
        this.config = config;
        store = new Store(context.database(), name);
        topics = new Topics(context, name);
        controlFormat = new BsonFormat(context.database().getName(), name);
        changeFormat = context.meteor() ? new MeteorFormat(config.carriesDocuments()) : controlFormat;
    }

    /** Meteor knows nothing of the control topic, so that always has our own format. */
    EventFormat format(String topic) {
        return topic.equals(topics.control()) ? controlFormat : changeFormat;
    }

    /** Gives null for another collection's event. A payload that is no event might have been any, so it re-queries. */
    @Nullable
    Event decode(Message message) {
        try {
            return format(message.topic()).decode(message);
        } catch (RuntimeException | StackOverflowError e) {
            LOG.warn("Querying {} again: {} is not an event ({})", this, message, printable(e.toString()));
            return Event.control(Op.REQUERY, "");
        }
    }

    private static String printable(String text) {
        return text.substring(0, Math.min(text.length(), 200)).replaceAll("\\p{Cc}", "?");
    }

    @Override
    public String toString() {
        return store.collection().getNamespace().getFullName();
    }
}
