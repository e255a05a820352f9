package dev.pubsub.live.bson;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.Map;
import org.bson.BsonBinary;
import org.bson.BsonBinarySubType;
import org.bson.BsonDbPointer;
import org.bson.BsonJavaScriptWithScope;
import org.bson.BsonRegularExpression;
import org.bson.BsonValue;

/** The server's total order of BSON values. */
final class BsonOrder {
    private static final Comparator<Map.Entry<String, BsonValue>> FIELDS =
            Comparator.<Map.Entry<String, BsonValue>>comparingInt(field -> rank(field.getValue()))
                    .thenComparing(Map.Entry::getKey, BsonOrder::compareText)
                    .thenComparing(Map.Entry::getValue, BsonOrder::compare);
    private static final Comparator<BsonBinary> BINARIES = Comparator.comparingInt(BsonOrder::storedLength)
            .thenComparingInt(b -> Byte.toUnsignedInt(b.getType()))
            .thenComparing(BsonBinary::getData, Arrays::compareUnsigned);
    private static final Comparator<BsonRegularExpression> REGEXES = Comparator.comparing(
                    BsonRegularExpression::getPattern, BsonOrder::compareText)
            .thenComparing(BsonRegularExpression::getOptions);
    private static final Comparator<BsonDbPointer> POINTERS =
            Comparator.comparing(BsonDbPointer::getNamespace).thenComparing(BsonDbPointer::getId);
    private static final Comparator<BsonJavaScriptWithScope> CLOSURES = Comparator.comparing(
                    BsonJavaScriptWithScope::getCode, BsonOrder::compareText)
            .thenComparing(BsonJavaScriptWithScope::getScope, BsonOrder::compare);

    private BsonOrder() {}

    /** Values of different rank never equal each other, and order by it. */
    static int rank(BsonValue value) {
        return switch (value.getBsonType()) {
            case MIN_KEY -> 0;
            case UNDEFINED, END_OF_DOCUMENT -> 1;
            case NULL -> 2;
            case INT32, INT64, DOUBLE, DECIMAL128 -> 3;
            case STRING, SYMBOL -> 4;
            case DOCUMENT -> 5;
            case ARRAY -> 6;
            case BINARY -> 7;
            case OBJECT_ID -> 8;
            case BOOLEAN -> 9;
            case DATE_TIME -> 10;
            case TIMESTAMP -> 11;
            case REGULAR_EXPRESSION -> 12;
            case DB_POINTER -> 13;
            case JAVASCRIPT -> 14;
            case JAVASCRIPT_WITH_SCOPE -> 15;
            case MAX_KEY -> 16;
        };
    }

    static int compare(BsonValue a, BsonValue b) {
        int byRank = Integer.compare(rank(a), rank(b));
        if (byRank != 0) {
            return byRank;
        }
        return switch (a.getBsonType()) {
            case MIN_KEY, UNDEFINED, END_OF_DOCUMENT, NULL, MAX_KEY -> 0;
            case INT32, INT64, DOUBLE, DECIMAL128 -> Numbers.compare(a, b);
            case STRING, SYMBOL -> compareText(text(a), text(b));
            case DOCUMENT ->
                compareEach(a.asDocument().entrySet(), b.asDocument().entrySet(), FIELDS);
            case ARRAY -> compareEach(a.asArray(), b.asArray(), BsonOrder::compare);
            case BINARY -> BINARIES.compare(a.asBinary(), b.asBinary());
            case OBJECT_ID -> a.asObjectId().compareTo(b.asObjectId());
            case BOOLEAN -> a.asBoolean().compareTo(b.asBoolean());
            case DATE_TIME -> a.asDateTime().compareTo(b.asDateTime());
            case TIMESTAMP ->
                Long.compareUnsigned(a.asTimestamp().getValue(), b.asTimestamp().getValue());
            case REGULAR_EXPRESSION -> REGEXES.compare(a.asRegularExpression(), b.asRegularExpression());
            case DB_POINTER -> POINTERS.compare(a.asDBPointer(), b.asDBPointer());
            case JAVASCRIPT ->
                compareText(a.asJavaScript().getCode(), b.asJavaScript().getCode());
            case JAVASCRIPT_WITH_SCOPE -> CLOSURES.compare(a.asJavaScriptWithScope(), b.asJavaScriptWithScope());
        };
    }

    /** Whether every server version and query plan compares this value as {@link #compare} does. */
    static boolean isSure(BsonValue value) {
        return switch (value.getBsonType()) {
            case UNDEFINED, DB_POINTER, JAVASCRIPT_WITH_SCOPE -> false;
            case DECIMAL128 -> !Numbers.isRoundedDouble(value);
            case DOCUMENT -> value.asDocument().values().stream().allMatch(BsonOrder::isSure);
            case ARRAY -> value.asArray().stream().allMatch(BsonOrder::isSure);
            default -> true;
        };
    }

    /** The old binary subtype stores its length a second time, in front of the data. */
    private static int storedLength(BsonBinary binary) {
        return binary.getData().length + (binary.getType() == BsonBinarySubType.OLD_BINARY.getValue() ? 4 : 0);
    }

    /** The characters of a string or a symbol. */
    static String text(BsonValue value) {
        return value.isString() ? value.asString().getValue() : value.asSymbol().getSymbol();
    }

    /** The order of the UTF-8 bytes. It differs from String's, where surrogates sort below U+E000. */
    static int compareText(String a, String b) {
        int shared = Math.min(a.length(), b.length());
        for (int i = 0; i < shared; i++) {
            if (a.charAt(i) != b.charAt(i)) {
                return Integer.compare(a.codePointAt(i), b.codePointAt(i));
            }
        }
        return Integer.compare(a.length(), b.length());
    }

    static <T> int compareEach(Collection<T> a, Collection<T> b, Comparator<T> order) {
        Iterator<T> left = a.iterator();
        Iterator<T> right = b.iterator();
        while (left.hasNext() && right.hasNext()) {
            int result = order.compare(left.next(), right.next());
            if (result != 0) {
                return result;
            }
        }
        return Boolean.compare(left.hasNext(), right.hasNext());
    }
}
