package dev.pubsub.live;

import dev.pubsub.live.bson.ValueKey;
import java.util.List;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * What a write did to one document.
 *
 * @param before the document as it was, where the collection's settings need it
 * @param exact false if another write may have come between reading {@code before} and this one
 * @param after the document now, where that is known without a read
 */
record Change(
        Event.Op op,
        ValueKey id,
        List<String> fields,
        @Nullable BsonDocument before,
        boolean exact,
        @Nullable BsonDocument after,
        LiveOptions options) {}
