package dev.pubsub;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts, logs and tells the listeners what happens to a node. */
final class Reporter {
    static final Logger LOG = LoggerFactory.getLogger(PubSub.class);

    final LongAdder messagesIn = new LongAdder();
    final LongAdder bytesIn = new LongAdder();
    final LongAdder subscriptions = new LongAdder();
    final LongAdder gaps = new LongAdder();
    final LongAdder reconnects = new LongAdder();
    final LongAdder dispatcherErrors = new LongAdder();
    final AtomicLong skipped = new AtomicLong();

    private final AtomicLong executorRefusals = new AtomicLong();
    private final List<PubSub.Listener> listeners;
    private final Executor pool;
    private CompletableFuture<Void> lastNotice = CompletableFuture.completedFuture(null);

    Reporter(List<PubSub.Listener> listeners, Executor pool) {
        this.listeners = listeners;
        this.pool = pool;
    }

    void connected(String server) {
        LOG.info("Connected to {}", server);
        tellLater(listener -> listener.onConnected(server));
    }

    void disconnected(String server, PubSubException cause) {
        LOG.warn("{}; trying again", cause.getMessage());
        tellLater(listener -> listener.onDisconnected(server, cause));
    }

    void gap(Gap gap) {
        gaps.increment();
        LOG.debug("{}", gap);
        tell(listener -> listener.onGap(gap));
    }

    void dispatcherError(String topic, Throwable error) {
        dispatcherErrors.increment();
        LOG.error("A dispatcher of {} threw", Text.quote(topic), error);
        tell(listener -> listener.onDispatcherError(topic, error));
    }

    void skipped(String server, String reason) {
        long count = skipped.incrementAndGet();
        if (isWorthLogging(count)) {
            LOG.warn("Skipped data on {} that is not ours ({} so far): {}", server, count, reason);
        }
    }

    void executorRefused(RuntimeException refusal) {
        if (isWorthLogging(executorRefusals.incrementAndGet())) {
            LOG.warn("The executor refused a dispatch, so it runs on the default pool: {}", refusal.toString());
        }
    }

    /** Ever more rarely, so that a flood of one thing does not flood the log. */
    private static boolean isWorthLogging(long count) {
        return Long.bitCount(count) == 1;
    }

    /** In order, and off the calling thread, which may be an I/O thread. */
    private synchronized void tellLater(Consumer<PubSub.Listener> notice) {
        if (!listeners.isEmpty()) {
            lastNotice = lastNotice.thenRunAsync(() -> tell(notice), pool);
        }
    }

    private void tell(Consumer<PubSub.Listener> notice) {
        for (PubSub.Listener listener : listeners) {
            try {
                notice.accept(listener);
            } catch (Throwable e) {
                LOG.error("A listener threw", e);
            }
        }
    }
}
