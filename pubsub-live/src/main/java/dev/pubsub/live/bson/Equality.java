package dev.pubsub.live.bson;

import dev.pubsub.live.bson.Matcher.Verdict;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.bson.BsonDocument;
import org.bson.BsonNull;
import org.bson.BsonValue;

/**
 * A condition that every document matching some filter meets: one of its {@link #keys} at the path is among the values.
 *
 * @param path a dotted path
 * @param values the values allowed there; none if the filter matches nothing
 */
public record Equality(String path, Set<ValueKey> values) {
    /** The filter's equality and {@code $in} conditions, also under {@code $and}, whatever else it holds. */
    public static List<Equality> of(BsonDocument filter) {
        List<Equality> found = new ArrayList<>();
        filter.forEach((name, argument) -> {
            if (name.equals("$and") && argument.isArray()) {
                argument.asArray().stream()
                        .filter(BsonValue::isDocument)
                        .forEach(each -> found.addAll(of(each.asDocument())));
            } else if (!FilterCompiler.startsWithDollar(argument)) {
                among(name, List.of(argument)).ifPresent(found::add);
            } else if (!argument.asDocument().containsKey("$ref")) {
                BsonDocument operators = argument.asDocument();
                if (operators.containsKey("$eq")) {
                    among(name, List.of(operators.get("$eq"))).ifPresent(found::add);
                }
                if (operators.isArray("$in")) {
                    among(name, operators.getArray("$in")).ifPresent(found::add);
                }
            }
        });
        return found;
    }

    private static Optional<Equality> among(String path, List<BsonValue> values) {
        return Unsure.attempt(() -> {
            Set<ValueKey> keys = new HashSet<>();
            for (BsonValue value : values) {
                Unsure.unless(!value.isRegularExpression() && BsonOrder.isSure(value));
                keys.add(ValueKey.of(value));
            }
            return new Equality(FieldPath.parse(path).toString(), Collections.unmodifiableSet(keys));
        });
    }

    /** Every value by which the document might meet a condition on the path, or empty if it might meet any. */
    public static Optional<Set<ValueKey>> keys(BsonDocument document, String path) {
        return Unsure.attempt(() -> {
            Set<ValueKey> keys = new HashSet<>();
            // A condition that nothing meets is shown every candidate.
            Condition collect = value -> {
                Unsure.unless(value == null || BsonOrder.isSure(value));
                keys.add(ValueKey.of(value == null ? BsonNull.VALUE : value));
                return Verdict.NO;
            };
            Unsure.unless(FieldPath.parse(path).anyMatch(document, collect, true) == Verdict.NO);
            return keys;
        });
    }
}
