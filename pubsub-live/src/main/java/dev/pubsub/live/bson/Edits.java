package dev.pubsub.live.bson;

import dev.pubsub.live.bson.Matcher.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonNull;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** What each update operator does to one field. A refusal is an IllegalArgumentException that gives the reason. */
final class Edits {
    static final List<String> OPERATORS = List.of(
            "$set",
            "$unset",
            "$inc",
            "$mul",
            "$min",
            "$max",
            "$rename",
            "$push",
            "$addToSet",
            "$pop",
            "$pull",
            "$pullAll");

    private static final Set<String> PUSH_MODIFIERS = Set.of("$each", "$position", "$slice", "$sort");

    /** From a field's value to its new one, where null is a missing field. */
    @FunctionalInterface
    interface Edit {
        @Nullable
        BsonValue apply(@Nullable BsonValue old);
    }

    private Edits() {}

    static Edit of(String operator, BsonValue argument) {
        return switch (operator) {
            case "$set" -> old -> argument;
            case "$unset", "$rename" -> old -> null;
            case "$inc" -> arithmetic(argument, Numbers::add, argument);
            case "$mul" -> arithmetic(argument, Numbers::multiply, null);
            case "$min" -> old -> old == null || BsonOrder.compare(argument, old) < 0 ? argument : old;
            case "$max" -> old -> old == null || BsonOrder.compare(argument, old) > 0 ? argument : old;
            case "$push" -> push(argument);
            case "$addToSet" -> addToSet(argument);
            case "$pop" -> pop(direction(argument));
            case "$pull" -> removing(pulled(argument));
            case "$pullAll" -> {
                Set<ValueKey> unwanted = keys(elements(argument));
                yield removing(element -> unwanted.contains(ValueKey.of(element)));
            }
            default -> throw new IllegalArgumentException("the operator is not supported");
        };
    }

    /** A missing field becomes the initial value, or else counts as zero. */
    private static Edit arithmetic(
            BsonValue operand, BinaryOperator<BsonValue> operation, @Nullable BsonValue initial) {
        number(operand);
        BsonValue missing = initial != null ? initial : operation.apply(new BsonInt32(0), operand);
        return old -> {
            if (old == null) {
                return missing;
            }
            BsonValue result = operation.apply(number(old), operand);
            // A result that only differs in its digits or in the sign of zero is not written.
            return result.getBsonType() == old.getBsonType() && Numbers.compare(result, old) == 0 ? old : result;
        };
    }

    private static Edit push(BsonValue argument) {
        BsonDocument modifiers = each(argument);
        require(PUSH_MODIFIERS.containsAll(modifiers.keySet()), "the modifiers are $each, $position, $slice and $sort");
        List<BsonValue> added = elements(modifiers.get("$each", BsonNull.VALUE));
        long position = whole(modifiers.get("$position", new BsonInt32(Integer.MAX_VALUE)));
        long slice = whole(modifiers.get("$slice", new BsonInt32(Integer.MAX_VALUE)));
        BsonValue sort = modifiers.get("$sort");
        Comparator<BsonValue> order = sort == null ? null : order(sort);
        return growing(values -> {
            values.addAll(Lists.offset(values, position), added);
            if (order != null) {
                values.sort(order);
            }
            return Lists.endOf(values, slice);
        });
    }

    private static Comparator<BsonValue> order(BsonValue sort) {
        if (!sort.isDocument()) {
            return directed(BsonOrder::compare, sort);
        }
        require(!sort.asDocument().isEmpty(), "$sort needs at least one field");
        List<Comparator<BsonValue>> orders = new ArrayList<>();
        for (Map.Entry<String, BsonValue> field : sort.asDocument().entrySet()) {
            FieldPath path = Unsure.attempt(() -> FieldPath.parse(field.getKey()))
                    .orElseThrow(() -> new IllegalArgumentException("cannot sort by '" + field.getKey() + "'"));
            UnaryOperator<BsonValue> key = element ->
                    Objects.requireNonNullElse(element.isDocument() ? path.valueIn(element) : null, BsonNull.VALUE);
            orders.add(Comparator.comparing(key, directed(BsonOrder::compare, field.getValue())));
        }
        return orders.stream().reduce(Comparator::thenComparing).orElseThrow();
    }

