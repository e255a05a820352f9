package dev.pubsub;

import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Slice;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Packs an {@link Outbox}'s messages into batches, which are sent oldest first. The outbox guards it.
 *
 * <p>A backend pays for each slice, so a message joins the slice that its topic already has waiting, in whichever batch
 * that is. With many busy topics the batches thus take turns, each with some of the topics and all that has gathered
 * for them since their last turn. A topic's open slice is always its latest, which keeps its order.
 */
final class Drafts {
    /** Larger batches gain little, and hold up a single-threaded server for longer. */
    private static final int MAX_BYTES = 2 << 20;

    /** An empty queue takes a slice whole, so one must fit well within the default limit. */
    private static final int MAX_MESSAGES = 16_384;

    /** A plain backend pays for each message, and a batch that outlasts its deadline there fails for good. */
    private static final int MAX_PLAIN_MESSAGES = 4_096;

    /** Into how many batches, roughly, a large backlog's topics are split. */
    private static final int TURNS = 16;

    /** Past this, as in an outage, batches are filled. That bounds the round trips that turns can add. */
    private static final int MAX_TURNS = 24;

    private static final int MIN_TURN_SLICES = 8;

    /** A smaller backlog is not worth the calls. */
    private static final long SPLIT_FROM_BYTES = 512 << 10;

    private final String sender;
    private final IntSupplier maxPayload;
    private final int maxMessages;
    private final Draft.Totals totals;
    private final Deque<Draft> queue = new ArrayDeque<>();
    private Map<String, Draft.Part> open = new HashMap<>();
    private CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);
    private long sequence;
    private boolean inTurns;

    Drafts(String sender, Budget budget, IntSupplier maxPayload, boolean plain) {
        this.sender = sender;
        this.maxPayload = maxPayload;
        maxMessages = plain ? MAX_PLAIN_MESSAGES : MAX_MESSAGES;
        totals = new Draft.Totals(budget);
    }

    /** Turns pay only where calls are cheap. Without them, batches are as large as may be. */
    void takeTurns(boolean wanted) {
        inTurns = wanted;
    }

    /** Adds a message, charges it to the budget, and returns its future. */
    CompletableFuture<Void> addMessage(String topic, byte[] payload) {
        Draft.Part part = open.get(topic);
        if (part == null || !hasRoom(part.draft(), topic, payload)) {
            part = lastWithRoom(topic, payload).newPart(topic, Slice.Kind.MESSAGES);
            open.put(topic, part);
        }
        part.add(payload);
        Draft.Receipt stored = new Draft.Receipt(topic);
        part.draft().futures.add(stored);
        return stored;
    }

    void addHint(String topic, byte[] hint) {
        lastWithRoom(topic, hint).hintsOf(topic).add(hint);
    }

    /** Keeps what is added from now on in batches that wait for the future. Returns all that they wait for. */
    CompletableFuture<Void> holdLaterUntil(CompletableFuture<Void> released) {
        open = new HashMap<>();
        if (!queue.isEmpty()) {
            queue.getLast().seal();
        }
        gate = gate.isDone() ? released : CompletableFuture.allOf(gate, released);
        return gate;
    }

    /** From now on the draft is sent, and sent again, unchanged. */
    Batch seal(Draft draft) {
        Batch batch = draft.seal();
        if (draft == queue.peekLast()) {
            // Also lets go of a table that a flood has grown.
            open = new HashMap<>();
        } else {
            for (Slice slice : batch.slices()) {
                open.computeIfPresent(slice.topic(), (topic, part) -> part.draft() == draft ? null : part);
            }
        }
        return batch;
    }

    /** Removes it and gives back its budget. Returns false if it was removed before. */
    boolean remove(Draft draft) {
        if (!draft.isSealed()) {
            seal(draft);
        }
        boolean removed = queue.remove(draft);
        if (removed) {
            draft.release();
        }
        return removed;
    }

    @Nullable
    Draft first() {
        return queue.peekFirst();
    }

    /** The second, if waiting for more would save little. */
    @Nullable
    Draft ripeSecond() {
        if (queue.size() > 2) {
            return queue.stream().skip(1).findFirst().orElseThrow();
        }
        return queue.size() == 2 && queue.getLast().isRipe() ? queue.getLast() : null;
    }

    @Nullable
    Draft last() {
        return queue.peekLast();
    }

    List<Draft> all() {
        return List.copyOf(queue);
    }

    private Draft lastWithRoom(String topic, byte[] payload) {
        Draft last = queue.peekLast();
        if (last == null || hasItsShare(last) || !hasRoom(last, topic, payload)) {
            last = new Draft(sender, ++sequence, gate, totals);
            queue.add(last);
        }
        return last;
    }

    private boolean hasItsShare(Draft draft) {
        return inTurns
                && queue.size() < MAX_TURNS
                && totals.bytes >= SPLIT_FROM_BYTES
                && draft.slices() >= Math.max(MIN_TURN_SLICES, totals.slices / TURNS);
    }

    private boolean hasRoom(Draft draft, String topic, byte[] payload) {
        return draft.hasRoom(topic, payload, Math.min(MAX_BYTES, maxPayload.getAsInt()))
                && draft.futures.size() < maxMessages;
    }
}
