package dev.pubsub.live;

import dev.pubsub.live.bson.ValueKey;
import java.util.Set;

/** Which results hold each document, and so must hear when it stops matching. For the reader's thread. */
final class Holders {
    private final SetMap<ValueKey, Result> byId = new SetMap<>();

    Set<Result> of(ValueKey id) {
        return byId.get(id);
    }

    void set(ValueKey id, Result result, boolean holds) {
        if (holds) {
            byId.add(id, result);
        } else {
            byId.remove(id, result);
        }
    }

    /** The row with another result's copy of its document, where that is the same. */
    Row share(Row row) {
        Set<Result> others = of(row.id());
        Row other = others.isEmpty() ? null : others.iterator().next().row(row.id());
        return other != null && other.looksLike(row) ? new Row(other.id(), row.key(), other.shown()) : row;
    }
}
