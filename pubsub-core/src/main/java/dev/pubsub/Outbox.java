package dev.pubsub;

import dev.pubsub.internal.Serial;
import dev.pubsub.spi.Batch;
import dev.pubsub.spi.RefusedException;
import dev.pubsub.spi.Slice;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a partition's accepted messages until the backend has them.
 *
 * <p>A batch is sent when the one before is answered, and after a fault it is sent again unchanged, so batches can
 * neither overtake each other nor be stored twice. What arrives meanwhile is the next batch: no timer delays a lone
 * message. Under a flood a second batch may follow at once, on a link that stores it only after the first. The monitor
 * guards the fields and is never held while sending.
 */
final class Outbox {
    /** Larger batches gain little, and hold up a single-threaded server for longer. */
    private static final int MAX_BATCH_BYTES = 2 << 20;

    /** An empty queue takes a slice whole, so one must fit well within the default limit. */
    private static final int MAX_MESSAGES = 16_384;

    /** A plain backend pays for each message, and a batch that outlasts its deadline there fails for good. */
    private static final int MAX_PLAIN_MESSAGES = 4_096;

    private final Backend backend;
    private final Context context;
    /** Keeps sends in order, and turns a link that answers at once from recursion into a loop. */
    private final Serial sender;

    private final Deque<Draft> drafts = new ArrayDeque<>();
    private @Nullable Session session;
    private @Nullable PubSubException lastFailure;
    private boolean unreported;
    private CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);
    private long sequence;
    private long messages;
    private long storedBatches;
    private int inFlight;
    /** Whether something may be ready to send. It spares most broadcasts a look. */
    private volatile boolean due;

    private boolean pipelines;
    private boolean closed;

    Outbox(Backend backend, Context context) {
        this.backend = backend;
        this.context = context;
        sender = context.newSerial();
    }

    /** Takes ownership of the payload. The caller then calls {@link #sendIfDue}, holding no lock. */
    CompletableFuture<Void> add(String topic, byte[] payload) {
        CompletableFuture<Void> stored = new CompletableFuture<>();
        if (!add(topic, Slice.Kind.MESSAGES, payload, stored)) {
            throw Context.closed("broadcast to " + Text.quote(topic));
        }
        return stored;
    }

    void addHint(String topic, byte[] hint) {
        add(topic, Slice.Kind.PRESENCE, hint, null);
        sendIfDue();
    }

    void holdLaterMessagesUntil(CompletableFuture<Void> released) {
        CompletableFuture<Void> all;
        synchronized (this) {
            if (!drafts.isEmpty()) {
                drafts.getLast().seal();
            }
            all = gate.isDone() ? released : CompletableFuture.allOf(gate, released);
            gate = all;
        }
        all.thenRunAsync(this::send, sender);
    }

    synchronized long messages() {
        return messages;
    }

    /** Rises whenever a batch of messages is stored. */
    synchronized long storedBatches() {
        return storedBatches;
    }

    /** Completes when all that was accepted so far is stored or has failed. */
    synchronized CompletableFuture<Void> settled() {
        return drafts.isEmpty() ? CompletableFuture.completedFuture(null) : drafts.getLast().settled;
    }

    synchronized @Nullable PubSubException lastFailure() {
        return lastFailure;
    }

    /** The last failure, unless it is the one that the caller knew and somebody has been told of it. */
    synchronized @Nullable PubSubException takeFailure(@Nullable PubSubException known) {
        boolean news = unreported || lastFailure != known;
        unreported = false;
        return news ? lastFailure : null;
    }

    void linkJoined(Session joined) {
        synchronized (this) {
            session = joined;
            pipelines = joined.pipelines();
        }
        sender.execute(this::send);
    }

    /** Fails all that is kept. */
    synchronized void fail(String reason, @Nullable Throwable cause) {
        List.copyOf(drafts).forEach(draft -> fail(draft, reason, cause));
    }

    synchronized void close(String reason) {
        closed = true;
        fail(reason, null);
    }

    private synchronized boolean add(
            String topic, Slice.Kind kind, byte[] payload, @Nullable CompletableFuture<Void> stored) {
        if (closed) {
            return false;
        }
        Draft draft = drafts.peekLast();
        if (draft == null
                || !draft.hasRoom(topic, payload, Math.min(MAX_BATCH_BYTES, backend.maxPayload()))
                || draft.futures.size() == (backend.plain ? MAX_PLAIN_MESSAGES : MAX_MESSAGES)) {
            draft = new Draft(backend.sender, ++sequence, gate);
            drafts.add(draft);
        }
        backend.budget.charge(draft.add(topic, kind, payload));
        if (stored != null) {
            draft.futures.add(stored);
            messages++;
        }
        if (inFlight == 0 || (inFlight == 1 && pipelines && draft.isRipe())) {
            due = true;
        }
        return true;
    }

    void sendIfDue() {
        if (due) {
            sender.execute(this::send);
        }
    }

    private void send() {
        Session link;
        Draft draft;
        Batch batch;
        boolean behind;
        synchronized (this) {
            due = false;
            link = session;
            draft = link == null || !link.isOpen() ? null : next(link);
            if (link == null || draft == null || !draft.gate.isDone()) {
                return;
            }
            behind = inFlight++ > 0;
            draft.sentOn = link;
            batch = draft.seal();
        }
        link.transfer(open -> behind ? open.broadcastBehind(batch) : open.broadcast(batch))
                .whenComplete((unused, failure) -> answered(draft, failure));
    }

    private @Nullable Draft next(Session link) {
        Draft first = drafts.peek();
        if (inFlight == 0) {
            return first;
        }
        boolean roomBehind = inFlight == 1 && pipelines && first != null && first.sentOn == link;
        return roomBehind
                ? drafts.stream()
                        .skip(1)
                        .limit(1)
                        .filter(Draft::isRipe)
                        .findAny()
                        .orElse(null)
                : null;
    }

    private void answered(Draft draft, @Nullable Throwable failure) {
        synchronized (this) {
            inFlight--;
            draft.sentOn = null;
            if (failure == null) {
                storedBatches += draft.futures.isEmpty() ? 0 : 1;
                settle(draft, null);
            } else if (failure instanceof RefusedException) {
                fail(draft, Backend.describe(failure), failure);
            } else if (backend.plain) {
                fail(draft, "it may or may not have been published: " + Backend.describe(failure), failure);
            }
        }
        sender.execute(this::send);
    }

    private void fail(Draft draft, String reason, @Nullable Throwable cause) {
        PubSubException failure = new PubSubException(
                "Cannot broadcast to " + draft.describe() + " on " + backend.server + ": " + reason, cause);
        if (settle(draft, failure) && !draft.futures.isEmpty()) {
            Reporter.LOG.error("{} ({} messages)", failure.getMessage(), draft.futures.size());
        }
    }

    /** Returns false if it was settled before. */
    private boolean settle(Draft draft, @Nullable PubSubException failure) {
        if (!drafts.remove(draft)) {
            return false;
        }
        if (failure != null && !draft.futures.isEmpty()) {
            lastFailure = failure;
            unreported = true;
        }
        messages -= draft.futures.size();
        backend.budget.release(draft.cost());
        context.completions.complete(draft.futures, null, failure);
        draft.settled.complete(null);
        return true;
    }
}
