package dev.pubsub.live;

import dev.pubsub.Message;
import dev.pubsub.live.bson.ValueKey;
import java.nio.ByteBuffer;
import java.util.Locale;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** This library's own events: one BSON document each, so that every id and value keeps its type. */
record BsonFormat(String database, String collection) implements EventFormat {
    private static final int VERSION = 1;

    @Override
    public byte[] encode(Event event) {
        BsonDocument out = new BsonDocument("v", new BsonInt32(VERSION))
                .append("db", new BsonString(database))
                .append("collection", new BsonString(collection))
                .append("origin", new BsonString(event.origin()))
                .append("op", new BsonString(event.op().name().toLowerCase(Locale.ROOT)));
        put(out, "id", event.id() == null ? null : event.id().value());
        put(out, "fields", event.fields().isEmpty() ? null : EventFormat.array(event.fields()));
        put(out, "document", event.document());
        put(out, "previous", event.previous());
        put(out, "synthetic", event.synthetic() ? BsonBoolean.TRUE : null);
        put(out, "update", event.update());
        put(out, "topics", event.topics().isEmpty() ? null : EventFormat.array(event.topics()));
        ByteBuffer bytes = Documents.bytes(out);
        byte[] payload = new byte[bytes.remaining()];
        bytes.get(payload);
        return payload;
    }

    private static void put(BsonDocument out, String field, @Nullable BsonValue value) {
        if (value != null) {
            out.put(field, value);
        }
    }

    @Override
    public @Nullable Event decode(Message message) {
        BsonDocument in = Documents.parse(new RawBsonDocument(message.bytes()));
        int version = in.getNumber("v").intValue();
        if (version != VERSION) {
            throw new IllegalArgumentException("its version is " + version + ", and this release reads " + VERSION);
        }
        if (!in.getString("db").getValue().equals(database)
                || !in.getString("collection").getValue().equals(collection)) {
            return null;
        }
        BsonValue id = in.get("id");
        return new Event(
                Event.Op.valueOf(in.getString("op").getValue().toUpperCase(Locale.ROOT)),
                in.getString("origin").getValue(),
                id == null ? null : ValueKey.of(id),
                EventFormat.strings(in, "fields"),
                EventFormat.document(in, "document"),
                EventFormat.document(in, "previous"),
                in.getBoolean("synthetic", BsonBoolean.FALSE).getValue(),
                EventFormat.document(in, "update"),
                EventFormat.strings(in, "topics"));
    }
}
