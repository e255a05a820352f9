package dev.pubsub.live;

import dev.pubsub.live.bson.ValueKey;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.bson.BsonArray;
import org.bson.BsonBinary;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;

/** Small operations on BSON. */
final class Documents {
    static final String ID = "_id";

    private static final BsonDocumentCodec CODEC = new BsonDocumentCodec();

    private Documents() {}

    static RawBsonDocument raw(BsonDocument document) {
        return document instanceof RawBsonDocument raw ? raw : new RawBsonDocument(document, CODEC);
    }

    static BsonDocument parse(RawBsonDocument document) {
        return document.decode(CODEC);
    }

    /** A copy that later changes to the argument do not reach. Unlike a clone, it can be changed at any depth. */
    static BsonDocument copy(BsonDocument document) {
        BsonDocument copy = new BsonDocument();
        document.forEach((name, value) -> copy.put(name, copyValue(value)));
        return copy;
    }

    private static BsonValue copyValue(BsonValue value) {
        return switch (value.getBsonType()) {
            case DOCUMENT -> copy(value.asDocument());
            case ARRAY ->
                new BsonArray(value.asArray().stream().map(Documents::copyValue).toList());
            case BINARY ->
                new BsonBinary(
                        value.asBinary().getType(), value.asBinary().getData().clone());
            default -> value;
        };
    }

    /** Compares exactly, where {@link BsonDocument#equals} overlooks the order of fields. */
    static ByteBuffer bytes(BsonDocument document) {
        return raw(document).getByteBuffer().asNIO();
    }

    static ValueKey id(BsonDocument document) {
        return ValueKey.of(Objects.requireNonNull(document.get(ID), "a document has no _id"));
    }

    static BsonDocument byIds(Collection<ValueKey> ids) {
        List<BsonValue> values = ids.stream().map(ValueKey::value).toList();
        return new BsonDocument(
                ID,
                values.size() == 1
                        ? new BsonDocument("$eq", values.get(0))
                        : new BsonDocument("$in", new BsonArray(values)));
    }

    static BsonDocument and(BsonDocument... filters) {
        return new BsonDocument("$and", new BsonArray(List.of(filters)));
    }

    /** Whether a collation could affect how the value compares. */
    static boolean hasText(BsonValue value) {
        return switch (value.getBsonType()) {
            case STRING, SYMBOL -> true;
            case ARRAY -> value.asArray().stream().anyMatch(Documents::hasText);
            case DOCUMENT -> value.asDocument().values().stream().anyMatch(Documents::hasText);
            default -> false;
        };
    }

    /** Whether a field of this name occurs at any depth. */
    static boolean mentions(BsonValue value, String name) {
        if (value.isDocument()) {
            return value.asDocument().entrySet().stream()
                    .anyMatch(field -> topLevel(field.getKey()).equals(name) || mentions(field.getValue(), name));
        }
        return value.isArray() && value.asArray().stream().anyMatch(element -> mentions(element, name));
    }

    static String topLevel(String path) {
        int dot = path.indexOf('.');
        return dot < 0 ? path : path.substring(0, dot);
    }

    /** What a projection does to {@code _id}. */
    enum IdProjection {
        KEPT,
        HIDDEN,
        RESHAPED;

        static IdProjection of(BsonDocument projection) {
            if (projection.keySet().stream().anyMatch(path -> path.startsWith(ID + "."))) {
                return RESHAPED;
            }
            BsonValue rule = projection.get(ID);
            if (rule == null) {
                return KEPT;
            } else if (rule.isBoolean()) {
                return rule.asBoolean().getValue() ? KEPT : HIDDEN;
            } else if (rule.isNumber()) {
                return rule.asNumber().doubleValue() != 0 ? KEPT : HIDDEN;
            }
            return RESHAPED;
        }
    }
}
