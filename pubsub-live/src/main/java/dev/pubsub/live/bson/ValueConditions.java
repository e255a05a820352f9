package dev.pubsub.live.bson;

import static java.util.Map.entry;

import dev.pubsub.live.bson.Matcher.Verdict;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.bson.BsonArray;
import org.bson.BsonNull;
import org.bson.BsonType;
import org.bson.BsonValue;

/** The query operators that look at a single value. Each throws {@link Unsure} on an unusual argument. */
final class ValueConditions {
    private static final Map<String, BsonType> TYPES = Map.ofEntries(
            entry("double", BsonType.DOUBLE),
            entry("string", BsonType.STRING),
            entry("object", BsonType.DOCUMENT),
            entry("array", BsonType.ARRAY),
            entry("binData", BsonType.BINARY),
            entry("objectId", BsonType.OBJECT_ID),
            entry("bool", BsonType.BOOLEAN),
            entry("date", BsonType.DATE_TIME),
            entry("null", BsonType.NULL),
            entry("regex", BsonType.REGULAR_EXPRESSION),
            entry("int", BsonType.INT32),
            entry("timestamp", BsonType.TIMESTAMP),
            entry("long", BsonType.INT64),
            entry("decimal", BsonType.DECIMAL128));

    private ValueConditions() {}

    /** What a bare value means in a filter: a regular expression searches, and anything else must be equal. */
    static Condition like(BsonValue operand) {
        if (!operand.isRegularExpression()) {
            return equalTo(operand);
        }
        SafeRegex regex = SafeRegex.compile(operand.asRegularExpression());
        return value -> value != null && (value.isString() || value.isSymbol())
                ? regex.find(BsonOrder.text(value))
                : Verdict.of(operand.equals(value));
    }

    static Condition equalTo(BsonValue operand) {
        Unsure.unless(BsonOrder.isSure(operand));
        return comparing(value -> BsonOrder.compare(value, operand) == 0);
    }

    /** A range only holds values of its bound's own kind, and NaN is in no order with other numbers. */
    static Condition ordered(BsonValue bound, IntPredicate accepts) {
        Unsure.unless(BsonOrder.isSure(bound)
                && switch (bound.getBsonType()) {
                    case ARRAY, REGULAR_EXPRESSION, MIN_KEY, MAX_KEY -> false;
                    default -> true;
                });
        int rank = BsonOrder.rank(bound);
        boolean nan = Numbers.isNaN(bound);
        return comparing(value -> BsonOrder.rank(value) == rank
                && Numbers.isNaN(value) == nan
                && accepts.test(BsonOrder.compare(value, bound)));
    }

    static Condition in(BsonArray operands) {
        Set<ValueKey> literals = new HashSet<>();
        List<Condition> any = new ArrayList<>();
        for (BsonValue operand : operands) {
            Unsure.unless(BsonOrder.isSure(operand) && !FilterCompiler.startsWithDollar(operand));
            if (operand.isRegularExpression()) {
                any.add(like(operand));
            } else {
                literals.add(ValueKey.of(operand));
            }
        }
        any.add(comparing(value -> literals.contains(ValueKey.of(value))));
        return Condition.anyOf(any);
    }

    /** In a comparison, a missing field is null. */
    private static Condition comparing(Predicate<BsonValue> test) {
        Verdict missing = Verdict.of(test.test(BsonNull.VALUE));
        return value -> {
            if (value == null) {
                return missing;
            }
            return BsonOrder.isSure(value) ? Verdict.of(test.test(value)) : Verdict.UNKNOWN;
        };
    }

    static Condition type(BsonValue operand) {
        Set<BsonType> types = EnumSet.noneOf(BsonType.class);
        for (BsonValue name : operand.isArray() ? operand.asArray() : List.of(operand)) {
            if (name.isString() && name.asString().getValue().equals("number")) {
                types.addAll(List.of(BsonType.INT32, BsonType.INT64, BsonType.DOUBLE, BsonType.DECIMAL128));
            } else {
                types.add(typeNamed(name));
            }
        }
        Unsure.unless(!types.isEmpty());
        return value -> Verdict.of(value != null && types.contains(value.getBsonType()));
    }

    private static BsonType typeNamed(BsonValue name) {
        long code = Numbers.whole(name).orElse(0);
        return TYPES.entrySet().stream()
                .filter(type -> name.isString()
                        ? type.getKey().equals(name.asString().getValue())
                        : type.getValue().getValue() == code)
                .findAny()
                .orElseThrow(Unsure::new)
                .getValue();
    }

    static Condition size(BsonValue operand) {
        long size = Numbers.whole(operand).orElse(-1);
        Unsure.unless(size >= 0);
        return value ->
                Verdict.of(value != null && value.isArray() && value.asArray().size() == size);
    }

    static Condition mod(BsonArray operands) {
        Unsure.unless(operands.size() == 2);
        long divisor = Numbers.whole(operands.get(0)).orElse(0);
        long remainder = Numbers.whole(operands.get(1)).orElseThrow(Unsure::new);
        Unsure.unless(divisor != 0);
        return value -> {
            if (value == null || !Numbers.isNumber(value)) {
                return Verdict.NO;
            }
            // Versions differ on how they round a decimal, and on a double that no long can hold.
            boolean sure = Numbers.isInteger(value)
                    || (value.isDouble() && Math.abs(value.asDouble().getValue()) < 0x1p63);
            return sure ? Verdict.of(value.asNumber().longValue() % divisor == remainder) : Verdict.UNKNOWN;
        };
    }
}
