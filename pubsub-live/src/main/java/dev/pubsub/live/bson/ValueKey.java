package dev.pubsub.live.bson;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** A BSON value that is equal, hashed and ordered as on the server: 1, 1L, 1.0 and decimal 1 are one key. */
public final class ValueKey implements Comparable<ValueKey> {
    /** At three bytes a character, this leaves a topic room for its namespace and collection. */
    private static final int MAX_TEXT = 128;

    private static final Pattern LOOKS_LIKE_ANOTHER_TYPE = Pattern.compile("[0-9a-f]{24}|[-~{].*", Pattern.DOTALL);

    private final BsonValue value;
    private final int hash;

    private ValueKey(BsonValue value) {
        this.value = value;
        // Small whole numbers differ only in a few middle bits of their hash, which would crowd a table's buckets.
        this.hash = hash(value) * 0x9E3779B9;
    }

    /** The key of a value, which must not change afterwards. */
    public static ValueKey of(BsonValue value) {
        return new ValueKey(value);
    }

    /** The value that this key was made from. */
    public BsonValue value() {
        return value;
    }

    /**
     * At most 128 characters that are the same for equal keys, in every process and release: an ObjectId's hex, a
     * string itself, {@code ~} and a number, or else an opening brace and a digest.
     */
    public String text() {
        String text = switch (value.getBsonType()) {
            case OBJECT_ID -> value.asObjectId().getValue().toHexString();
            case STRING, SYMBOL -> stringId(BsonOrder.text(value));
            case INT32, INT64, DOUBLE, DECIMAL128 -> "~" + number(value);
            default -> digest();
        };
        return text.length() <= MAX_TEXT ? text : digest();
    }

    /** A string, marked with a dash where it could be taken for an id of another type. */
    static String stringId(String id) {
        return LOOKS_LIKE_ANOTHER_TYPE.matcher(id).matches() ? "-" + id : id;
    }

    /** A collision costs a needless read and nothing else, so a name-based UUID is strong enough. */
    private String digest() {
        return "{" + UUID.nameUUIDFromBytes(canonical(value).getBytes(UTF_8));
    }

    private static String canonical(BsonValue value) {
        String content = switch (value.getBsonType()) {
            case INT32, INT64, DOUBLE, DECIMAL128 -> number(value);
            case STRING, SYMBOL -> BsonOrder.text(value);
            case DOCUMENT ->
                value.asDocument().entrySet().stream()
                        .map(field -> field.getKey() + '\0' + canonical(field.getValue()))
                        .collect(joining());
            case ARRAY -> value.asArray().stream().map(ValueKey::canonical).collect(joining());
            case BINARY ->
                value.asBinary().getType() + ":"
                        + HexFormat.of().formatHex(value.asBinary().getData());
            case OBJECT_ID -> value.asObjectId().getValue().toHexString();
            case BOOLEAN -> Boolean.toString(value.asBoolean().getValue());
            case DATE_TIME -> Long.toString(value.asDateTime().getValue());
            case TIMESTAMP -> Long.toString(value.asTimestamp().getValue());
            default -> new BsonDocument("", value).toJson();
        };
        return BsonOrder.rank(value) + ":" + content.length() + ":" + content;
    }

    private static String number(BsonValue number) {
        if (Numbers.isInteger(number)) {
            return Long.toString(number.asNumber().longValue());
        }
        if (!Numbers.isFinite(number)) {
            return Double.toString(Numbers.approximate(number));
        }
        return Numbers.exact(number).stripTrailingZeros().toPlainString();
    }

    private static int hash(BsonValue value) {
        return switch (value.getBsonType()) {
            // Adding zero turns -0.0 into 0.0.
            case INT32, INT64, DOUBLE, DECIMAL128 -> Double.hashCode(Numbers.approximate(value) + 0.0);
            case STRING, SYMBOL -> BsonOrder.text(value).hashCode();
            case DOCUMENT -> {
                int hash = 1;
                for (Map.Entry<String, BsonValue> field : value.asDocument().entrySet()) {
                    hash = 31 * (31 * hash + field.getKey().hashCode()) + hash(field.getValue());
                }
                yield hash;
            }
            case ARRAY -> value.asArray().stream().mapToInt(ValueKey::hash).reduce(1, (all, one) -> 31 * all + one);
            case JAVASCRIPT_WITH_SCOPE ->
                value.asJavaScriptWithScope().getCode().hashCode();
            default -> value.hashCode();
        };
    }

    @Override
    public int compareTo(ValueKey other) {
        return BsonOrder.compare(value, other.value);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other == this || (other instanceof ValueKey key && hash == key.hash && compareTo(key) == 0);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        return value.toString();
    }
}
