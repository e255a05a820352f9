package dev.pubsub.live;

import static dev.pubsub.live.Documents.ID;

import com.mongodb.MongoCommandException;
import com.mongodb.client.FindIterable;
import dev.pubsub.live.Documents.IdProjection;
import dev.pubsub.live.bson.Matcher;
import dev.pubsub.live.bson.Matcher.Verdict;
import dev.pubsub.live.bson.Projector;
import dev.pubsub.live.bson.Sorter;
import dev.pubsub.live.bson.ValueKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** Turns documents into one query's rows: in memory where that gives the server's answer, and else by asking it. */
final class Plan {
    /** Up to here the skipped rows are held too, so that the window can shift without a query. */
    private static final int MAX_HELD_SKIP = 1000;

    private static final int MIN_SPARE_ROWS = 16;
    private static final int MAX_SPARE_ROWS = 1000;

    private static final BsonDocument BY_ID = new BsonDocument(ID, new BsonInt32(1));

    /** One for all the queries that name no order, so that it stays in the processor's cache. */
    private static final Optional<Sorter> ID_SORTER = Sorter.compile(BY_ID);

    /** The rows of a whole query, in order, and whether no more follow them. */
    record Fetched(List<Row> rows, boolean complete) {}

    private final Store store;
    private final Query query;
    private final BsonDocument sort;
    private final Optional<Matcher> matcher;
    private final Optional<Sorter> sorter;
    private final Optional<Projector> projector;
    private final boolean filters;
    private final boolean projects;

    Plan(Store store, Query query) {
        this.store = store;
        this.query = query;
        sort = totalOrder(query);
        matcher = Matcher.compile(query.filter());
        if (sort.isEmpty() || skipsOnServer()) {
            sorter = Optional.empty();
        } else {
            sorter = sort.equals(BY_ID) ? ID_SORTER : Sorter.compile(sort);
        }
        projector = Projector.compile(query.projection());
        filters = !query.filter().isEmpty();
        projects = !query.projection().isEmpty();
    }

    /** Breaks ties by {@code _id}, except in the two orders that a sort would replace or the server would refuse. */
    private static BsonDocument totalOrder(Query query) {
        BsonDocument sort = query.sort().clone();
        boolean byDistance = sort.isEmpty()
                && (Documents.mentions(query.filter(), "$near") || Documents.mentions(query.filter(), "$nearSphere"));
        if (!byDistance && !sort.containsKey("$natural")) {
            sort.putIfAbsent(ID, new BsonInt32(1));
        }
        return sort;
    }

    boolean skipsOnServer() {
        return query.skip() > MAX_HELD_SKIP;
    }

    /** Whether rows that it has yet to see can be placed without the server. */
    boolean sortsInMemory() {
        return sorter.isPresent() && !collates();
    }

    /** Where the result starts among the rows held. */
    int start() {
        return skipsOnServer() ? 0 : query.skip();
    }

    /** Where the result ends among the rows held. */
    int end() {
        return query.limit() == 0 ? Integer.MAX_VALUE : add(start(), query.limit());
    }

    /** How many rows to hold. */
    int capacity() {
        boolean spares = query.poll() == null && !skipsOnServer();
        return spares ? add(end(), Math.min(Math.max(query.limit(), MIN_SPARE_ROWS), MAX_SPARE_ROWS)) : end();
    }

    private static int add(int a, int b) {
        return (int) Math.min((long) a + b, Integer.MAX_VALUE);
    }

    /** Runs the whole query. */
    Fetched fetch() {
        int capacity = capacity();
        store.collates(null); // Looked up here, where it delays no other query.
        FindIterable<RawBsonDocument> find = find(query.filter())
                .sort(sort)
                .skip(query.skip() - start())
                .limit(capacity == Integer.MAX_VALUE ? 0 : capacity)
                .batchSize(capacity);
        AtomicInteger found = new AtomicInteger();
        Map<ValueKey, Row> rows = rows(each -> find.forEach(document -> {
            found.incrementAndGet();
            each.accept(new Version(document));
        }));
        if (rows.isEmpty() && projector.isEmpty()) {
            among(List.of()).projection(query.projection()).first(); // An invalid projection must fail even so.
        }
        return new Fetched(List.copyOf(rows.values()), found.get() < capacity);
    }

    /** The rows for those of the stored documents that match. */
    Map<ValueKey, Row> match(Collection<Version> documents) {
        List<Version> matching = new ArrayList<>();
        List<ValueKey> undecided = new ArrayList<>();
        for (Version document : documents) {
            Verdict verdict = verdict(document);
            if (verdict == Verdict.YES) {
                matching.add(document);
            } else if (verdict == Verdict.UNKNOWN) {
                undecided.add(document.id());
            }
        }
        if (!undecided.isEmpty()) {
            among(undecided).forEach(document -> matching.add(new Version(document)));
        }
        return rows(matching::forEach);
    }

