package dev.pubsub.live.bson;

import dev.pubsub.PubSubException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Base64;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.bson.BSONException;
import org.bson.BsonArray;
import org.bson.BsonBinary;
import org.bson.BsonDateTime;
import org.bson.BsonDecimal128;
import org.bson.BsonDocument;
import org.bson.BsonDouble;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.BsonObjectId;
import org.bson.BsonRegularExpression;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.types.Decimal128;
import org.bson.types.ObjectId;

/** Meteor's EJSON, and the way that redis-oplog names ids and modified fields. */
public final class MeteorEjson {
    /** The sets of field names that EJSON takes for a typed value. */
    private static final Set<Set<String>> WRAPPERS = Set.of(
            Set.of("$date"),
            Set.of("$binary"),
            Set.of("$InfNaN"),
            Set.of("$escape"),
            Set.of("$regexp", "$flags"),
            Set.of("$type", "$value"));

    private static final Pattern FROM_ARRAY_SEGMENT = Pattern.compile("\\.(?:\\d+(?:\\.|\\z)|\\$).*", Pattern.DOTALL);

    private MeteorEjson() {}

    /**
     * The document as EJSON, which has one type of number.
     *
     * @throws PubSubException if it holds a value that EJSON has no form for, such as a timestamp or a UUID
     */
    public static String write(BsonDocument document) {
        StringBuilder json = new StringBuilder();
        append(json, document);
        return json.toString();
    }

    /**
     * The document that an EJSON text stands for. An application's own {@code $type} stays a plain document.
     *
     * @throws PubSubException if the text is not an EJSON object
     */
    public static BsonDocument read(String text) {
        try {
            return decode(PlainJson.parse(text)).asDocument();
        } catch (BSONException | IllegalArgumentException e) {
            throw new PubSubException("Malformed EJSON: " + e.getMessage(), e);
        }
    }

    /** An id as it ends a direct channel's name. Ids of types that Meteor lacks get {@link ValueKey#text()}. */
    public static String directId(BsonValue id) {
        if (id.isString()) {
            return ValueKey.stringId(id.asString().getValue());
        }
        if (Numbers.isNumber(id) && Double.isFinite(Numbers.approximate(id))) {
            return "~" + javaScriptNumber(Numbers.approximate(id));
        }
        if (id.isBoolean()) {
            return "~" + id.asBoolean().getValue();
        }
        return id.isNull() ? "~null" : ValueKey.of(id).text();
    }

    /** The paths that an update or a replacement changes, each cut at its first numeric or {@code $} segment. */
    public static List<String> modifiedFields(BsonDocument update) {
        Set<String> paths = new LinkedHashSet<>();
        update.forEach((operator, fields) -> {
            if (!operator.startsWith("$")) {
                paths.add(operator);
            } else if (fields.isDocument()) {
                fields.asDocument().forEach((path, argument) -> {
                    paths.add(path);
                    if (operator.equals("$rename") && argument.isString()) {
                        paths.add(argument.asString().getValue());
                    }
                });
            }
        });
        return paths.stream()
                .map(path ->
                        path.contains(".") ? FROM_ARRAY_SEGMENT.matcher(path).replaceFirst("") : path)
                .distinct()
                .toList();
    }

    private static BsonValue decode(BsonValue json) {
        if (json.isArray()) {
            return new BsonArray(
                    json.asArray().stream().map(MeteorEjson::decode).toList());
        }
        if (!(json instanceof BsonDocument object)) {
            return json;
        }
        if (!WRAPPERS.contains(object.keySet())) {
            return decodeFields(object);
        }
        return switch (object.getFirstKey()) {
            case "$date" -> new BsonDateTime(object.getNumber("$date").longValue());
            case "$binary" -> new BsonBinary(Base64.getDecoder().decode(string(object, "$binary")));
            case "$InfNaN" -> new BsonDouble(object.getNumber("$InfNaN").doubleValue() * Double.POSITIVE_INFINITY);
            case "$escape" -> decodeFields(object.getDocument("$escape"));
            case "$regexp", "$flags" -> new BsonRegularExpression(string(object, "$regexp"), string(object, "$flags"));
            default ->
                switch (string(object, "$type")) {
                    case "oid" -> new BsonObjectId(new ObjectId(string(object, "$value")));
                    case "Decimal" -> new BsonDecimal128(Decimal128.parse(string(object, "$value")));
                    default -> decodeFields(object);
                };
        };
    }

