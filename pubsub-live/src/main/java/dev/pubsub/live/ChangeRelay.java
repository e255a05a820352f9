package dev.pubsub.live;

import com.mongodb.MongoException;
import dev.pubsub.PubSubException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Announces the writes of every program, by following a replica set's change stream. It honours each collection's
 * {@link CollectionConfig#namespaceFrom}, so configure those first. Its place is kept in the collection {@code
 * pubsub_relays}; it resumes there after any failure or restart, and where it cannot, every query runs again.
 */
public final class ChangeRelay implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ChangeRelay.class);

    private final LiveDatabase live;
    private final String name;
    private final List<String> collections;
    private final LongAdder relayed = new LongAdder();
    private final CompletableFuture<Void> closing = new CompletableFuture<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    private ChangeRelay(LiveDatabase live, String name, List<String> collections) {
        this.live = live;
        this.name = name;
        this.collections = collections;
    }

    /** Relays all collections of the database, as {@link Builder#start()} does. */
    public static ChangeRelay start(LiveDatabase live) {
        return builder(live).start();
    }

    /** Starts a relay with other settings. */
    public static Builder builder(LiveDatabase live) {
        return new Builder(live);
    }

    /** How many changes it has passed to the bus. */
    public long relayed() {
        return relayed.sum();
    }

    private ChangeStream open() {
        return new ChangeStream(live, name, collections);
    }

    private void run(ChangeStream first) {
        @Nullable ChangeStream opened = first;
        int failures = 0;
        do {
            try (ChangeStream stream = opened != null ? opened : open()) {
                do {
                    relayed.add(stream.relay());
                    failures = 0;
                } while (!closing.isDone() && stream.isValid());
                stream.save();
            } catch (RuntimeException e) {
                if (!closing.isDone()) {
                    LOG.warn("The relay {} will resume from its last saved place: {}", name, e.toString());
                }
                Waiting.succeeds(closing, Workers.backOff(failures++));
            }
            opened = null;
        } while (!closing.isDone() && !Thread.currentThread().isInterrupted());
        ended.complete(null);
    }

    /** Saves its place and stops, within the database's timeout. Repeatable. */
    @Override
    public void close() {
        closing.complete(null);
        Waiting.succeeds(ended, live.context().timeout());
        live.relays().remove(this);
    }

    /** Sets up a relay. */
    public static final class Builder {
        private final LiveDatabase live;
        private String name = "default";
        private List<String> collections = List.of();

        private Builder(LiveDatabase live) {
            this.live = live;
        }

        /** The name under which its place is kept. Relays of different collections need different names. */
        public Builder name(String name) {
            this.name = name;
            return this;
        }

        /** Relays only these. The default is all but the bus's own, whose names start with {@code ns_} or {@code pubsub_}. */
        public Builder collections(String... collections) {
            this.collections = List.of(collections);
            return this;
        }

        /**
         * Starts it. Every write after this returns is announced.
         *
         * @throws PubSubException if the server has no change stream, as when it is not part of a replica set
         */
        public ChangeRelay start() {
            Context context = live.context();
            context.workers().checkOpen();
            ChangeRelay relay = new ChangeRelay(live, name, collections);
            ChangeStream first;
            try {
                first = relay.open();
            } catch (MongoException e) {
                throw new PubSubException(
                        "Cannot follow the changes of " + context.database().getName() + ": " + e.getMessage(), e);
            }
            if (!live.adopt(relay)) {
                first.close();
                throw Workers.closed();
            }
            context.workers().run(() -> relay.run(first));
            return relay;
        }
    }
}
