package dev.pubsub.live;

import dev.pubsub.live.bson.Equality;
import dev.pubsub.live.bson.ValueKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one query, shared by all who observe it.
 *
 * <p>The collection's {@link Reader} alone changes it. Other threads see only {@link #state()}, an immutable snapshot,
 * and the final fields.
 */
final class Result {
    /** What observers are brought to. */
    record State(List<Row> rows, boolean stale) {}

    final Query query;
    final Plan plan;
    /** The topics that it hears, the control topic included. */
    final Map<String, Listener> listeners;
    /** Completes with the first state. */
    final CompletableFuture<Void> ready = new CompletableFuture<>();

    final Set<Watcher> watchers = ConcurrentHashMap.newKeySet();

    private final Holders holders;
    /** Documents as synthetic changes left them; empty for one that they removed. */
    private final Map<ValueKey, Optional<Version>> synthetic = new HashMap<>();

    private @Nullable Window window;
    private long loadedAt;
    private boolean stale;
    /** Rows just fetched, to show if the changes that came meanwhile already call for the next fetch. */
    private @Nullable List<Row> fallback;

    private volatile boolean released;
    private volatile State state = new State(List.of(), false);

    Result(Query query, Plan plan, Map<String, Listener> listeners, Holders holders) {
        this.query = query;
        this.plan = plan;
        this.listeners = Map.copyOf(listeners);
        this.holders = holders;
    }

    State state() {
        return state;
    }

    /** Nobody observes it any more. From any thread. */
    void release() {
        released = true;
    }

    boolean isReleased() {
        return released;
    }

    /** The conditions that an index may rely on. None if a document that it never held or matched can shift it. */
    List<Equality> equalities() {
        boolean indexable = !query.direct() && !plan.skipsOnServer() && query.collation() == null;
        return indexable ? Equality.of(query.filter()) : List.of();
    }

    /** Not from a topic's earlier listener: that has no queries left, so nothing is read for its events. */
    boolean hears(Listener listener, Event event) {
        return listener.equals(listeners.get(listener.topic)) && event.countsOn(listener.topic, listeners::containsKey);
    }

    boolean isLoaded() {
        return window != null;
    }

    boolean isSound() {
        return window != null && window.isSound();
    }

    /** When it was last fetched, by {@link System#nanoTime()}. */
    long loadedAt() {
        return loadedAt;
    }

    @Nullable
    Row row(ValueKey id) {
        return window == null ? null : window.get(id);
    }

    void setStale(boolean stale) {
        this.stale = stale;
    }

    /** Starts afresh from fetched rows. They are overtaken if somebody may know of changes since the fetch began. */
    void install(Plan.Fetched fetched, boolean overtaken) {
        List<Row> shared = fetched.rows().stream().map(holders::share).toList();
        clear();
        window = new Window(plan, new Plan.Fetched(shared, fetched.complete()), this::track);
        window.ids().forEach(this::track);
        fallback = overtaken ? null : window.result();
        loadedAt = System.nanoTime();
    }

    void clear() {
        if (window != null) {
            window.ids().forEach(id -> holders.set(id, this, false));
        }
        synthetic.keySet().forEach(id -> holders.set(id, this, false));
        synthetic.clear();
        window = null;
    }

    /** Takes in stored documents, empty where deleted, and says whether that made a difference. */
    boolean apply(Map<ValueKey, Optional<Version>> documents) {
        Window rows = Objects.requireNonNull(window);
        Map<ValueKey, Row> matching =
                plan.match(documents.values().stream().flatMap(Optional::stream).toList());
        boolean different = false;
        for (ValueKey id : documents.keySet()) {
            boolean held = synthetic.remove(id) != null || rows.get(id) != null;
            different |= rows.put(id, matching.get(id));
            if (held != (rows.get(id) != null)) {
                track(id);
            }
        }
        return different;
    }

    /** Not if a change might have it run again, which a hint is not worth. */
    boolean takesHints() {
        return window != null && window.isSortable() && plan.sortsInMemory();
    }

    boolean hasSynthetic(ValueKey id) {
        return synthetic.containsKey(id);
    }

    /** The document as synthetic changes left it for this query, or else as given. */
    Optional<Version> syntheticOr(ValueKey id, Optional<Version> otherwise) {
        return synthetic.getOrDefault(id, otherwise);
    }

    void applySynthetic(ValueKey id, Optional<Version> document) {
        Row row = document.isEmpty() ? null : plan.matchSynthetic(document.get());
        Objects.requireNonNull(window).putSynthetic(id, row);
        synthetic.put(id, document);
        track(id);
    }

    private void track(ValueKey id) {
        holders.set(id, this, row(id) != null || synthetic.containsKey(id));
    }

    /** Shows observers the present rows, or leaves them the last right ones while a fetch is due. */
    void publish() {
        if (window == null) {
            return;
        }
        List<Row> rows = window.isSound() ? window.result() : fallback;
        fallback = null;
        if (rows != null || (ready.isDone() && stale != state.stale())) {
            state = new State(rows == null ? state.rows() : rows, stale);
            ready.complete(null);
            watchers.forEach(Watcher::wake);
        }
    }
}
