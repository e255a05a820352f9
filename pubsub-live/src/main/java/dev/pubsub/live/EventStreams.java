package dev.pubsub.live;

import dev.pubsub.Dispatcher;
import dev.pubsub.Gap;
import dev.pubsub.Message;
import dev.pubsub.MessageId;
import dev.pubsub.PubSubException;
import dev.pubsub.Subscription;
import dev.pubsub.live.ChangeEvent.Kind;
import dev.pubsub.live.Event.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** The listeners to one collection's raw events. Each has subscriptions of its own, so it can hold up no query. */
final class EventStreams {
    private static final ThreadLocal<Boolean> IN_LISTENER = ThreadLocal.withInitial(() -> false);

    private final Source source;
    private final Set<Stream> open = ConcurrentHashMap.newKeySet();
    private volatile boolean shut;

    EventStreams(Source source) {
        this.source = source;
    }

    /** Whether this thread is telling a listener of an event. */
    static boolean isInListener() {
        return IN_LISTENER.get();
    }

    Subscription open(List<String> topics, Consumer<ChangeEvent> listener) {
        source.context.workers().checkOpen();
        Stream stream = new Stream(topics, listener);
        open.add(stream);
        List<String> all = new ArrayList<>(topics);
        all.add(source.topics.control());
        try {
            all.forEach(topic -> stream.subscriptions.add(source.context.bus().subscribe(topic, stream)));
            if (shut) {
                throw Workers.closed();
            }
        } catch (PubSubException e) {
            stream.close();
            throw e;
        }
        return stream;
    }

    void close() {
        shut = true;
        open.forEach(Stream::close);
    }

    private final class Stream implements Dispatcher, Subscription {
        private final List<String> topics;
        private final Consumer<ChangeEvent> listener;
        private final List<Subscription> subscriptions = new CopyOnWriteArrayList<>();
        private volatile boolean closed;

        Stream(List<String> topics, Consumer<ChangeEvent> listener) {
            this.topics = topics;
            this.listener = listener;
        }

        @Override
        public void dispatch(Message message) {
            Event event = source.decode(message);
            if (event == null || event.op() == Op.GOODBYE || event.isHint()) {
                return;
            }
            String topic = message.topic();
            if (event.op() == Op.REQUERY || (topics.contains(topic) && event.countsOn(topic, topics::contains))) {
                IN_LISTENER.set(true);
                try {
                    tell(event);
                } finally {
                    IN_LISTENER.remove();
                }
            }
        }

        @Override
        public void onGap(Gap gap) {
            tell(Event.control(Op.REQUERY, ""));
        }

        /** Synchronized, because the bus keeps only each topic's callbacks apart. */
        private synchronized void tell(Event event) {
            Store store = source.store;
            if (!closed) {
                listener.accept(new ChangeEvent(
                        Kind.valueOf(event.op().name()),
                        event.id() == null ? null : store.decodeId(event.id().value()),
                        event.fields(),
                        Optional.ofNullable(event.document()).map(store::decode),
                        Optional.ofNullable(event.previous()).map(store::decode),
                        event.synthetic(),
                        Optional.ofNullable(event.update()).map(store::decode)));
            }
        }

        @Override
        public String topic() {
            return topics.get(0);
        }

        @Override
        public Optional<MessageId> lastId() {
            return Optional.empty();
        }

        @Override
        public void updateMetadata(Map<String, String> metadata) {
            throw new PubSubException("A listener to the events of " + source + " has no name, and so no metadata");
        }

        @Override
        public void close() {
            closed = true;
            open.remove(this);
            subscriptions.forEach(Subscription::close);
        }
    }
}
