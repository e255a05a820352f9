package dev.pubsub.live;

import dev.pubsub.Message;
import dev.pubsub.live.Event.Op;
import dev.pubsub.live.bson.ValueKey;
import java.util.List;
import java.util.Locale;
import org.bson.BsonBinaryWriter;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.bson.BsonWriter;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonValueCodec;
import org.bson.codecs.EncoderContext;
import org.bson.io.BasicOutputBuffer;
import org.jspecify.annotations.Nullable;

/**
 * This library's own events: one BSON document each, so that every id and value keeps its type.
 *
 * <p>A hint leaves {@code collection} empty and names it in {@code hint}. A reader that knows no hints then takes it for
 * another collection's event, and ignores it.
 */
record BsonFormat(String database, String collection) implements EventFormat {
    private static final int VERSION = 1;
    private static final int USUAL_BYTES = 256;
    private static final BsonValueCodec VALUES = new BsonValueCodec();
    private static final EncoderContext PLAIN = EncoderContext.builder().build();

    @Override
    public byte[] encode(Event event) {
        boolean hint = event.isHint();
        BasicOutputBuffer buffer = new BasicOutputBuffer(USUAL_BYTES);
        try (BsonBinaryWriter out = new BsonBinaryWriter(buffer)) {
            out.writeStartDocument();
            out.writeInt32("v", VERSION);
            out.writeString("db", database);
            out.writeString("collection", hint ? "" : collection);
            out.writeString("origin", event.origin());
            out.writeString("op", event.op().name().toLowerCase(Locale.ROOT));
            if (hint) {
                out.writeString("hint", collection);
            }
            put(out, "id", event.id() == null ? null : event.id().value());
            put(out, "fields", event.fields());
            put(out, "document", event.document());
            put(out, "previous", event.previous());
            put(out, "synthetic", event.synthetic() ? BsonBoolean.TRUE : null);
            put(out, "update", event.update());
            put(out, "topics", event.topics());
            out.writeEndDocument();
        }
        return buffer.toByteArray();
    }

    private static void put(BsonWriter out, String field, @Nullable BsonValue value) {
        if (value != null) {
            out.writeName(field);
            VALUES.encode(out, value, PLAIN);
        }
    }

    private static void put(BsonWriter out, String field, List<String> strings) {
        if (!strings.isEmpty()) {
            out.writeStartArray(field);
            strings.forEach(out::writeString);
            out.writeEndArray();
        }
    }

    @Override
    public @Nullable Event decode(Message message) {
        BsonDocument in = Documents.parse(new RawBsonDocument(message.bytes()));
        int version = in.getNumber("v").intValue();
        if (version != VERSION) {
            throw new IllegalArgumentException("its version is " + version + ", and this release reads " + VERSION);
        }
        String about = in.isString("hint") ? "hint" : "collection";
        if (!in.getString("db").getValue().equals(database)
                || !in.getString(about).getValue().equals(collection)) {
            return null;
        }
        BsonValue id = in.get("id");
        return new Event(
                Op.valueOf(in.getString("op").getValue().toUpperCase(Locale.ROOT)),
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
