package dev.pubsub.live;

import dev.pubsub.live.bson.Sorter;
import dev.pubsub.live.bson.ValueKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The first rows of a query, in order: those skipped, the result, and spares. It holds every match up to its boundary
 * and knows nothing beyond, so a row that sorts later is left out: unseen ones may come before it.
 */
final class Window {
    private static final Comparator<Row> ORDER = Comparator.comparing(row -> Objects.requireNonNull(row.key()));

    private final Plan plan;
    private final List<Row> rows;
    private final Map<ValueKey, Row> byId = new HashMap<>();
    private final Consumer<ValueKey> evicted;
    /** False where only the server knows the order. */
    private boolean sortable;

    private boolean complete;
    private Sorter.@Nullable Key boundary;
    private boolean outdated;

    Window(Plan plan, Plan.Fetched fetched, Consumer<ValueKey> evicted) {
        this.plan = plan;
        this.evicted = evicted;
        rows = new ArrayList<>(fetched.rows());
        rows.forEach(row -> byId.put(row.id(), row));
        complete = fetched.complete();
        sortable = rows.stream().allMatch(row -> row.key() != null) && (complete || !rows.isEmpty());
        if (sortable) {
            boundary = complete ? null : rows.get(rows.size() - 1).key();
            rows.sort(ORDER); // A find is no snapshot, so a row that changed meanwhile may be out of place.
        }
    }

    /** Whether {@link #result()} is right. If not, only the server can tell. */
    boolean isSound() {
        return !outdated && (complete || rows.size() >= plan.end());
    }

    boolean isSortable() {
        return sortable;
    }

    List<Row> result() {
        return List.copyOf(rows.subList(Math.min(plan.start(), rows.size()), Math.min(plan.end(), rows.size())));
    }

    Set<ValueKey> ids() {
        return byId.keySet();
    }

    @Nullable
    Row get(ValueKey id) {
        return byId.get(id);
    }

    /** Takes in a stored document's row, null if it does not match, and says whether that made a difference. */
    boolean put(ValueKey id, @Nullable Row row) {
        if (plan.skipsOnServer() || (row != null && !canPlace(row))) {
            outdated = true;
            return true;
        }
        Row old = byId.get(id);
        if (old != null && row != null && ORDER.compare(old, row) == 0) {
            boolean different = !old.looksLike(row);
            if (different) {
                rows.set(placeOf(id), row);
                byId.put(id, row);
            }
            return different;
        }
        remove(id);
        if (row == null
                || (boundary != null && Objects.requireNonNull(row.key()).compareTo(boundary) > 0)) {
            return old != null;
        }
        int place = Collections.binarySearch(rows, row, ORDER);
        rows.add(place < 0 ? -place - 1 : place, row);
        byId.put(id, row);
        if (rows.size() > plan.capacity()) {
            ValueKey last = rows.remove(rows.size() - 1).id();
            byId.remove(last);
            evicted.accept(last);
            complete = false;
            boundary = rows.get(rows.size() - 1).key();
        }
        return true;
    }

    /** As {@link #put}, but the server cannot order what it does not store: such a row keeps its place or goes last. */
    void putSynthetic(ValueKey id, @Nullable Row row) {
        if (row == null) {
            remove(id);
        } else if (canPlace(row)) {
            put(id, row);
        } else if (byId.containsKey(id)) {
            int place = placeOf(id);
            Row kept = new Row(id, rows.get(place).key(), row.shown());
            rows.set(place, kept);
            byId.put(id, kept);
        } else if (complete) {
            rows.add(row);
            byId.put(id, row);
            sortable = false;
        }
    }

    private boolean canPlace(Row row) {
        return sortable && row.key() != null;
    }

    private void remove(ValueKey id) {
        if (byId.containsKey(id)) {
            rows.remove(placeOf(id));
            byId.remove(id);
        }
    }

    private int placeOf(ValueKey id) {
        if (sortable) {
            return Collections.binarySearch(rows, byId.get(id), ORDER);
        }
        int place = 0;
        while (!rows.get(place).id().equals(id)) {
            place++;
        }
        return place;
    }
}
