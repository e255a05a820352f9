package dev.pubsub.live;

import dev.pubsub.PubSubException;
import dev.pubsub.live.Result.State;
import java.time.Duration;
import java.util.AbstractList;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.bson.Document;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One observer of a result.
 *
 * <p>It has no queue. It remembers the state that its observer last saw, and tells it the difference from the latest,
 * so a slow observer costs one snapshot. This object's lock guards the flags; {@code delivering} lets one thread at a
 * time deliver, and starts true for the thread that observes.
 */
final class Watcher implements LiveQuery, Diff.Edits {
    private static final Logger LOG = LoggerFactory.getLogger(Watcher.class);
    private static final ThreadLocal<Boolean> IN_CALLBACK = ThreadLocal.withInitial(() -> false);

    private final Source source;
    private final Reader reader;
    private final Result result;
    private final Observer observer;
    private final Runnable release;
    /** Completes once it is closed and no callback is running. */
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    private @Nullable State seen;
    private boolean delivering = true;
    private boolean calling;
    private boolean closed;

    Watcher(Source source, Reader reader, Result result, Observer observer, Runnable release) {
        this.source = source;
        this.reader = reader;
        this.result = result;
        this.observer = observer;
        this.release = release;
    }

    /** The result has a new state. The caller then finds a thread for the queued callbacks. */
    void wake() {
        synchronized (this) {
            if (delivering || closed) {
                return;
            }
            delivering = true;
        }
        source.context.workers().queueCallback(this::deliver);
    }

    /** Brings the observer to the present state. A later one gets a new turn, on the pool. */
    @SuppressWarnings("ReferenceEquality") // Each publication makes a new state.
    void deliver() {
        State now = result.state();
        boolean wasStale = seen != null && seen.stale();
        boolean nested = IN_CALLBACK.get();
        IN_CALLBACK.set(true);
        try {
            if (now.stale() && !wasStale) {
                call(() -> observer.stale(true));
            }
            if (Diff.between(seen == null ? List.of() : seen.rows(), now.rows(), this) || seen == null) {
                call(() -> observer.settled(new Decoded(now.rows())));
            }
            if (wasStale && !now.stale()) {
                call(() -> observer.stale(false));
            }
        } finally {
            IN_CALLBACK.set(nested);
        }
        synchronized (this) {
            seen = now;
            delivering = false;
        }
        if (result.state() != now) {
            wake();
            source.context.workers().recruit();
        }
    }

    @Override
    public void added(Row row, int index) {
        call(() -> observer.added(decode(row), index));
    }

    @Override
    public void changed(Row before, Row after) {
        call(() -> observer.changed(decode(before), decode(after)));
    }

    @Override
    public void moved(Row row, int from, int to) {
        call(() -> observer.moved(decode(row), from, to));
    }

    @Override
    public void removed(Row row) {
        call(() -> observer.removed(decode(row)));
    }

    private void call(Runnable callback) {
        synchronized (this) {
            if (closed) {
                return;
            }
            calling = true;
        }
        try {
            callback.run();
        } catch (Throwable e) {
            LOG.error("An observer of {} threw", source, e);
        }
        synchronized (this) {
            calling = false;
            if (closed) {
                ended.complete(null);
            }
        }
    }

    private Document decode(Row row) {
        return source.store.decode(row.shown());
    }

    @Override
    public List<Document> documents() {
        return new Decoded(result.state().rows());
    }

    @Override
    public void refresh() {
        synchronized (this) {
            if (closed) {
                throw new PubSubException("Cannot refresh a closed query of " + source);
            }
        }
        source.store.forgetCollation();
        CompletableFuture<?> reloaded = CompletableFuture.anyOf(reader.reload(List.of(result)), ended);
        Waiting.require(reloaded, Waiting.FOREVER, "refresh a query of " + source);
    }

    @Override
    public void close() {
        stop();
        awaitEnd(source.context.timeout());
    }

    /** Lets no further callback start. */
    void stop() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            if (!calling) {
                ended.complete(null);
            }
        }
        result.watchers.remove(this);
        release.run();
    }

    /** Two callbacks that closed each other's queries would otherwise both wait. */
    void awaitEnd(Duration limit) {
        if (!IN_CALLBACK.get()) {
            Waiting.succeeds(ended, limit);
        }
    }

    /** Decodes a document when it is first asked for, so a large result costs nothing to those who ignore it. */
    private final class Decoded extends AbstractList<Document> implements RandomAccess {
        private final List<Row> rows;
        private final Map<Integer, Document> decoded = new ConcurrentHashMap<>();

        Decoded(List<Row> rows) {
            this.rows = rows;
        }

        @Override
        public Document get(int index) {
            return decoded.computeIfAbsent(index, key -> decode(rows.get(key)));
        }

        @Override
        public int size() {
            return rows.size();
        }
    }
}
