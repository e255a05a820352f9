package dev.pubsub.json;

import dev.pubsub.Dispatcher;
import dev.pubsub.Gap;
import dev.pubsub.Member;
import dev.pubsub.Message;
import dev.pubsub.PubSubException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.ObjectMapper;

/** Collects the handlers of several events, and of a subscription's notices, into one {@link Dispatcher}. */
public final class DispatcherBuilder {
    private static final Dispatcher DEFAULTS = message -> {};

    private final ObjectMapper mapper;
    private final Map<String, EventDispatcher.Binding<?>> bindings = new HashMap<>();
    private BiConsumer<Message, PubSubException> undecodable = DispatcherBuilder::warn;
    private Consumer<Gap> gap = DEFAULTS::onGap;
    private Consumer<Boolean> stale = DEFAULTS::onStale;
    private Consumer<Member> join = DEFAULTS::onJoin;
    private Consumer<Member> update = DEFAULTS::onUpdate;
    private Consumer<Member> part = DEFAULTS::onPart;

    DispatcherBuilder(ObjectMapper mapper) {
        this.mapper = mapper;
    }

    /** Handles an event. Each name takes one handler, as offering a message again would repeat a second one's work. */
    public <T extends @Nullable Object> DispatcherBuilder on(EventType<T> type, Handler<? super T> handler) {
        if (bindings.putIfAbsent(type.name(), new EventDispatcher.Binding<>(type.codec(mapper), handler)) != null) {
            throw new PubSubException("The event '" + type.name() + "' already has a handler in this dispatcher");
        }
        return this;
    }

    /**
     * Hears of a message that is no event, or whose data does not fit its type. The default logs a warning. The message
     * is then skipped, unless this throws, which counts as a handler's exception.
     */
    public DispatcherBuilder onUndecodable(BiConsumer<Message, PubSubException> handler) {
        undecodable = handler;
        return this;
    }

    /** Handles {@link Dispatcher#onGap}. The default logs a warning. */
    public DispatcherBuilder onGap(Consumer<Gap> handler) {
        gap = handler;
        return this;
    }

    /** Handles {@link Dispatcher#onStale}. */
    public DispatcherBuilder onStale(Consumer<Boolean> handler) {
        stale = handler;
        return this;
    }

    /** Handles {@link Dispatcher#onJoin}. */
    public DispatcherBuilder onJoin(Consumer<Member> handler) {
        join = handler;
        return this;
    }

    /** Handles {@link Dispatcher#onUpdate}. */
    public DispatcherBuilder onUpdate(Consumer<Member> handler) {
        update = handler;
        return this;
    }

    /** Handles {@link Dispatcher#onPart}. */
    public DispatcherBuilder onPart(Consumer<Member> handler) {
        part = handler;
        return this;
    }

    /** The dispatcher, which later calls of this builder do not change. */
    public Dispatcher build() {
        return new EventDispatcher(
                mapper, Map.copyOf(bindings), new EventDispatcher.Notices(undecodable, gap, stale, join, update, part));
    }

    private static void warn(Message message, PubSubException error) {
        LoggerFactory.getLogger(JsonChannel.class).warn("{}", error.getMessage());
    }

    /**
     * Receives one type of event, with the message that carried it.
     *
     * @param <T> the type of the data
     */
    @FunctionalInterface
    public interface Handler<T extends @Nullable Object> {

        /** Handles an event. An exception is reported; a log-fed subscription then offers the event again. */
        void handle(T data, Message message) throws Exception;
    }
}
