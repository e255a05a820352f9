package dev.pubsub.mongo;

import org.bson.BsonObjectId;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.types.ObjectId;
import org.jspecify.annotations.Nullable;

/**
 * The text that names an entry: its {@code _id}, which finds it on any member, and its nonce, which tells it from a
 * later copy that took the same {@code _id} after an eviction or a drop.
 */
final class EntryId {
    static final int MAX_KEY_LENGTH = 256;

    private static final char STRING = 's';
    private static final char OBJECT_ID = 'o';

    private EntryId() {}

    /** Null for a key that is neither an ObjectId nor a string short enough for a message id. */
    static @Nullable String of(@Nullable BsonValue key, long nonce) {
        String suffix = "." + Long.toHexString(nonce);
        if (key instanceof BsonObjectId id) {
            return OBJECT_ID + id.getValue().toHexString() + suffix;
        }
        if (key instanceof BsonString text && text.getValue().length() <= MAX_KEY_LENGTH) {
            return STRING + text.getValue() + suffix;
        }
        return null;
    }

    /** The {@code _id} within any text, or null if the text is no id of this adapter's. */
    static @Nullable BsonValue keyOf(String id) {
        int dot = id.lastIndexOf('.');
        if (dot < 1) {
            return null;
        }
        String key = id.substring(1, dot);
        return switch (id.charAt(0)) {
            case STRING -> new BsonString(key);
            case OBJECT_ID -> ObjectId.isValid(key) ? new BsonObjectId(new ObjectId(key)) : null;
            default -> null;
        };
    }
}
