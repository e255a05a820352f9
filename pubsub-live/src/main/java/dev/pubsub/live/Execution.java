package dev.pubsub.live;

import static dev.pubsub.live.Documents.ID;

import com.mongodb.MongoQueryException;
import com.mongodb.client.ClientSession;
import com.mongodb.client.FindIterable;
import com.mongodb.client.MongoCursor;
import com.mongodb.client.model.Collation;
import dev.pubsub.live.Event.Op;
import dev.pubsub.live.Statement.Outcome;
import dev.pubsub.live.bson.ValueKey;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * Runs one statement so that the documents it changes are known.
 *
 * <p>The server's answer has counts and no ids. So unless the filter names the id, matches are looked up first, and the
 * write takes the filter <em>and</em> those ids: it is as atomic as ever, and touches nothing that goes unannounced.
 */
final class Execution {
    /** How often a write insists that its document is still as read. On a hot one it then settles for the id. */
    private static final int EXACT_ATTEMPTS = 8;

    private static final int MAX_ATTEMPTS = 64;
    private static final int MAX_CHOICES = 32;
    private static final int MAX_LOOKUP_BYTES = 4 << 20;

    private final Source source;
    private final @Nullable ClientSession session;
    private final Statement statement;
    private final Announcement announcement;
    private final Runnable flush;
    private final BsonDocument filter;
    private final Optional<ValueKey> namedId;
    private final boolean needsBefore;
    private boolean written;

    /** The flush announces what has been gathered, where that need not wait for a commit. */
    Execution(
            Source source,
            @Nullable ClientSession session,
            Statement statement,
            Announcement announcement,
            Runnable flush) {
        this.source = source;
        this.session = session;
        this.statement = statement;
        this.announcement = announcement;
        this.flush = flush;
        filter = statement.selection().filter();
        namedId = Targets.single(source.store, statement.selection());
        needsBefore = source.config.needsBefore()
                || (source.context.meteor()
                        && statement.op() == Op.UPDATE
                        && statement.fields().isEmpty());
    }

    Outcome run() {
        if (!needsBefore && namedId.isPresent()) {
            return attempt(filter, statement.upsert(), Map.of(namedId.get(), new BsonDocument()), true);
        } else if (!needsBefore && statement.tellsId()) {
            return unconfined();
        }
        try {
            return statement.many() ? many() : one();
        } catch (MongoQueryException e) {
            if (written || (session != null && session.hasActiveTransaction())) {
                throw e;
            }
            // The look-up was refused. If the write is too, the caller gets the driver's usual error.
            return unconfined();
        }
    }

