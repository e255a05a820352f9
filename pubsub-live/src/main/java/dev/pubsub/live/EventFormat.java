package dev.pubsub.live;

import dev.pubsub.Message;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.jspecify.annotations.Nullable;

/** Turns one collection's events into payloads and back. */
interface EventFormat {

    byte[] encode(Event event);

    /** Gives null for an event about another collection, and throws for a payload that is no event. */
    @Nullable
    Event decode(Message message);

    static BsonArray array(List<String> strings) {
        return new BsonArray(strings.stream().map(BsonString::new).toList());
    }

    static List<String> strings(BsonDocument event, String field) {
        return event.containsKey(field)
                ? event.getArray(field).stream()
                        .map(value -> value.asString().getValue())
                        .toList()
                : List.of();
    }

    static @Nullable BsonDocument document(BsonDocument event, String field) {
        return event.containsKey(field) ? event.getDocument(field) : null;
    }
}
