package dev.pubsub.live.bson;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Applies a find's projection: inclusions, exclusions and {@code $slice}. */
public final class Projector {
    private sealed interface Rule {}

    private enum Choice implements Rule {
        KEEP,
        DROP
    }

    private record Slice(UnaryOperator<List<BsonValue>> cut) implements Rule {}

    private record Fields(Map<String, Rule> rules) implements Rule {}

    private final Fields root = new Fields(new HashMap<>());
    private final Choice unnamed;

    private Projector(BsonDocument projection) {
        add("", projection);
        Rule id = root.rules().get("_id");
        // _id alone may go against the kind of the projection.
        if (id instanceof Choice) {
            root.rules().remove("_id");
        }
        boolean drops = uses(root, Choice.DROP);
        boolean keeps = uses(root, Choice.KEEP);
        Unsure.unless(!(keeps && drops));
        unnamed = keeps || (id == Choice.KEEP && !drops) ? Choice.DROP : Choice.KEEP;
        root.rules().put("_id", id == null ? Choice.KEEP : id);
    }

    /** A projector, or empty where only the server can project, as with expressions and {@code $elemMatch}. */
    public static Optional<Projector> compile(BsonDocument projection) {
        return Unsure.attempt(() -> new Projector(projection));
    }

    /** The document as the server would return it, or empty where only the server can tell. */
    public Optional<BsonDocument> apply(BsonDocument document) {
        return Unsure.attempt(() -> projectFields(document, root));
    }

    private void add(String prefix, BsonDocument projection) {
        projection.forEach((name, argument) -> {
            Unsure.unless(prefix.isEmpty() || name.indexOf('.') < 0);
            if (FilterCompiler.startsWithDollar(argument)) {
                BsonValue range = argument.asDocument().get("$slice");
                if (range == null || argument.asDocument().size() > 1) {
                    throw new Unsure();
                }
                put(FieldPath.parse(prefix + name), slice(range));
            } else if (argument.isDocument()) {
                Unsure.unless(!argument.asDocument().isEmpty());
                add(prefix + name + ".", argument.asDocument());
            } else {
                put(FieldPath.parse(prefix + name), FilterCompiler.flag(argument) ? Choice.KEEP : Choice.DROP);
            }
        });
    }

    private void put(FieldPath path, Rule rule) {
        Fields parent = root;
        for (int depth = 0; depth < path.length() - 1; depth++) {
            Rule next = parent.rules().computeIfAbsent(path.name(depth), name -> new Fields(new HashMap<>()));
            Unsure.unless(next instanceof Fields);
            parent = (Fields) next;
        }
        Unsure.unless(parent.rules().put(path.name(path.length() - 1), rule) == null);
    }

    private static Slice slice(BsonValue range) {
        if (!range.isArray()) {
            long count = Numbers.whole(range).orElseThrow(Unsure::new);
            return new Slice(values -> Lists.endOf(values, count));
        }
        Unsure.unless(range.asArray().size() == 2);
        long skip = Numbers.whole(range.asArray().get(0)).orElseThrow(Unsure::new);
        long limit = Numbers.whole(range.asArray().get(1)).orElse(0);
        Unsure.unless(limit > 0);
        return new Slice(values -> Lists.endOf(values.subList(Lists.offset(values, skip), values.size()), limit));
    }

    private static boolean uses(Rule rule, Choice choice) {
        return rule instanceof Fields fields
                ? fields.rules().values().stream().anyMatch(each -> uses(each, choice))
                : rule == choice;
    }

    private static boolean slices(Rule rule) {
        return rule instanceof Fields fields
                ? fields.rules().values().stream().anyMatch(Projector::slices)
                : rule instanceof Slice;
    }

    private BsonDocument projectFields(BsonDocument document, Fields fields) {
        BsonDocument result = new BsonDocument();
        document.forEach((name, value) -> {
            BsonValue kept = project(value, fields.rules().getOrDefault(name, unnamed));
            if (kept != null) {
                result.put(name, kept);
            }
        });
        return result;
    }

    private @Nullable BsonValue project(BsonValue value, Rule rule) {
        if (rule instanceof Slice slice) {
            return value.isArray()
                    ? new BsonArray(slice.cut().apply(value.asArray().getValues()))
                    : value;
        }
        if (!(rule instanceof Fields fields)) {
            return rule == Choice.KEEP ? value : null;
        }
        if (value.isDocument()) {
            return projectFields(value.asDocument(), fields);
        }
        if (!value.isArray()) {
            return project(value, unnamed);
        }
        BsonArray result = new BsonArray();
        for (BsonValue element : value.asArray()) {
            // Whether $slice reaches into an array of arrays depends on the server's engine.
            Unsure.unless(!element.isArray() || !slices(rule));
            BsonValue kept = project(element, rule);
            if (kept != null) {
                result.add(kept);
            }
        }
        return result;
    }
}
