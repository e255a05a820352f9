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

/**
 * The live queries of one collection: identical ones share a result, and all share one subscription to each topic.
 *
 * <p>This object's lock guards the counts of users and is never held while waiting. Writers look up topics without it.
 */
final class Queries {
    private record Heard(Listener listener, CompletableFuture<Subscription> subscription) {}

    private record Running(
            Result result, List<Sharing<String, Heard>.Share> topics, CompletableFuture<Void> listening) {
        boolean hasFailed() {
            return listening.isCompletedExceptionally() || result.ready.isCompletedExceptionally();
        }
    }

    private final Source source;
    private final Reader reader;
    private final Sharing<List<Object>, Running> results = new Sharing<>(Running::hasFailed);
    private final Sharing<String, Heard> topics =
            new Sharing<>(heard -> heard.subscription().isCompletedExceptionally());
    private boolean closed;

    Queries(Source source) {
        this.source = source;
        reader = new Reader(source);
    }

    /** Listens, then queries, then delivers the first result on this thread. */
    LiveQuery observe(Query query, Observer observer) {
        var share = acquire(query);
        Running running = share.value;
        Result result = running.result();
        try {
            Waiting.require(running.listening(), source.context.timeout(), "listen to the bus for " + source);
            Waiting.require(result.ready, Waiting.FOREVER, "observe " + source);
            Watcher watcher = new Watcher(source, reader, result, observer, () -> release(share));
            synchronized (this) {
                checkOpen();
                result.watchers.add(watcher);
            }
            watcher.deliver();
            return watcher;
        } catch (RuntimeException e) {
            release(share);
            throw e;
        }
    }

    private synchronized Sharing<List<Object>, Running>.Share acquire(Query query) {
        checkOpen();
        return results.join(query.identity(), () -> start(query));
    }

    private Running start(Query query) {
        Plan plan = new Plan(source.store, query);
        List<String> names = new ArrayList<>(query.topics());
        if (query.poll() == null && !names.contains(source.topics.control())) {
            names.add(source.topics.control());
        }
        Map<String, Listener> listeners = new HashMap<>();
        List<CompletableFuture<Subscription>> subscriptions = new ArrayList<>();
        List<Sharing<String, Heard>.Share> heard = new ArrayList<>();
        for (String name : names) {
            var topic = topics.join(name, () -> listen(name));
            heard.add(topic);
            listeners.put(name, topic.value.listener());
            subscriptions.add(topic.value.subscription());
        }
        Result result = new Result(query, plan, listeners, reader.holders);
        CompletableFuture<Void> listening = Waiting.all(subscriptions);
        listening.thenRun(() -> reader.attach(result));
        return new Running(result, heard, listening);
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

    private void release(Sharing<List<Object>, Running>.Share share) {
        List<Heard> unused = new ArrayList<>();
        synchronized (this) {
            if (!share.leave()) {
                return;
            }
            Result result = share.value.result();
            result.release();
            reader.detach(result);
            for (var topic : share.value.topics()) {
                if (topic.leave()) {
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
            Heard topic = topics.get(notice.topic());
            if (topic != null && notice.event().op() == Op.REQUERY) {
                shown.add(reader.requery(topic.listener()));
            } else if (topic != null) {
                marks.add(new Marks.Mark(topic.listener(), notice.event()));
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
        for (Running running : results.values()) {
            running.result().ready.completeExceptionally(Workers.closed());
            watchers.addAll(running.result().watchers);
        }
        return watchers;
    }
}
