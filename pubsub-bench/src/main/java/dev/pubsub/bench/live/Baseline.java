package dev.pubsub.bench.live;

import static com.mongodb.client.model.Filters.eq;

import com.mongodb.client.MongoCollection;
import dev.pubsub.live.bson.Matcher;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonValue;
import org.bson.conversions.Bson;

/**
 * The method of redis-oplog, written plainly: one read per event, every observer visited, and a limited query run again
 * on each event that concerns it. It is not Meteor. It has our bus, our events and our compiled matcher.
 */
final class Baseline {
    /** One observer's query and result. */
    static final class Query {
        private final BsonDocument filter;
        private final Matcher matcher;
        private final BsonDocument sort;
        private final int limit;
        private volatile Map<BsonValue, BsonDocument> result = Map.of();

        private Query(BsonDocument filter, BsonDocument sort, int limit) {
            this.filter = filter;
            this.matcher = Matcher.compile(filter).orElseThrow();
            this.sort = sort;
            this.limit = limit;
        }

        List<BsonDocument> documents() {
            return List.copyOf(result.values());
        }
    }

    private final MongoCollection<BsonDocument> collection;
    private final List<Query> queries = new ArrayList<>();
    private final AtomicLong events = new AtomicLong();
    private final AtomicLong changes = new AtomicLong();

    Baseline(Node node, String name) {
        collection = node.driver(name).withDocumentClass(BsonDocument.class);
        node.live(name).events(event -> handle(new BsonInt32((Integer) Objects.requireNonNull(event.id()))));
    }

    /** For any number of threads, before the first write. */
    Query observe(Bson filter, Bson sort, int limit) {
        Query query = new Query(filter.toBsonDocument(), sort.toBsonDocument(), limit);
        run(query);
        synchronized (this) {
            queries.add(query);
        }
        return query;
    }

    private synchronized void handle(BsonValue id) {
        BsonDocument document = collection.find(eq(id)).first();
        for (Query query : queries) {
            boolean matches = document != null && query.matcher.test(document) == Matcher.Verdict.YES;
            if (!matches && !query.result.containsKey(id)) {
                continue;
            }
            if (query.limit > 0) {
                run(query);
            } else if (matches) {
                query.result.put(id, document);
            } else {
                query.result.remove(id);
            }
            changes.incrementAndGet();
        }
        events.incrementAndGet();
    }

    private void run(Query query) {
        Map<BsonValue, BsonDocument> result = new LinkedHashMap<>();
        collection
                .find(query.filter)
                .sort(query.sort)
                .limit(query.limit)
                .forEach(document -> result.put(document.get("_id"), document));
        query.result = result;
    }

    /** The events that it has dealt with. */
    long events() {
        return events.get();
    }

    /** How often an event has concerned a query. */
    long changes() {
        return changes.get();
    }
}
