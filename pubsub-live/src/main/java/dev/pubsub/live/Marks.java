package dev.pubsub.live;

import dev.pubsub.live.Event.Op;
import dev.pubsub.live.bson.ValueKey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.bson.BsonDocument;

/** The events that wait for the reader, folded by id and bounded. Its owner guards it. */
final class Marks {
    private static final int MAX_MARKS = 200_000;
    private static final long MAX_DOCUMENT_BYTES = 32 << 20;

    /** An event and where it was heard. */
    record Mark(Listener via, Event event) {}

    final Map<ValueKey, List<Mark>> byId = new LinkedHashMap<>();
    /** The topics whose events did not fit. */
    final Set<Listener> overflowed = new HashSet<>();

    private final CollectionConfig config;
    private int count;
    private int events;
    private long documentBytes;

    Marks(CollectionConfig config) {
        this.config = config;
    }

    void add(Mark mark) {
        Listener via = mark.via();
        events += mark.event().op() == Op.HINT ? 0 : 1;
        // Documents that the reader will not look at must not pile up.
        boolean needed = mark.event().synthetic() || config.carriesDocuments();
        Event event = mark.event().with(needed ? mark.event().document() : null, null);
        BsonDocument carried = event.update() != null ? event.update() : event.document();
        documentBytes += carried == null ? 0 : Documents.bytes(carried).remaining();
        if (count >= MAX_MARKS || documentBytes > MAX_DOCUMENT_BYTES) {
            overflowed.add(via);
            return;
        }
        List<Mark> marks = byId.computeIfAbsent(event.requireId(), id -> new ArrayList<>(2));
        count -= marks.size();
        if (event.isHint()) {
            marks.removeIf(
                    earlier -> earlier.via().equals(via) && earlier.event().isHint());
        } else if (!event.synthetic() && !marks.isEmpty()) {
            if (marks.stream().anyMatch(earlier -> countsForOthers(earlier, mark))) {
                event = event.bare(); // Counts for every query, so it can stand for both.
            }
            marks.removeIf(earlier -> earlier.via().equals(via));
        }
        marks.add(new Mark(via, event));
        count += marks.size();
    }

    /** Whether a query might take the earlier of two real changes from this topic, and the later from another. */
    private static boolean countsForOthers(Mark earlier, Mark later) {
        List<String> topics = later.event().topics();
        return earlier.via().equals(later.via())
                && !earlier.event().synthetic()
                && !earlier.event().isHint()
                && !topics.isEmpty()
                && !topics.equals(earlier.event().topics());
    }

    /** How many were added, before any folding. A write and its hint count as one. */
    int events() {
        return events;
    }

    boolean isEmpty() {
        return byId.isEmpty() && overflowed.isEmpty();
    }
}
