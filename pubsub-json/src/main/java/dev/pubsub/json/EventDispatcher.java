package dev.pubsub.json;

import dev.pubsub.Dispatcher;
import dev.pubsub.Gap;
import dev.pubsub.Member;
import dev.pubsub.Message;
import dev.pubsub.PubSubException;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.ObjectMapper;

/**
 * Reads a payload's envelope as a stream, with no tree in between, and calls the event's handler. The whole payload is
 * decoded before the handler starts, which keeps two failures apart: a bad payload never gets better and is skipped,
 * while a handler's exception goes to the bus, which may offer the message again.
 */
final class EventDispatcher implements Dispatcher {
    private final ObjectMapper mapper;
    private final Map<String, Binding<?>> bindings;
    private final Notices notices;

    EventDispatcher(ObjectMapper mapper, Map<String, Binding<?>> bindings, Notices notices) {
        this.mapper = mapper;
        this.bindings = bindings;
        this.notices = notices;
    }

    @Override
    public void dispatch(Message message) throws Exception {
        Dispatcher delivery;
        try {
            delivery = decode(message.bytes(), null);
        } catch (RuntimeException e) {
            notices.undecodable().accept(message, Failures.of("Skipped an undecodable event", message.topic(), e));
            return;
        }
        if (delivery != null) {
            delivery.dispatch(message);
        }
    }

    /** The handler with its data, or null for an event without one. Data that precedes its name takes a second pass. */
    private @Nullable Dispatcher decode(byte[] payload, @Nullable Binding<?> fromFirstPass) {
        Binding<?> binding = fromFirstPass;
        Dispatcher delivery = null;
        boolean sawEvent = false;
        boolean sawData = false;
        try (JsonParser parser = mapper.createParser(payload)) {
            require(parser.nextToken() == JsonToken.START_OBJECT, "it is not a JSON object");
            for (String field = parser.nextName(); field != null; field = parser.nextName()) {
                JsonToken value = parser.nextToken();
                if (field.equals("event")) {
                    require(value == JsonToken.VALUE_STRING && !sawEvent, "\"event\" is not one string");
                    sawEvent = true;
                    binding = bindings.get(parser.getString());
                    if (binding == null) {
                        return null;
                    }
                } else if (field.equals("data")) {
                    require(!sawData, "it has \"data\" twice");
                    sawData = true;
                    if (binding == null) {
                        parser.skipChildren();
                    } else {
                        delivery = binding.read(parser);
                    }
                } else {
                    parser.skipChildren();
                }
            }
            require(parser.nextToken() == null, "more follows the JSON object");
        }
        if (binding == null) {
            throw new IllegalArgumentException("it has no \"event\"");
        }
        if (delivery != null) {
            return delivery;
        }
        return sawData ? decode(payload, binding) : binding.absent();
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }

    @Override
    public void onGap(Gap gap) {
        notices.gap().accept(gap);
    }

    @Override
    public void onStale(boolean stale) {
        notices.stale().accept(stale);
    }

    @Override
    public void onJoin(Member member) {
        notices.join().accept(member);
    }

    @Override
    public void onUpdate(Member member) {
        notices.update().accept(member);
    }

    @Override
    public void onPart(Member member) {
        notices.part().accept(member);
    }

    /** One event's codec and handler. */
    record Binding<T extends @Nullable Object>(Codec<T> codec, DispatcherBuilder.Handler<? super T> handler) {

        Dispatcher read(JsonParser parser) {
            return with(codec.read(parser));
        }

        Dispatcher absent() {
            return with(codec.absent());
        }

        private Dispatcher with(T data) {
            return message -> handler.handle(data, message);
        }
    }

    /** The handlers of all that is not an event. */
    record Notices(
            BiConsumer<Message, PubSubException> undecodable,
            Consumer<Gap> gap,
            Consumer<Boolean> stale,
            Consumer<Member> join,
            Consumer<Member> update,
            Consumer<Member> part) {}
}
