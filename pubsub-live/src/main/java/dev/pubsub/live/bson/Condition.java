package dev.pubsub.live.bson;

import dev.pubsub.live.bson.Matcher.Verdict;
import java.util.List;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** A three-valued test of a value, where null stands for a missing field. */
@FunctionalInterface
interface Condition {
    Verdict test(@Nullable BsonValue value);

    default Condition negate() {
        return value -> test(value).not();
    }

    default Verdict testAny(List<BsonValue> values) {
        Verdict verdict = Verdict.NO;
        for (BsonValue value : values) {
            verdict = verdict.or(test(value));
            if (verdict == Verdict.YES) {
                break;
            }
        }
        return verdict;
    }

    static Condition anyOf(List<Condition> conditions) {
        return decidedBy(Verdict.YES, conditions);
    }

    static Condition allOf(List<Condition> conditions) {
        return decidedBy(Verdict.NO, conditions);
    }

    private static Condition decidedBy(Verdict decisive, List<Condition> conditions) {
        if (conditions.size() == 1) {
            return conditions.get(0);
        }
        Condition[] all = conditions.toArray(Condition[]::new);
        return value -> {
            Verdict result = decisive.not();
            for (Condition condition : all) {
                Verdict verdict = condition.test(value);
                if (verdict == decisive) {
                    return verdict;
                }
                if (verdict == Verdict.UNKNOWN) {
                    result = verdict;
                }
            }
            return result;
        };
    }
}
