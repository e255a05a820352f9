package dev.pubsub.live;

import dev.pubsub.Dispatcher;
import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.Subscription;
import dev.pubsub.live.Event.Op;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The live queries of one collection: identical ones share a result, and all share one subscription to each topic.
 *
 * <p>This object's lock guards the counts of users and is never held while waiting. Writers look up topics without it.
 */
final class Queries {
    private static final class Shared<T> {
        final T value;
        int users;

        Shared(T value) {
            this.value = value;
        }
    }

    private record Heard(Listener listener, CompletableFuture<Subscription> subscription) {}

    private record Running(Result result, CompletableFuture<Void> listening) {}

    private final Source source;
    private final Reader reader;
    private final Map<List<Object>, Shared<Running>> results = new HashMap<>();
    private final Map<String, Shared<Heard>> topics = new ConcurrentHashMap<>();
    private boolean closed;

    Queries(Source source) {
        this.source = source;
        reader = new Reader(source);
    }

    /** Listens, then queries, then delivers the first result on this thread. */
    LiveQuery observe(Query query, Observer observer) {
        Running running = acquire(query);
        Result result = running.result();
        try {
            Waiting.require(running.listening(), source.context.timeout(), "listen to the bus for " + source);
            Waiting.require(result.ready, Waiting.FOREVER, "observe " + source);
            Watcher watcher = new Watcher(source, reader, result, observer, () -> release(query));
            synchronized (this) {
                checkOpen();
                result.watchers.add(watcher);
            }
            watcher.deliver();
            return watcher;
        } catch (RuntimeException e) {
            release(query);
            throw e;
        }
    }

    private synchronized Running acquire(Query query) {
        checkOpen();
        Shared<Running> shared = results.computeIfAbsent(query.identity(), identity -> new Shared<>(start(query)));
        shared.users++;
        return shared.value;
    }

    private Running start(Query query) {
        Plan plan = new Plan(source.store, query);
        List<String> names = new ArrayList<>(query.topics());
        if (query.poll() == null && !names.contains(source.topics.control())) {
            names.add(source.topics.control());
        }
        Map<String, Listener> listeners = new HashMap<>();
        List<CompletableFuture<Subscription>> subscriptions = new ArrayList<>();
        for (String name : names) {
            Shared<Heard> topic = topics.computeIfAbsent(name, key -> new Shared<>(listen(key)));
            topic.users++;
            listeners.put(name, topic.value.listener());
            subscriptions.add(topic.value.subscription());
        }
        Result result = new Result(query, plan, listeners, reader.holders);
        CompletableFuture<Void> listening = Waiting.all(subscriptions);
        listening.thenRun(() -> reader.attach(result));
        return new Running(result, listening);
    }

    private Heard listen(String topic) {
        Listener listener = new Listener(source, reader, topic);
        PubSub bus = source.context.bus();
        try {
            // Inline, because our own broadcasts need no queue just to be ignored.
            return new Heard(
                    listener,
                    listener.isControl()
                            ? withPresence(bus, topic, listener)
                            : bus.on(topic).inline().subscribeAsync(listener));
        } catch (PubSubException e) {
            return new Heard(listener, CompletableFuture.failedFuture(e));
        }
    }

    /** Subscribes with presence where the route has a registry. */
    private static CompletableFuture<Subscription> withPresence(PubSub bus, String topic, Dispatcher dispatcher) {
        try {
            return bus.on(topic).withPresence().subscribeAsync(dispatcher);
        } catch (PubSubException noRegistry) {
            return bus.on(topic).subscribeAsync(dispatcher);
        }
    }

    private void release(Query query) {
        List<Heard> unused = new ArrayList<>();
        synchronized (this) {
            List<Object> identity = query.identity();
            Shared<Running> shared = results.get(identity);
            if (shared == null || --shared.users > 0) {
                return;
            }
            results.remove(identity);
            Result result = shared.value.result();
            result.release();
            reader.detach(result);
            for (String name : result.listeners.keySet()) {
                Shared<Heard> topic = topics.get(name);
                if (topic != null && --topic.users == 0) {
                    topics.remove(name);
                    unused.add(topic.value);
                }
            }
        }
        for (Heard topic : unused) {
            Waiting.close(topic.subscription());
            source.hintedWrites.forget(topic.listener());
        }
    }

    /** Passes this node's own events to its queries, without the bus. Completes once they show them. */
    CompletableFuture<Void> hear(List<Notice> notices) {
        List<CompletableFuture<Void>> shown = new ArrayList<>();
        List<Marks.Mark> marks = new ArrayList<>();
        for (Notice notice : notices) {
            Shared<Heard> topic = topics.get(notice.topic());
            if (topic != null && notice.event().op() == Op.REQUERY) {
                shown.add(reader.requery(topic.value.listener()));
            } else if (topic != null) {
                marks.add(new Marks.Mark(topic.value.listener(), notice.event()));
            }
        }
        if (!marks.isEmpty()) {
            shown.add(reader.markAndShow(marks));
        }
        return Waiting.all(shown);
    }

    private void checkOpen() {
        if (closed) {
            throw Workers.closed();
        }
    }

    /** Refuses new queries, and gives those that are open. */
    synchronized List<Watcher> shut() {
        closed = true;
        List<Watcher> watchers = new ArrayList<>();
        for (Shared<Running> shared : results.values()) {
            shared.value.result().ready.completeExceptionally(Workers.closed());
            watchers.addAll(shared.value.result().watchers);
        }
        return watchers;
    }
}
