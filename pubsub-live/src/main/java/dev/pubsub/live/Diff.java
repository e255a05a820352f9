package dev.pubsub.live;

import dev.pubsub.live.bson.ValueKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds few edits that turn one list of rows into another, in O(n log n). */
final class Diff {
    /** Each index holds for the list as the edits before it have left it. */
    interface Edits {
        void added(Row row, int index);

        void changed(Row before, Row after);

        void moved(Row row, int from, int to);

        void removed(Row row);
    }

    private Diff() {}

    /** Reports the edits, and says whether there were any. */
    static boolean between(List<Row> before, List<Row> after, Edits edits) {
        int shorter = Math.min(before.size(), after.size());
        int head = 0;
        while (head < shorter && before.get(head).looksLike(after.get(head))) {
            head++;
        }
        int tail = 0;
        while (head + tail < shorter
                && before.get(before.size() - 1 - tail).looksLike(after.get(after.size() - 1 - tail))) {
            tail++;
        }
        List<Row> old = before.subList(head, before.size() - tail);
        List<Row> now = after.subList(head, after.size() - tail);
        if (old.size() == 1
                && now.size() == 1
                && old.get(0).id().equals(now.get(0).id())) {
            edits.changed(old.get(0), now.get(0)); // The usual case needs none of the tables.
        } else {
            edit(old, now, head, edits);
        }
        return !old.isEmpty() || !now.isEmpty();
    }

    /**
     * Each old row has a slot, numbered from 1. Rows that stay keep theirs, and every other is put into the slot of the
     * last that stayed, so an index is the number of rows in the slots before.
     */
    private static void edit(List<Row> old, List<Row> now, int offset, Edits edits) {
        Set<ValueKey> remaining = new HashSet<>();
        now.forEach(row -> remaining.add(row.id()));
        Map<ValueKey, Integer> slotOf = new HashMap<>();
        Counts counts = new Counts(old.size() + 1);
        for (int slot = 1; slot <= old.size(); slot++) {
            Row row = old.get(slot - 1);
            if (remaining.contains(row.id())) {
                slotOf.put(row.id(), slot);
                counts.add(slot, 1);
            } else {
                edits.removed(row);
            }
        }
        int[] slots =
                now.stream().mapToInt(row -> slotOf.getOrDefault(row.id(), 0)).toArray();
        boolean[] stays = staying(old, now, slots);
        int anchor = 0;
        for (int i = 0; i < slots.length; i++) {
            Row row = now.get(i);
            int slot = slots[i];
            if (slot == 0) {
                edits.added(row, offset + counts.before(anchor + 1));
                counts.add(anchor, 1);
                continue;
            }
            if (!old.get(slot - 1).looksLike(row)) {
                edits.changed(old.get(slot - 1), row);
            }
            if (stays[i]) {
                anchor = slot;
            } else {
                int from = counts.before(slot);
                counts.add(slot, -1);
                edits.moved(row, offset + from, offset + counts.before(anchor + 1));
                counts.add(anchor, 1);
            }
        }
    }

    /** The heaviest run of rising slots. Untouched rows weigh more, so the row that changed is the one that moves. */
    @SuppressWarnings("ReferenceEquality")
    private static boolean[] staying(List<Row> old, List<Row> now, int[] slots) {
        // Runs are named by their last row, counted from 1; 0 is the empty run. "best" is a Fenwick tree of maxima.
        long[] weight = new long[slots.length + 1];
        int[] previous = new int[slots.length + 1];
        int[] best = new int[old.size() + 1];
        int heaviest = 0;
        for (int run = 1; run <= slots.length; run++) {
            int slot = slots[run - 1];
            if (slot == 0) {
                continue;
            }
            for (int node = slot - 1; node > 0; node -= node & -node) {
                previous[run] = weight[best[node]] > weight[previous[run]] ? best[node] : previous[run];
            }
            Row was = old.get(slot - 1);
            Row is = now.get(run - 1);
            weight[run] = weight[previous[run]] + (was == is ? 4 : was.looksLike(is) ? 3 : 2);
            for (int node = slot; node < best.length; node += node & -node) {
                best[node] = weight[run] > weight[best[node]] ? run : best[node];
            }
            heaviest = weight[run] > weight[heaviest] ? run : heaviest;
        }
        boolean[] stays = new boolean[slots.length];
        for (int run = heaviest; run > 0; run = previous[run]) {
            stays[run - 1] = true;
        }
        return stays;
    }

    /** A Fenwick tree of how many rows each slot has. */
    private static final class Counts {
        private final int[] tree;

        Counts(int slots) {
            tree = new int[slots + 1];
        }

        void add(int slot, int rows) {
            for (int node = slot + 1; node < tree.length; node += node & -node) {
                tree[node] += rows;
            }
        }

        int before(int slot) {
            int rows = 0;
            for (int node = slot; node > 0; node -= node & -node) {
                rows += tree[node];
            }
            return rows;
        }
    }
}
