package dev.pubsub.live.bson;

import dev.pubsub.PubSubException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonNull;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Applies update operators to a document in memory. */
public final class Updater {
    /** The server's limit on the nulls that setting a far index may add to an array. */
    private static final int MAX_PADDING = 1_500_000;

    /** One operator on one path. A {@code $rename} is two steps, and the one that writes names its source. */
    private record Step(
            String operator,
            FieldPath path,
            Edits.Edit edit,
            @Nullable FieldPath source) {}

    private final List<Step> steps;

    private Updater(List<Step> steps) {
        this.steps = steps;
    }

    /**
     * An updater for a document of update operators.
     *
     * @throws PubSubException naming the unsupported operator or the bad argument
     */
    public static Updater compile(BsonDocument update) {
        if (update.isEmpty()) {
            throw new PubSubException("An update needs at least one operator, such as $set");
        }
        List<Step> steps = new ArrayList<>();
        update.forEach((operator, fields) -> {
            if (!Edits.OPERATORS.contains(operator)) {
                throw new PubSubException("Cannot apply '" + operator + "' in memory: the update operators are "
                        + String.join(", ", Edits.OPERATORS));
            }
            if (!fields.isDocument()) {
                throw new PubSubException(operator + " needs a document of fields, not " + Edits.describe(fields));
            }
            fields.asDocument().forEach((path, argument) -> {
                try {
                    steps.addAll(steps(operator, path(path), argument));
                } catch (IllegalArgumentException e) {
                    throw refusal(operator, path, e);
                }
            });
        });
        // The server adds new fields in the order of their names. It also puts overlapping paths side by side.
        steps.sort((a, b) -> compare(a.path(), b.path()));
        for (int i = 1; i < steps.size(); i++) {
            if (steps.get(i - 1).path().covers(steps.get(i).path())) {
                throw new PubSubException("An update cannot change both '"
                        + steps.get(i - 1).path() + "' and '" + steps.get(i).path() + "'");
            }
        }
        return new Updater(steps);
    }

    private static List<Step> steps(String operator, FieldPath path, BsonValue argument) {
        Step step = new Step(operator, path, Edits.of(operator, argument), null);
        if (!operator.equals("$rename")) {
            return List.of(step);
        }
        Edits.require(argument.isString(), "the new name must be a string");
        return List.of(step, new Step(operator, path(argument.asString().getValue()), step.edit(), path));
    }

    private static FieldPath path(String path) {
        return Unsure.attempt(() -> FieldPath.parse(path))
                .orElseThrow(() -> new IllegalArgumentException(
                        "a path takes field names and array indexes, with no positional operator or empty name"));
    }

    private static int compare(FieldPath a, FieldPath b) {
        for (int depth = 0; depth < Math.min(a.length(), b.length()); depth++) {
            int left = FieldPath.index(a.name(depth));
            int right = FieldPath.index(b.name(depth));
            // Indexes go by value, ahead of names.
            int order = left >= 0 || right >= 0
                    ? Integer.compareUnsigned(left, right)
                    : BsonOrder.compareText(a.name(depth), b.name(depth));
            if (order != 0) {
                return order;
            }
        }
        return Integer.compare(a.length(), b.length());
    }

    /**
     * The updated document.
     *
     * @throws PubSubException where the server would refuse too, as for {@code $inc} of a string or a new {@code _id}
     */
    public BsonDocument apply(BsonDocument document) {
        BsonValue result = document;
        for (Step step : steps) {
            try {
                result = apply(step, document, result);
            } catch (IllegalArgumentException | ArithmeticException e) {
                throw refusal(step.operator(), step.path().toString(), e);
            }
        }
        BsonValue id = document.get("_id");
        if (id != null && !id.equals(result.asDocument().get("_id"))) {
            throw new PubSubException("An update cannot change a document's _id");
        }
        return result.asDocument();
    }

    private static BsonValue apply(Step step, BsonDocument original, BsonValue current) {
        Edits.Edit edit = step.edit();
        if (step.source() != null) {
            requireOpen(step.source(), current);
            BsonValue moved = step.source().valueIn(original);
            if (moved == null) {
                return current;
            }
            Edits.require(
                    !step.source().crossesArray(original) && !step.path().crossesArray(original),
                    "a field inside an array cannot be renamed");
            edit = old -> moved;
        }
        if (!step.operator().equals("$unset")) {
            requireOpen(step.path(), current);
        }
        return Objects.requireNonNull(rewrite(current, step.path(), 0, edit));
    }

    private static void requireOpen(FieldPath path, BsonValue document) {
        Edits.require(!path.isBlocked(document), "the path runs into a value that cannot hold the next field");
    }

    /** Copies only the documents and arrays along the path, and returns the same value if nothing changed. */
    @SuppressWarnings("ReferenceEquality")
    private static @Nullable BsonValue rewrite(@Nullable BsonValue value, FieldPath path, int depth, Edits.Edit edit) {
        if (depth == path.length()) {
            return edit.apply(value);
        }
        String name = path.name(depth);
        BsonValue before = FieldPath.child(value, name);
        BsonValue after = rewrite(before, path, depth + 1, edit);
        if (after == before) {
            return value;
        }
        if (value == null || value.isDocument()) {
            BsonDocument copy = new BsonDocument();
            if (value != null) {
                copy.putAll(value.asDocument());
            }
            copy.compute(name, (key, old) -> after);
            return copy;
        }
        int index = FieldPath.index(name);
        BsonArray copy = new BsonArray(value.asArray().getValues());
        Edits.require(index - copy.size() <= MAX_PADDING, "the index is too far past the end of the array");
        while (copy.size() <= index) {
            copy.add(BsonNull.VALUE);
        }
        copy.set(index, after == null ? BsonNull.VALUE : after);
        return copy;
    }

    private static PubSubException refusal(String operator, String path, RuntimeException cause) {
        return new PubSubException("Cannot apply " + operator + " to '" + path + "': " + cause.getMessage(), cause);
    }
}