    private static BsonDocument decodeFields(BsonDocument object) {
        BsonDocument document = new BsonDocument();
        object.forEach((name, value) -> document.put(name, decode(value)));
        return document;
    }

    private static String string(BsonDocument object, String name) {
        return object.getString(name).getValue();
    }

    private static void append(StringBuilder json, BsonValue value) {
        switch (value.getBsonType()) {
            case NULL -> json.append("null");
            case BOOLEAN -> json.append(value.asBoolean().getValue());
            case INT32, INT64 -> json.append(value.asNumber().longValue());
            case STRING, SYMBOL -> appendString(json, BsonOrder.text(value));
            case ARRAY -> {
                json.append('[');
                String separator = "";
                for (BsonValue element : value.asArray()) {
                    append(json.append(separator), element);
                    separator = ",";
                }
                json.append(']');
            }
            case DOCUMENT -> {
                boolean lookAlike = WRAPPERS.contains(value.asDocument().keySet());
                appendFields(json.append(lookAlike ? "{\"$escape\":" : ""), value.asDocument());
                json.append(lookAlike ? "}" : "");
            }
            default -> {
                if (value.isDouble() && Numbers.isFinite(value)) {
                    json.append(javaScriptNumber(value.asDouble().getValue()));
                } else {
                    appendFields(json, wrapper(value));
                }
            }
        }
    }

    private static BsonDocument wrapper(BsonValue value) {
        if (value instanceof BsonBinary binary && binary.getType() == 0) {
            return new BsonDocument(
                    "$binary", new BsonString(Base64.getEncoder().encodeToString(binary.getData())));
        }
        return switch (value.getBsonType()) {
            case DOUBLE ->
                new BsonDocument("$InfNaN", new BsonInt32((int)
                        Math.signum(value.asDouble().getValue())));
            case DATE_TIME ->
                new BsonDocument("$date", new BsonInt64(value.asDateTime().getValue()));
            case OBJECT_ID ->
                pair("$type", "oid", "$value", value.asObjectId().getValue().toHexString());
            case DECIMAL128 ->
                pair(
                        "$type",
                        "Decimal",
                        "$value",
                        value.asDecimal128().getValue().toString());
            case REGULAR_EXPRESSION ->
                pair(
                        "$regexp",
                        value.asRegularExpression().getPattern(),
                        "$flags",
                        value.asRegularExpression().getOptions());
            default ->
                throw new PubSubException("Meteor's EJSON has no form for " + Edits.describe(value)
                        + (value.isBinary()
                                ? " with subtype " + value.asBinary().getType()
                                : ""));
        };
    }

    private static BsonDocument pair(String first, String firstValue, String second, String secondValue) {
        return new BsonDocument(first, new BsonString(firstValue)).append(second, new BsonString(secondValue));
    }

    private static void appendFields(StringBuilder json, BsonDocument document) {
        json.append('{');
        String separator = "";
        for (Map.Entry<String, BsonValue> field : document.entrySet()) {
            appendString(json.append(separator), field.getKey());
            append(json.append(':'), field.getValue());
            separator = ",";
        }
        json.append('}');
    }

    private static void appendString(StringBuilder json, String string) {
        json.append('"');
        for (int i = 0; i < string.length(); i++) {
            char c = string.charAt(i);
            if (c >= ' ' && c != '"' && c != '\\') {
                json.append(c);
            } else {
                int known = "\"\\\b\f\n\r\t".indexOf(c);
                json.append(known >= 0 ? "\\" + "\"\\bfnrt".charAt(known) : String.format("\\u%04x", (int) c));
            }
        }
        json.append('"');
    }

    /** A finite number as JavaScript prints it: the fewest digits that read back as the same double. */
    private static String javaScriptNumber(double number) {
        if (number == (int) number) {
            return Integer.toString((int) number);
        }
        BigDecimal exact = new BigDecimal(number);
        BigDecimal shortest = BigDecimal.ZERO;
        for (int digits = 1; shortest.doubleValue() != number; digits++) {
            shortest = exact.round(new MathContext(digits, RoundingMode.HALF_EVEN));
        }
        double size = Math.abs(number);
        return size >= 1e-6 && size < 1e21
                ? shortest.toPlainString()
                : shortest.stripTrailingZeros().toString().replace('E', 'e');
    }
}