    private Outcome one() {
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            // Workers that claim from one queue would all go for its head again, so the losers spread out.
            int choices = statement.selection().sort() == null ? Math.min(1 + 4 * attempt, MAX_CHOICES) : 1;
            List<RawBsonDocument> found = matches().limit(choices).into(new ArrayList<>());
            if (found.isEmpty()) {
                return noMatch();
            }
            RawBsonDocument target = found.get(ThreadLocalRandom.current().nextInt(found.size()));
            ValueKey id = Documents.id(target);
            boolean unchanged = needsBefore
                    && attempt < EXACT_ATTEMPTS
                    && Documents.bytes(target).remaining() < MAX_LOOKUP_BYTES;
            BsonDocument byId = Documents.byIds(List.of(id));
            BsonDocument narrowed =
                    unchanged ? Documents.and(filter, byId, equalTo(target)) : Documents.and(filter, byId);
            Outcome outcome = attempt(narrowed, false, Map.of(id, target), unchanged || !needsBefore);
            if (outcome.matched() > 0) {
                return outcome;
            }
        }
        return unconfined();
    }

    private static BsonDocument equalTo(BsonDocument document) {
        BsonArray sides = new BsonArray(List.of(new BsonString("$$ROOT"), new BsonDocument("$literal", document)));
        return new BsonDocument("$expr", new BsonDocument("$eq", sides));
    }

    private Outcome many() {
        // Meteor must be told each id, so there the write goes in parts. In the order of _id none comes twice.
        boolean inParts = source.context.meteor();
        FindIterable<RawBsonDocument> matches = inParts
                ? matches().sort(new BsonDocument(ID, new BsonInt32(1)))
                : matches().limit(Announcement.MAX_IDS + 1);
        long matched = 0;
        long modified = 0;
        BsonDocument rest = filter;
        try (MongoCursor<RawBsonDocument> cursor =
                matches.batchSize(Announcement.MAX_IDS + 1).cursor()) {
            if (!cursor.hasNext()) {
                return noMatch();
            }
            while (cursor.hasNext()) {
                Map<ValueKey, BsonDocument> part = nextPart(cursor);
                if (!inParts && cursor.hasNext()) {
                    return unconfined();
                }
                Outcome outcome = attempt(Documents.and(rest, Documents.byIds(part.keySet())), false, part, false);
                if (outcome.modified() == 0 && modified > 0 && mayTakeOthers(part.keySet())) {
                    gather(Op.UPDATE, part, false); // An earlier part may have taken them.
                }
                matched += outcome.matched();
                modified += outcome.modified();
                flush.run();
                rest = Documents.and(filter, unlikeLastOf(part.keySet()));
            }
        }
        return matched == 0 && statement.upsert() ? unconfined() : Outcome.counts(matched, modified);
    }

    /** A part also takes the ids that its collation finds equal to its last one, and the next may begin with those. */
    private static BsonDocument unlikeLastOf(Set<ValueKey> ids) {
        ValueKey last = List.copyOf(ids).get(ids.size() - 1);
        return new BsonDocument(ID, new BsonDocument("$ne", last.value()));
    }

    private static Map<ValueKey, BsonDocument> nextPart(MongoCursor<RawBsonDocument> cursor) {
        Map<ValueKey, BsonDocument> part = new LinkedHashMap<>();
        long bytes = 0;
        while (part.size() < Announcement.MAX_IDS && bytes < MAX_LOOKUP_BYTES && cursor.hasNext()) {
            RawBsonDocument document = cursor.next();
            bytes += Documents.bytes(document).remaining();
            part.put(Documents.id(document), document);
        }
        return part;
    }

    private FindIterable<RawBsonDocument> matches() {
        return Targets.find(source.store, session, statement.selection(), needsBefore);
    }

    /** Even a write that takes nothing goes to the server, which checks it and applies the write concern. */
    private Outcome noMatch() {
        return statement.upsert()
                ? unconfined()
                : statement.call().run(Documents.and(filter, Documents.byIds(List.of())), false);
    }

    private Outcome unconfined() {
        return attempt(filter, statement.upsert(), Map.of(), false);
    }

    /** The targets are all that the filter can take, as they were; none if that is unknown. */
    private Outcome attempt(BsonDocument narrowed, boolean upsert, Map<ValueKey, BsonDocument> targets, boolean exact) {
        if (targets.size() == 1) {
            announcement.expect(targets.keySet().iterator().next(), statement.options());
        }
        Outcome outcome;
        try {
            outcome = statement.call().run(narrowed, upsert);
        } catch (RuntimeException e) {
            if (!Failures.isFinal(e)) {
                announcement.addDoubtful(changes(Op.UPDATE, targets, false), statement.options());
            } else if (statement.many()) {
                gather(Op.UPDATE, targets, false);
            }
            throw e;
        }
        written |= outcome.matched() > 0;
        Op op = outcome.inserted() ? Op.INSERT : statement.op();
        ValueKey id = outcome.id() != null ? ValueKey.of(outcome.id()) : namedId.orElse(null);
        if (id != null && (outcome.inserted() || (targets.isEmpty() && outcome.modified() > 0))) {
            Change change = new Change(op, id, statement.fields(), null, outcome.inserted(), null, statement.options());
            announcement.add(session, List.of(change));
        } else if (outcome.inserted() || outcome.modified() > 0) {
            // Of a deletion that took fewer than it selected, only a read can tell which are gone.
            gather(op == Op.REMOVE && outcome.modified() < targets.size() ? Op.UPDATE : op, targets, exact);
        }
        return outcome;
    }

    private void gather(Op op, Map<ValueKey, BsonDocument> targets, boolean exact) {
        boolean unknown = targets.isEmpty() || mayTakeOthers(targets.keySet());
        if (unknown) {
            announcement.addEverything(statement.options());
        }
        // Meteor hears no re-query, so it is told of the likely ones.
        if (!unknown || source.context.meteor()) {
            announcement.add(session, changes(op, targets, exact && !unknown));
        }
    }

    /** Under a write's own collation the id "ADA" may take "ada". Under the collection's, the two cannot both exist. */
    private boolean mayTakeOthers(Set<ValueKey> ids) {
        Collation own = statement.selection().collation();
        return own != null && source.store.collates(own) && ids.stream().anyMatch(id -> Documents.hasText(id.value()));
    }

    private List<Change> changes(Op op, Map<ValueKey, BsonDocument> targets, boolean exact) {
        List<Change> changes = new ArrayList<>(targets.size());
        targets.forEach((id, before) -> changes.add(
                new Change(op, id, statement.fields(), needsBefore ? before : null, exact, null, statement.options())));
        return changes;
    }
}
