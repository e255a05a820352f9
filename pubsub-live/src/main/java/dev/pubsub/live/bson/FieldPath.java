package dev.pubsub.live.bson;

import dev.pubsub.live.bson.Matcher.Verdict;
import java.util.Arrays;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** A dotted path, and the way that a filter follows it through documents and arrays. */
final class FieldPath {
    private static final int MAX_DEPTH = 100;

    private final String[] names;

    private FieldPath(String[] names) {
        this.names = names;
    }

    /** Unsure of empty names, operators, and numbers such as 01 that not every plan takes for an index. */
    static FieldPath parse(String path) {
        String[] names = path.split("\\.", -1);
        Unsure.unless(names.length <= MAX_DEPTH);
        for (String name : names) {
            Unsure.unless(!name.isEmpty() && name.charAt(0) != '$' && (!isDigits(name) || index(name) >= 0));
        }
        return new FieldPath(names);
    }

    /** The array index that a name stands for, or -1. */
    static int index(String name) {
        boolean plain = isDigits(name) && name.length() <= 9 && (name.length() == 1 || name.charAt(0) != '0');
        return plain ? Integer.parseInt(name) : -1;
    }

    private static boolean isDigits(String name) {
        for (int i = 0; i < name.length(); i++) {
            if (name.charAt(i) < '0' || name.charAt(i) > '9') {
                return false;
            }
        }
        return !name.isEmpty();
    }

    int length() {
        return names.length;
    }

    String name(int depth) {
        return names[depth];
    }

    /** Whether this path is the other one or leads to it. */
    boolean covers(FieldPath other) {
        return length() <= other.length() && Arrays.equals(names, 0, length(), other.names, 0, length());
    }

    /** The one value at this path as an update sees it, where only an index leads into an array. */
    @Nullable
    BsonValue valueIn(BsonValue root) {
        BsonValue value = root;
        for (String name : names) {
            value = child(value, name);
        }
        return value;
    }

    /** Whether the path runs into a value that cannot hold its next name. */
    boolean isBlocked(BsonValue root) {
        BsonValue value = root;
        for (String name : names) {
            if (value != null && !value.isDocument() && !(value.isArray() && index(name) >= 0)) {
                return true;
            }
            value = child(value, name);
        }
        return false;
    }

    boolean crossesArray(BsonValue root) {
        BsonValue value = root;
        for (String name : names) {
            if (value instanceof BsonArray) {
                return true;
            }
            value = child(value, name);
        }
        return false;
    }

    static @Nullable BsonValue child(@Nullable BsonValue parent, String name) {
        if (parent instanceof BsonArray array) {
            int index = index(name);
            return index >= 0 && index < array.size() ? array.get(index) : null;
        }
        return parent instanceof BsonDocument document ? document.get(name) : null;
    }

    /**
     * Whether any value at this path meets the condition.
     *
     * @param elements whether an array at the end of the path also stands for each of its elements
     */
    Verdict anyMatch(@Nullable BsonValue document, Condition condition, boolean elements) {
        return follow(document, 0, condition, elements);
    }

    private Verdict follow(@Nullable BsonValue start, int from, Condition condition, boolean elements) {
        BsonValue value = start;
        for (int depth = from; depth < names.length && value != null; depth++) {
            if (value.isArray()) {
                return throughArray(value.asArray(), depth, condition, elements);
            }
            value = value.isDocument() ? value.asDocument().get(names[depth]) : null;
        }
        Verdict whole = condition.test(value);
        return elements && whole != Verdict.YES && value != null && value.isArray()
                ? whole.or(condition.testAny(value.asArray()))
                : whole;
    }

    private Verdict throughArray(BsonArray array, int depth, Condition condition, boolean elements) {
        int index = index(names[depth]);
        // Whether a dead end inside an array counts as a missing field depends on the version and the plan.
        boolean deadEnd = array.isEmpty();
        Verdict verdict = Verdict.NO;
        int position = 0;
        for (BsonValue element : array) {
            if (element.isDocument() && (index < 0 || element.asDocument().containsKey(names[depth]))) {
                Verdict inside = follow(element, depth, condition, elements);
                verdict = verdict.or(index < 0 ? inside : inside.doubted());
            } else {
                deadEnd = true;
            }
            if (position++ == index) {
                verdict = verdict.or(atIndex(element, depth + 1, condition, elements));
            }
            if (verdict == Verdict.YES) {
                return verdict;
            }
        }
        return deadEnd ? verdict.or(condition.test(null).doubted()) : verdict;
    }

    private Verdict atIndex(BsonValue element, int depth, Condition condition, boolean elements) {
        if (depth == names.length) {
            Verdict whole = condition.test(element);
            return element.isArray()
                    ? whole.or(condition.testAny(element.asArray()).doubted())
                    : whole;
        }
        if (element.isArray()) {
            return Verdict.UNKNOWN;
        }
        return element.isDocument()
                ? follow(element, depth, condition, elements)
                : condition.test(null).doubted();
    }

    @Override
    public String toString() {
        return String.join(".", names);
    }
}
