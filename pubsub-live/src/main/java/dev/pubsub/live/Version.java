package dev.pubsub.live;

import dev.pubsub.live.bson.ValueKey;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** One state of a whole document, parsed at most once however many queries look at it. For one thread. */
final class Version {
    private final ValueKey id;
    private final RawBsonDocument raw;
    private @Nullable BsonDocument parsed;

    Version(BsonDocument document) {
        raw = Documents.raw(document);
        id = Documents.id(document);
    }

    ValueKey id() {
        return id;
    }

    RawBsonDocument raw() {
        return raw;
    }

    BsonDocument parsed() {
        if (parsed == null) {
            parsed = Documents.parse(raw);
        }
        return parsed;
    }
}
