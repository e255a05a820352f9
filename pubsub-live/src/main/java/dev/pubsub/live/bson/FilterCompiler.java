package dev.pubsub.live.bson;

import dev.pubsub.live.bson.Matcher.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonRegularExpression;
import org.bson.BsonString;
import org.bson.BsonValue;

/** Turns the query language into a {@link Condition}. Throws {@link Unsure} on anything that it does not know. */
final class FilterCompiler {
    private static final Set<String> FILTER_OPERATORS = Set.of("$and", "$or", "$nor", "$comment");

    /** Says which values an operator looks at: those at a path, or one array element. */
    @FunctionalInterface
    private interface Target {
        Condition bind(Condition condition, boolean elements);
    }

    private FilterCompiler() {}

    /** The condition that a filter puts on a whole document. */
    static Condition filter(BsonDocument filter) {
        List<Condition> all = new ArrayList<>();
        filter.forEach((name, argument) -> all.add(
                switch (name) {
                    case "$and" -> Condition.allOf(filters(argument));
                    case "$or" -> Condition.anyOf(filters(argument));
                    case "$nor" -> Condition.anyOf(filters(argument)).negate();
                    case "$comment" -> document -> Verdict.YES;
                    default -> field(FieldPath.parse(name), argument);
                }));
        return Condition.allOf(all);
    }

    /** Whether this is a document such as <code>{$gt: 1}</code>, rather than a literal or a filter. */
    static boolean isOperators(BsonValue value) {
        return startsWithDollar(value)
                && !FILTER_OPERATORS.contains(value.asDocument().getFirstKey());
    }

    static boolean startsWithDollar(BsonValue value) {
        return value.isDocument()
                && !value.asDocument().isEmpty()
                && value.asDocument().getFirstKey().startsWith("$");
    }

    private static List<Condition> filters(BsonValue argument) {
        Unsure.unless(!array(argument).isEmpty());
        return array(argument).stream().map(each -> filter(document(each))).toList();
    }

    private static Condition field(FieldPath path, BsonValue argument) {
        Target target = (condition, elements) -> document -> path.anyMatch(document, condition, elements);
        return startsWithDollar(argument)
                ? operators(argument.asDocument(), target)
                : target.bind(ValueConditions.like(argument), true);
    }

    private static Condition operators(BsonDocument operators, Target target) {
        Unsure.unless(!operators.isEmpty());
        List<Condition> all = new ArrayList<>();
        operators.forEach((name, argument) -> {
            if (name.equals("$regex")) {
                all.add(target.bind(ValueConditions.like(regex(operators)), true));
            } else if (name.equals("$options")) {
                Unsure.unless(operators.containsKey("$regex"));
            } else {
                all.add(operator(name, argument, target));
            }
        });
        return Condition.allOf(all);
    }

    private static Condition operator(String name, BsonValue argument, Target target) {
        return switch (name) {
            case "$eq" -> target.bind(ValueConditions.equalTo(argument), true);
            case "$ne" -> {
                Unsure.unless(!argument.isRegularExpression());
                yield operator("$eq", argument, target).negate();
            }
            case "$gt" -> target.bind(ValueConditions.ordered(argument, order -> order > 0), true);
            case "$gte" -> target.bind(ValueConditions.ordered(argument, order -> order >= 0), true);
            case "$lt" -> target.bind(ValueConditions.ordered(argument, order -> order < 0), true);
            case "$lte" -> target.bind(ValueConditions.ordered(argument, order -> order <= 0), true);
            case "$in" -> target.bind(ValueConditions.in(array(argument)), true);
            case "$nin" -> operator("$in", argument, target).negate();
            case "$not" ->
                (argument.isRegularExpression()
                                ? target.bind(ValueConditions.like(argument), true)
                                : operators(document(argument), target))
                        .negate();
            case "$exists" -> {
                Condition exists = target.bind(value -> Verdict.of(value != null), false);
                yield flag(argument) ? exists : exists.negate();
            }
            case "$type" -> target.bind(ValueConditions.type(argument), true);
            case "$mod" -> target.bind(ValueConditions.mod(array(argument)), true);
            case "$size" -> target.bind(ValueConditions.size(argument), false);
            case "$all" -> all(array(argument), target);
            case "$elemMatch" -> target.bind(elemMatch(document(argument)), false);
            default -> throw new Unsure();
        };
    }

    private static Condition all(BsonArray wanted, Target target) {
        if (wanted.isEmpty()) {
            return value -> Verdict.NO;
        }
        boolean elemMatches = startsWithDollar(wanted.get(0));
        List<Condition> all = new ArrayList<>();
        for (BsonValue each : wanted) {
            Unsure.unless(startsWithDollar(each) == elemMatches);
            Unsure.unless(!elemMatches || each.asDocument().keySet().equals(Set.of("$elemMatch")));
            all.add(elemMatches ? operators(each.asDocument(), target) : target.bind(ValueConditions.like(each), true));
        }
        return Condition.allOf(all);
    }

    private static Condition elemMatch(BsonDocument argument) {
        Condition element =
                isOperators(argument) ? operators(argument, (condition, elements) -> condition) : subdocument(argument);
        return value -> value != null && value.isArray() ? element.testAny(value.asArray()) : Verdict.NO;
    }

    private static Condition subdocument(BsonDocument argument) {
        Condition filter = filter(argument);
        return element -> {
            if (element != null && element.isArray()) {
                // Some plans take a nested array for a document with numbered fields.
                return Verdict.UNKNOWN;
            }
            return element != null && element.isDocument() ? filter.test(element) : Verdict.NO;
        };
    }

    private static BsonValue regex(BsonDocument operators) {
        BsonValue pattern = operators.get("$regex", new BsonString(""));
        if (pattern.isRegularExpression() && !operators.containsKey("$options")) {
            return pattern;
        }
        BsonValue options = operators.get("$options", new BsonString(""));
        Unsure.unless(pattern.isString() && options.isString());
        return new BsonRegularExpression(
                pattern.asString().getValue(), options.asString().getValue());
    }

    /** A boolean, or a number that stands for one. */
    static boolean flag(BsonValue value) {
        return value.isBoolean()
                ? value.asBoolean().getValue()
                : Numbers.whole(value).orElseThrow(Unsure::new) != 0;
    }

    private static BsonArray array(BsonValue value) {
        Unsure.unless(value.isArray());
        return value.asArray();
    }

    private static BsonDocument document(BsonValue value) {
        Unsure.unless(value.isDocument());
        return value.asDocument();
    }
}
