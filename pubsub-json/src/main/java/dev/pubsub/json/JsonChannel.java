package dev.pubsub.json;

import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.Subscription;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.ObjectMapper;

/**
 * A topic whose payloads are {@code {"event": name, "data": ...}}. Events that nobody asked for are ignored, and those
 * that cannot be decoded are reported and skipped. A channel is cheap to make, safe for any number of threads, and
 * needs no closing.
 */
public final class JsonChannel {
    private final PubSub pubsub;
    private final String topic;
    private final ObjectMapper mapper;

    private JsonChannel(PubSub pubsub, String topic, ObjectMapper mapper) {
        this.pubsub = pubsub;
        this.topic = topic;
        this.mapper = mapper;
    }

    /** A channel that reads records, generics and {@code java.time}, and tolerates unknown and missing fields. */
    public static JsonChannel of(PubSub pubsub, String topic) {
        return new JsonChannel(pubsub, topic, DefaultMapper.INSTANCE);
    }

    /** A channel whose data is written and read by your own JSON mapper, with its settings as they are. */
    public static JsonChannel of(PubSub pubsub, String topic, ObjectMapper mapper) {
        if (!(mapper.tokenStreamFactory() instanceof JsonFactory)) {
            throw new PubSubException("A channel's mapper must write JSON, but this one writes "
                    + mapper.tokenStreamFactory().getFormatName());
        }
        return new JsonChannel(pubsub, topic, mapper);
    }

    /** The topic that it sends to and listens on. */
    public String topic() {
        return topic;
    }

    /**
     * Broadcasts an event.
     *
     * @return completes once the backend has it, as with {@link PubSub#broadcast(String, byte[])}
     * @throws PubSubException if the data cannot be written as JSON, or the broadcast is refused
     */
    public <T extends @Nullable Object> CompletableFuture<Void> send(EventType<T> type, T data) {
        byte[] payload;
        try {
            payload = type.codec(mapper).write(data);
        } catch (RuntimeException e) {
            throw Failures.of("Cannot send the event " + type, topic, e);
        }
        return pubsub.broadcast(topic, payload);
    }

    /** Subscribes to one event. For several in one order, or to resume, use {@link #dispatcher()}. */
    public <T extends @Nullable Object> Subscription on(EventType<T> type, Handler<? super T> handler) {
        return pubsub.subscribe(
                topic,
                dispatcher().on(type, (data, message) -> handler.handle(data)).build());
    }

    /** Starts a dispatcher with this channel's mapper, for a subscription with any options, a pattern included. */
    public DispatcherBuilder dispatcher() {
        return new DispatcherBuilder(mapper);
    }

    /**
     * Receives one type of event.
     *
     * @param <T> the type of the data
     */
    @FunctionalInterface
    public interface Handler<T extends @Nullable Object> {

        /** Handles an event's data. An exception is reported, and delivery goes on. */
        void handle(T data) throws Exception;
    }
}
