package dev.pubsub.live;

import com.mongodb.MongoException;
import com.mongodb.client.model.Collation;
import dev.pubsub.PubSubException;
import dev.pubsub.live.bson.ValueKey;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.bson.BsonDocument;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/** Sets up a live query. Like the driver's {@code FindIterable}, each method changes this object and returns it. */
public final class LiveFind {
    private final Source source;
    private final Queries queries;
    private final BsonDocument filter;
    private Hooks hooks;
    private BsonDocument sort = new BsonDocument();
    private BsonDocument projection = new BsonDocument();
    private int skip;
    private int limit;
    private @Nullable Collation collation;

    LiveFind(Hooks hooks, Queries queries, BsonDocument filter) {
        this.source = hooks.source();
        this.hooks = hooks;
        this.queries = queries;
        this.filter = filter;
    }

    /** Sets the order. Ties, and a query with no sort, go by ascending {@code _id}. */
    public LiveFind sort(Bson sort) {
        this.sort = source.store.encode(sort);
        return this;
    }

    /** Leaves out the first documents. */
    public LiveFind skip(int skip) {
        this.skip = notNegative("skip", skip);
        return this;
    }

    /** Keeps at most this many documents. Zero, the default, means all. */
    public LiveFind limit(int limit) {
        this.limit = notNegative("limit", limit);
        return this;
    }

    /** Sets the fields to show. Changes to the others cause no callback. */
    public LiveFind projection(Bson projection) {
        this.projection = source.store.encode(projection);
        return this;
    }

    /** Sets how strings compare, in place of the collection's default. */
    public LiveFind collation(Collation collation) {
        this.collation = collation;
        return this;
    }

    /** Runs the query again this long after each run, instead of listening to the bus. */
    public LiveFind poll(Duration interval) {
        hooks = new Hooks(source, hooks.view().copy().poll(interval));
        return this;
    }

    /** Starts the query, for reading with {@link LiveQuery#documents()} alone. */
    public LiveQuery observe() {
        return observe(new Observer() {});
    }

    /**
     * Starts the query. The first result is delivered on this thread before it returns, and changes on others.
     *
     * @throws PubSubException with the server's reason if the query fails, or if the bus is not listening in time
     */
    public LiveQuery observe(Observer observer) {
        LiveOptions options = hooks.find(filter);
        Duration poll = options.poll().orElse(null);
        Optional<Set<String>> direct = poll == null ? directTopics() : Optional.empty();
        Set<String> topics = poll == null ? direct.orElseGet(() -> Set.copyOf(source.topics.of(options))) : Set.of();
        return queries.observe(
                new Query(filter, sort, projection, skip, limit, collation, topics, direct.isPresent(), poll),
                observer);
    }

    private Optional<Set<String>> directTopics() {
        Optional<Set<ValueKey>> ids;
        try {
            ids = Targets.named(source.store, filter, collation);
        } catch (MongoException e) {
            throw new PubSubException("Cannot observe " + source + ": " + e.getMessage(), e);
        }
        return ids.map(named -> named.stream().map(source.topics::direct).collect(Collectors.toSet()));
    }

    private static int notNegative(String setting, int value) {
        if (value < 0) {
            throw new PubSubException("The " + setting + " is " + value + ", and must not be negative");
        }
        return value;
    }
}
