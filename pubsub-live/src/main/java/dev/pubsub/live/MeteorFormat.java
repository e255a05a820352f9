package dev.pubsub.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pubsub.Message;
import dev.pubsub.live.Event.Op;
import dev.pubsub.live.bson.MeteorEjson;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonString;

/**
 * The events of Meteor's redis-oplog. Its one field {@code d} holds the id, the new document or the previous one, and
 * only the collection's settings tell which.
 */
record MeteorFormat(boolean carriesDocuments) implements EventFormat {

    @Override
    public byte[] encode(Event event) {
        BsonDocument document = event.document();
        if (document == null && (!carriesDocuments || event.op() == Op.REMOVE)) {
            document = event.previous();
        }
        if (document == null) {
            document = new BsonDocument(Documents.ID, event.requireId().value());
        }
        String letter = event.op() == Op.INSERT ? "i" : event.op() == Op.UPDATE ? "u" : "r";
        BsonDocument out = new BsonDocument("e", new BsonString(letter)).append("d", document);
        if (event.op() == Op.UPDATE) {
            out.put("f", EventFormat.array(event.fields()));
        }
        out.put("u", new BsonString(event.origin()));
        if (event.synthetic()) {
            out.put("s", BsonBoolean.TRUE);
        }
        if (event.update() != null) {
            out.put("m", event.update());
            out.put(
                    "mt",
                    EventFormat.array(event.fields().stream()
                            .map(Documents::topLevel)
                            .distinct()
                            .toList()));
        }
        if (!event.topics().isEmpty()) {
            out.put("topics", EventFormat.array(event.topics()));
        }
        return MeteorEjson.write(out).getBytes(UTF_8);
    }

    @Override
    public Event decode(Message message) {
        BsonDocument in = MeteorEjson.read(message.text());
        Op op = switch (in.getString("e").getValue()) {
            case "i" -> Op.INSERT;
            case "u" -> Op.UPDATE;
            case "r" -> Op.REMOVE;
            default -> throw new IllegalArgumentException("its e is not i, u or r");
        };
        BsonDocument document = in.getDocument("d");
        boolean synthetic = BsonBoolean.TRUE.equals(in.get("s"));
        boolean whole = document.size() > 1 || (synthetic && op == Op.INSERT);
        boolean current = op == Op.INSERT || (op == Op.UPDATE && carriesDocuments);
        return new Event(
                op,
                in.isString("u") ? in.getString("u").getValue() : "",
                Documents.id(document),
                EventFormat.strings(in, in.isArray("f") ? "f" : "mt"),
                whole && current ? document : null,
                whole && !current ? document : null,
                synthetic,
                synthetic ? EventFormat.document(in, "m") : null,
                EventFormat.strings(in, "topics"));
    }
}
