package dev.pubsub.examples;

import dev.pubsub.Dispatcher;
import dev.pubsub.Gap;
import dev.pubsub.Message;
import dev.pubsub.PubSub;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;

/** A cache on each node that drops an entry when any node changes it, and everything when it cannot be sure. */
final class SharedCache implements Dispatcher {
    private static final String TOPIC = "cache:invalidate";

    private final Map<String, String> entries = new ConcurrentHashMap<>();
    private final PubSub pubsub;
    private final UnaryOperator<String> loader;
    private volatile boolean stale;

    private SharedCache(PubSub pubsub, UnaryOperator<String> loader) {
        this.pubsub = pubsub;
        this.loader = loader;
    }

    static SharedCache open(PubSub pubsub, UnaryOperator<String> loader) {
        SharedCache cache = new SharedCache(pubsub, loader);
        pubsub.subscribe(TOPIC, cache);
        return cache;
    }

    String get(String key) {
        return stale ? loader.apply(key) : entries.computeIfAbsent(key, loader);
    }

    /** Call it after changing the source. */
    CompletableFuture<Void> invalidate(String key) {
        entries.remove(key);
        return pubsub.broadcast(TOPIC, key);
    }

    @Override
    public void dispatch(Message message) {
        entries.remove(message.text());
    }

    @Override
    public void onStale(boolean stale) {
        this.stale = stale; // cut off: read from the source until caught up
    }

    @Override
    public void onGap(Gap gap) {
        entries.clear(); // an invalidation may be missing
    }
}
