package dev.pubsub.live.bson;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonNull;
import org.bson.BsonUndefined;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Orders documents as a sort specification does on the server. */
public final class Sorter {
    /** An empty array sorts just below null. */
    private static final BsonValue EMPTY_ARRAY = new BsonUndefined();

    private final FieldPath[] paths;
    private final boolean[] descending;

    private Sorter(BsonDocument sort) {
        paths = new FieldPath[sort.size()];
        descending = new boolean[sort.size()];
        int i = 0;
        for (Map.Entry<String, BsonValue> field : sort.entrySet()) {
            long direction = Numbers.whole(field.getValue()).orElse(0);
            Unsure.unless(direction == 1 || direction == -1);
            paths[i] = FieldPath.parse(field.getKey());
            descending[i++] = direction < 0;
        }
    }

    /** A sorter, or empty where the order is not in the documents, as with {@code $meta} and {@code $natural}. */
    public static Optional<Sorter> compile(BsonDocument sort) {
        return Unsure.attempt(() -> new Sorter(sort));
    }

    /** The document's place in the order, or empty where only the server can tell. */
    public Optional<Key> key(BsonDocument document) {
        return Unsure.attempt(() -> {
            BsonValue[] values = new BsonValue[paths.length];
            boolean sawArray = false;
            for (int i = 0; i < paths.length; i++) {
                List<BsonValue> candidates = new ArrayList<>(1);
                if (collect(document, paths[i], 0, candidates)) {
                    // The server pairs up the elements of two such fields, or refuses the sort.
                    Unsure.unless(!sawArray);
                    sawArray = true;
                }
                values[i] = descending[i]
                        ? Collections.max(candidates, BsonOrder::compare)
                        : Collections.min(candidates, BsonOrder::compare);
            }
            return new Key(values, descending);
        });
    }

    /** Adds at least one value that the document could sort by, and says whether the path met an array. */
    private static boolean collect(@Nullable BsonValue value, FieldPath path, int depth, List<BsonValue> candidates) {
        if (value != null && depth == path.length()) {
            Unsure.unless(BsonOrder.isSure(value));
            if (!value.isArray()) {
                candidates.add(value);
                return false;
            }
            candidates.addAll(value.asArray().isEmpty() ? List.of(EMPTY_ARRAY) : value.asArray());
            return true;
        }
        if (value instanceof BsonDocument document) {
            return collect(document.get(path.name(depth)), path, depth + 1, candidates);
        }
        if (value instanceof BsonArray array) {
            Unsure.unless(!array.isEmpty() && FieldPath.index(path.name(depth)) < 0);
            for (BsonValue element : array) {
                Unsure.unless(element.isDocument());
                collect(element, path, depth, candidates);
            }
            return true;
        }
        candidates.add(BsonNull.VALUE);
        return false;
    }

    /** A place in one sorter's order. */
    public static final class Key implements Comparable<Key> {
        private final BsonValue[] values;
        private final boolean[] descending;

        private Key(BsonValue[] values, boolean[] descending) {
            this.values = values;
            this.descending = descending;
        }

        @Override
        public int compareTo(Key other) {
            for (int i = 0; i < values.length; i++) {
                int order = BsonOrder.compare(values[i], other.values[i]);
                if (order != 0) {
                    return descending[i] ? -order : order;
                }
            }
            return 0;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key key && Arrays.equals(descending, key.descending) && compareTo(key) == 0;
        }

        @Override
        public int hashCode() {
            return ValueKey.of(new BsonArray(Arrays.asList(values))).hashCode();
        }

        @Override
        public String toString() {
            return Arrays.toString(values);
        }
    }
}
