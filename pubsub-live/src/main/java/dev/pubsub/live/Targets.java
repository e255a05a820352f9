package dev.pubsub.live;

import static dev.pubsub.live.Documents.ID;

import com.mongodb.client.ClientSession;
import com.mongodb.client.FindIterable;
import com.mongodb.client.model.Collation;
import dev.pubsub.live.Statement.Selection;
import dev.pubsub.live.bson.Equality;
import dev.pubsub.live.bson.ValueKey;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** Finds out which documents a filter can take. */
final class Targets {
    private Targets() {}

    /** The ids that the filter confines itself to, if it does. */
    static Optional<Set<ValueKey>> named(Store store, BsonDocument filter, @Nullable Collation collation) {
        BsonValue plain = filter.get(ID);
        if (plain != null && filter.size() == 1 && (plain.isObjectId() || plain.isInt32() || plain.isInt64())) {
            return Optional.of(Set.of(ValueKey.of(plain))); // Most writes, and every model of most bulks.
        }
        return Equality.of(filter).stream()
                .filter(equality -> equality.path().equals(ID))
                .map(Equality::values)
                .min(Comparator.comparingInt(Set::size))
                // Under a collation "ADA" may find the document "ada".
                .filter(ids ->
                        ids.stream().noneMatch(id -> Documents.hasText(id.value())) || !store.collates(collation));
    }

    /** The one id that the filter confines itself to, if it does. */
    static Optional<ValueKey> single(Store store, Selection selection) {
        return named(store, selection.filter(), selection.collation())
                .filter(ids -> ids.size() == 1)
                .map(ids -> ids.iterator().next());
    }

    /** The documents that match now, whole or as their ids alone. */
    static FindIterable<RawBsonDocument> find(
            Store store, @Nullable ClientSession session, Selection selection, boolean whole) {
        return store.find(session, selection.filter())
                .collation(selection.collation())
                .hint(selection.hint())
                .hintString(selection.hintString())
                .let(selection.let())
                .sort(selection.sort())
                .projection(whole ? null : new BsonDocument(ID, new BsonInt32(1)));
    }
}
