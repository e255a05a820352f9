package dev.pubsub.live;

import dev.pubsub.live.bson.Sorter;
import dev.pubsub.live.bson.ValueKey;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * A document as one query holds it.
 *
 * @param key its place in the order, or null where only the server can tell
 * @param shown what the projection leaves of it
 */
record Row(ValueKey id, Sorter.@Nullable Key key, RawBsonDocument shown) {

    @SuppressWarnings("ReferenceEquality") // A short cut: most rows outlive most rounds.
    boolean looksLike(Row other) {
        return this == other || (id.equals(other.id) && Documents.bytes(shown).equals(Documents.bytes(other.shown)));
    }
}