    /** The row for a document that is not stored like this, or null if it does not match. */
    @Nullable
    Row matchSynthetic(Version document) {
        Verdict verdict = verdict(document);
        if (verdict == Verdict.NO || (verdict == Verdict.UNKNOWN && !serverMatchesSynthetic(document))) {
            return null;
        }
        BsonDocument shown = project(document);
        if (shown == null) {
            shown = store.evaluate(document.raw(), "$project", query.projection(), query.collation());
        }
        return shown == null ? null : new Row(document.id(), key(document), Documents.raw(shown));
    }

    private boolean serverMatchesSynthetic(Version document) {
        try {
            return store.evaluate(document.raw(), "$match", query.filter(), query.collation()) != null;
        } catch (MongoCommandException e) {
            // $text, $near and $where work on a collection only, so the stored document decides.
            return among(List.of(document.id())).first() != null;
        }
    }

    private Verdict verdict(Version document) {
        if (!filters) {
            return Verdict.YES;
        }
        return matcher.isEmpty() || collates() ? Verdict.UNKNOWN : matcher.get().test(document.parsed());
    }

    /** Takes documents one by one, as only their rows are kept. Of one that a query gives twice, the later counts. */
    private Map<ValueKey, Row> rows(Consumer<Consumer<Version>> documents) {
        Map<ValueKey, Row> rows = new LinkedHashMap<>();
        List<ValueKey> unprojected = new ArrayList<>();
        documents.accept(document -> {
            RawBsonDocument shown = project(document);
            if (shown == null) {
                unprojected.add(document.id());
            }
            rows.remove(document.id());
            rows.put(document.id(), new Row(document.id(), key(document), shown == null ? document.raw() : shown));
        });
        if (!unprojected.isEmpty()) {
            Map<ValueKey, RawBsonDocument> projected = projectOnServer(unprojected);
            for (ValueKey id : unprojected) {
                // One that has just stopped matching is dropped, and its event is on the way.
                RawBsonDocument shown = projected.get(id);
                rows.computeIfPresent(id, (same, row) -> shown == null ? null : new Row(id, row.key(), shown));
            }
        }
        return rows;
    }

    private Sorter.@Nullable Key key(Version document) {
        if (sorter.isEmpty() || (collates() && sortsByText(document.parsed()))) {
            return null;
        }
        return sorter.get().key(document.parsed()).orElse(null);
    }

    private boolean sortsByText(BsonDocument document) {
        return sort.keySet().stream()
                .map(path -> document.get(Documents.topLevel(path)))
                .anyMatch(value -> value != null && Documents.hasText(value));
    }

    private @Nullable RawBsonDocument project(Version document) {
        if (!projects) {
            return document.raw();
        }
        if (projector.isEmpty() || (Documents.mentions(query.projection(), "$elemMatch") && collates())) {
            return null;
        }
        return projector.get().apply(document.parsed()).map(Documents::raw).orElse(null);
    }

    private Map<ValueKey, RawBsonDocument> projectOnServer(List<ValueKey> ids) {
        IdProjection idProjection = IdProjection.of(query.projection());
        BsonDocument projection = query.projection().clone();
        if (idProjection == IdProjection.HIDDEN) {
            projection.remove(ID);
        }
        // With its _id reshaped a document cannot be told from the others, so each is asked for alone.
        int step = idProjection == IdProjection.RESHAPED ? 1 : Store.IDS_PER_READ;
        Map<ValueKey, RawBsonDocument> projected = new HashMap<>();
        for (List<ValueKey> some : Store.parts(ids, step)) {
            among(some).projection(projection).forEach(document -> {
                BsonDocument shown = Documents.parse(document);
                ValueKey id = idProjection == IdProjection.RESHAPED ? some.get(0) : Documents.id(shown);
                if (idProjection == IdProjection.HIDDEN) {
                    shown.remove(ID);
                }
                projected.put(id, Documents.raw(shown));
            });
        }
        return projected;
    }

    private boolean collates() {
        return store.collates(query.collation());
    }

    private FindIterable<RawBsonDocument> among(List<ValueKey> ids) {
        return find(Documents.and(query.filter(), Documents.byIds(ids)));
    }

    private FindIterable<RawBsonDocument> find(BsonDocument filter) {
        return store.find(null, filter).collation(query.collation());
    }
}
