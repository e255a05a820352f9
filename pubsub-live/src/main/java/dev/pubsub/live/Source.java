package dev.pubsub.live;

import dev.pubsub.Message;
import dev.pubsub.PubSubException;
import dev.pubsub.live.Event.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the reading and the writing of one collection have in common. */
final class Source {
    private static final Logger LOG = LoggerFactory.getLogger(Source.class);

    private static final int MAX_PAYLOAD_BYTES = 1 << 20;

    final Context context;
    final CollectionConfig config;
    final Store store;
    final Topics topics;
    final SyntheticInserts syntheticInserts = new SyntheticInserts();
    final HintedWrites hintedWrites;
    /** A write reaches this node's queries first. */
    final Halfway halfwayWrites;
    /** A synthetic change reaches the bus first, so that one which is refused shows nowhere. */
    final Halfway halfwaySynthetics;

    private final EventFormat controlFormat;
    private final EventFormat changeFormat;

    Source(Context context, String name, CollectionConfig config) {
        this.context = context;
        this.config = config;
        store = new Store(context.database(), name);
        topics = new Topics(context, name);
        hintedWrites = new HintedWrites(context.timeout());
        halfwayWrites = new Halfway(context.timeout());
        halfwaySynthetics = new Halfway(context.timeout());
        controlFormat = new BsonFormat(context.database().getName(), name);
        changeFormat = context.meteor() ? new MeteorFormat(config.carriesDocuments()) : controlFormat;
    }

    /** Meteor knows nothing of the control topic, so that always has our own format. */
    EventFormat format(String topic) {
        return topic.equals(topics.control()) ? controlFormat : changeFormat;
    }

    Notice control(Op op) {
        return new Notice(topics.control(), Event.control(op, context.origin()));
    }

    /** Completes once the bus has them all, and throws if it takes no more. */
    CompletableFuture<Void> broadcast(List<Notice> notices) {
        List<CompletableFuture<Void>> stored = new ArrayList<>(notices.size());
        encode(notices, (topic, payload) -> stored.add(context.bus().broadcast(topic, payload)));
        return Waiting.all(stored);
    }

    /**
     * Gives each real change's topic and payload. An event that the format cannot express becomes a re-query. The direct
     * topics come last: a server pays for each topic, and most of those have no listener.
     */
    @SuppressWarnings("ReferenceEquality") // The notices of one event follow each other and share it.
    private void encode(List<Notice> notices, BiConsumer<String, byte[]> sink) {
        Event last = null;
        byte[] payload = null;
        boolean inexpressible = false;
        List<Map.Entry<String, byte[]>> direct = new ArrayList<>();
        for (Notice notice : notices) {
            if (notice.event() != last) {
                last = notice.event();
                payload = payload(format(notice.topic()), last);
            }
            if (payload == null) {
                inexpressible = true;
            } else if (notice.direct()) {
                direct.add(Map.entry(notice.topic(), payload));
            } else {
                sink.accept(notice.topic(), payload);
            }
        }
        direct.forEach(copy -> sink.accept(copy.getKey(), copy.getValue()));
        if (inexpressible) {
            encode(List.of(control(Op.REQUERY)), sink);
        }
    }

    /** Leaves out documents that are too large or that the format cannot carry. Observers then read. */
    private byte @Nullable [] payload(EventFormat format, Event event) {
        for (Event attempt : List.of(event, event.with(null, null))) {
            try {
                byte[] payload = format.encode(attempt);
                if (payload.length <= MAX_PAYLOAD_BYTES) {
                    return payload;
                }
            } catch (PubSubException e) {
                LOG.debug("An event of {} says less than it might: {}", this, e.getMessage());
            }
        }
        return null;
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