    private static Comparator<BsonValue> directed(Comparator<BsonValue> ascending, BsonValue direction) {
        return direction(direction) > 0 ? ascending : ascending.reversed();
    }

    private static Edit addToSet(BsonValue argument) {
        BsonDocument modifiers = each(argument);
        require(modifiers.size() == 1, "the only modifier is $each");
        List<BsonValue> added = elements(modifiers.get("$each", BsonNull.VALUE));
        return growing(values -> {
            Set<ValueKey> present = keys(values);
            for (BsonValue value : added) {
                if (present.add(ValueKey.of(value))) {
                    values.add(value);
                }
            }
            return values;
        });
    }

    /** The long form of an argument: a lone value is {@code $each} of one. */
    private static BsonDocument each(BsonValue argument) {
        return argument.isDocument() && argument.asDocument().containsKey("$each")
                ? argument.asDocument()
                : new BsonDocument("$each", new BsonArray(List.of(argument)));
    }

    private static Edit pop(long end) {
        return shrinking(values -> values.isEmpty() ? values : Lists.endOf(values, end * (values.size() - 1)));
    }

    private static Predicate<BsonValue> pulled(BsonValue argument) {
        if (!argument.isDocument() && !argument.isRegularExpression()) {
            return element -> BsonOrder.compare(element, argument) == 0;
        }
        boolean onValue = argument.isRegularExpression() || FilterCompiler.isOperators(argument);
        require(
                !onValue
                        || !argument.isDocument()
                        || !argument.asDocument().getFirstKey().equals("$not"),
                "a condition cannot start with $not");
        Matcher matcher = Matcher.compile(onValue ? new BsonDocument("value", argument) : argument.asDocument())
                .orElseThrow(() -> new IllegalArgumentException("only the server can evaluate this condition"));
        return element -> {
            if (!onValue && !element.isDocument()) {
                return false;
            }
            Verdict verdict = matcher.test(onValue ? new BsonDocument("value", element) : element.asDocument());
            require(verdict != Verdict.UNKNOWN, "only the server can evaluate this condition on these elements");
            return verdict == Verdict.YES;
        };
    }

    private static Edit removing(Predicate<BsonValue> unwanted) {
        return shrinking(values -> values.stream().filter(unwanted.negate()).toList());
    }

    /** Changes a copy of the array, starting one if the field is missing. */
    private static Edit growing(UnaryOperator<List<BsonValue>> change) {
        return old -> new BsonArray(change.apply(new ArrayList<>(old == null ? List.of() : elements(old))));
    }

    private static Edit shrinking(UnaryOperator<List<BsonValue>> change) {
        return old -> old == null ? null : new BsonArray(change.apply(elements(old)));
    }

    private static Set<ValueKey> keys(List<BsonValue> values) {
        Set<ValueKey> keys = new HashSet<>();
        values.forEach(value -> keys.add(ValueKey.of(value)));
        return keys;
    }

    private static List<BsonValue> elements(BsonValue value) {
        require(value.isArray(), "expected an array, not " + describe(value));
        return value.asArray().getValues();
    }

    private static BsonValue number(BsonValue value) {
        require(Numbers.isNumber(value), "expected a number, not " + describe(value));
        return value;
    }

    private static long whole(BsonValue value) {
        return Numbers.whole(value)
                .orElseThrow(() -> new IllegalArgumentException("$position and $slice take a whole number"));
    }

    private static long direction(BsonValue value) {
        long direction = Numbers.whole(value).orElse(0);
        require(direction == 1 || direction == -1, "expected 1 or -1");
        return direction;
    }

    static String describe(BsonValue value) {
        return "a value of type " + value.getBsonType().name().toLowerCase(Locale.ROOT);
    }

    static void require(boolean holds, String reason) {
        if (!holds) {
            throw new IllegalArgumentException(reason);
        }
    }
}
