package dev.pubsub.live;

import com.mongodb.MongoNamespace;
import com.mongodb.TransactionOptions;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.TransactionBody;
import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * A MongoDB database whose queries stay current. Writers announce on the bus which documents changed, and observers
 * read those again. Once writes stop, an observer's result equals a fresh {@code find}.
 *
 * <p>Safe for any number of threads. Close it before the bus and the client, which it never closes.
 */
public final class LiveDatabase implements AutoCloseable {
    private final Context context;
    private final Transactions transactions = new Transactions();
    private final Map<String, LiveCollection> collections = new HashMap<>();
    private final Set<ChangeRelay> relays = ConcurrentHashMap.newKeySet();
    private boolean closed;

    private LiveDatabase(Context context) {
        this.context = context;
    }

    /** A live database with the default settings. It waits for no server. */
    public static LiveDatabase create(PubSub pubsub, MongoDatabase database) {
        return builder(pubsub, database).build();
    }

    /** Starts a live database with other settings. */
    public static Builder builder(PubSub pubsub, MongoDatabase database) {
        return new Builder(pubsub, database);
    }

    /** The collection, with the settings that it was given, or else the defaults. */
    public synchronized LiveCollection collection(String name) {
        checkOpen();
        return collections.computeIfAbsent(name, key -> open(key, new CollectionConfig()));
    }

    /**
     * Sets up a collection.
     *
     * @throws PubSubException if it is already in use, as two sets of rules for one collection would lose events
     */
    public LiveCollection collection(String name, Consumer<CollectionConfig> configure) {
        CollectionConfig config = new CollectionConfig();
        configure.accept(config);
        synchronized (this) {
            checkOpen();
            if (collections.containsKey(name)) {
                throw new PubSubException("The collection " + name + " is in use: configure it once, before that");
            }
            return collections.computeIfAbsent(name, key -> open(key, config));
        }
    }

    private LiveCollection open(String name, CollectionConfig config) {
        try {
            MongoNamespace.checkCollectionNameValidity(name);
        } catch (IllegalArgumentException e) {
            throw new PubSubException("A collection's name must not be empty", e);
        }
        Source source = new Source(context, name, config);
        Queries queries = new Queries(source);
        var parts = new LiveCollection.Parts(
                source, queries, new Announcer(source, queries), transactions, new EventStreams(source));
        return new LiveCollection(parts, new LiveOptions(), null);
    }

    /**
     * Runs the body as {@link ClientSession#withTransaction} does, and announces its writes only after the commit. They
     * must go through {@link LiveCollection#withSession}.
     */
    public <T> T withTransaction(ClientSession session, TransactionBody<T> body) {
        return withTransaction(session, body, TransactionOptions.builder().build());
    }

    /** Runs a transaction with options, and announces its writes only after the commit. */
    public <T> T withTransaction(ClientSession session, TransactionBody<T> body, TransactionOptions options) {
        context.workers().checkOpen();
        return transactions.run(session, options, body);
    }

    synchronized Set<String> openedCollections() {
        return Set.copyOf(collections.keySet());
    }

    Context context() {
        return context;
    }

    /** The running relays, which end with this database. */
    Set<ChangeRelay> relays() {
        return relays;
    }

    /** Returns false if it is too late to end with this database. */
    synchronized boolean adopt(ChangeRelay relay) {
        return !closed && relays.add(relay);
    }

    private void checkOpen() {
        if (closed) {
            throw Workers.closed();
        }
    }

    /** Closes its queries and relays, sends what is unannounced, and stops its threads, within the timeout. Repeatable. */
    @Override
    public void close() {
        List<LiveCollection.Parts> all;
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            all = collections.values().stream().map(LiveCollection::parts).toList();
        }
        long start = System.nanoTime();
        relays.forEach(ChangeRelay::close);
        List<Watcher> watchers = new ArrayList<>();
        all.forEach(parts -> watchers.addAll(parts.queries().shut()));
        watchers.forEach(Watcher::stop);
        watchers.forEach(watcher -> watcher.awaitEnd(left(start)));
        for (LiveCollection.Parts parts : all) {
            parts.streams().close();
            parts.announcer().close(left(start));
        }
        context.workers().close();
    }

    private Duration left(long start) {
        return context.timeout().minusNanos(System.nanoTime() - start);
    }

    /** Sets up a live database. A bad setting fails at once. */
    public static final class Builder {
        private final PubSub pubsub;
        private final MongoDatabase database;
        private String topicPrefix = "";
        private boolean meteor;
        private Duration timeout = Duration.ofSeconds(10);
        private Duration requeryInterval = Duration.ofMinutes(5);

        private Builder(PubSub pubsub, MongoDatabase database) {
            if (!database.getWriteConcern().isAcknowledged()) {
                throw new PubSubException("Live collections need acknowledged writes, and the write concern of "
                        + database.getName() + " is w=0: a write could be announced before it happens");
            }
            this.pubsub = pubsub;
            this.database = database;
        }

        /** Goes before every topic. The default is none. It is redis-oplog's {@code globalRedisPrefix}. */
        public Builder topicPrefix(String prefix) {
            topicPrefix = prefix;
            return this;
        }

        /** Speaks the format of Meteor's redis-oplog, both ways. To reach Meteor, route over plain Redis. */
        public Builder meteorFormat() {
            meteor = true;
            return this;
        }

        /**
         * The longest that a query goes without being run again, which bounds how long a change that nobody announced
         * stays unseen. The default is five minutes.
         */
        public Builder requeryInterval(Duration interval) {
            requeryInterval = Waiting.positive("re-query interval", interval);
            return this;
        }

        /** The limit on waiting for the bus to listen, for an optimistic write, and to close. The default is 10 seconds. */
        public Builder timeout(Duration timeout) {
            this.timeout = Waiting.positive("timeout", timeout);
            return this;
        }

        /** Creates it, without waiting for any server. */
        public LiveDatabase build() {
            String origin = UUID.randomUUID().toString();
            return new LiveDatabase(new Context(
                    pubsub, database, origin, topicPrefix, meteor, timeout, requeryInterval, new Workers()));
        }
    }
}
