package dev.pubsub;

import dev.pubsub.internal.Serial;
import dev.pubsub.spi.Batch;
import dev.pubsub.spi.RefusedException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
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
    private final Backend backend;
    private final Context context;
    /** Keeps sends in order, and turns a link that answers at once from recursion into a loop. */
    private final Serial sender;

    private final Drafts drafts;
    private @Nullable Session session;
    private @Nullable PubSubException lastFailure;
    private boolean unreported;
    private long messages;
    private long storedBatches;
    private int inFlight;
    /** Whether a {@link #send} is on its way, so that a broadcast need not ask for one. A new link always brings one. */
    private boolean called;

    /** The link on which a broadcaster is to ask for that, once it holds no lock. */
    private final AtomicReference<@Nullable Session> due = new AtomicReference<>();

    private boolean pipelines;
    private boolean closed;

    Outbox(Backend backend, Context context) {
        this.backend = backend;
        this.context = context;
        sender = context.newSerial();
        drafts = new Drafts(backend.sender, backend.budget, backend::maxPayload, backend.plain);
    }

    /** Takes ownership of the payload. The caller then calls {@link #sendIfDue}, holding no lock. */
    synchronized CompletableFuture<Void> add(String topic, byte[] payload) {
        if (closed) {
            throw Context.closed("broadcast to " + Text.quote(topic));
        }
        CompletableFuture<Void> stored = drafts.addMessage(topic, payload);
        messages++;
        noteIfDue();
        return stored;
    }

    void addHint(String topic, byte[] hint) {
        synchronized (this) {
            if (!closed) {
                drafts.addHint(topic, hint);
                noteIfDue();
            }
        }
        sendIfDue();
    }

    void holdLaterMessagesUntil(CompletableFuture<Void> released) {
        CompletableFuture<Void> gate;
        synchronized (this) {
            gate = drafts.holdLaterUntil(released);
        }
        gate.thenRunAsync(this::send, sender);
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
        Draft last = drafts.last();
        return last == null ? CompletableFuture.completedFuture(null) : last.settled;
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
        drafts.all().forEach(draft -> fail(draft, reason, cause));
    }

    synchronized void close(String reason) {
        closed = true;
        fail(reason, null);
    }

    private void noteIfDue() {
        if (!called && (inFlight == 0 || (inFlight == 1 && pipelines && drafts.ripeSecond() != null))) {
            called = true;
            due.set(session);
        }
    }

    void sendIfDue() {
        Session link = due.get() == null ? null : due.getAndSet(null);
        if (link != null) {
            link.onSendingThread(() -> sender.execute(this::send));
        }
    }

    private void send() {
        Session link;
        Draft draft;
        Batch batch;
        boolean behind;
        boolean more;
        synchronized (this) {
            called = false;
            link = session;
            draft = link == null || !link.isOpen() ? null : next(link);
            if (link == null || draft == null || !draft.gate.isDone()) {
                return;
            }
            behind = inFlight++ > 0;
            draft.sentOn = link;
            batch = drafts.seal(draft);
            drafts.takeTurns(pipelines && link.isNear());
            more = next(link) != null;
        }
        link.transfer(open -> behind ? open.broadcastBehind(batch) : open.broadcast(batch))
                .whenComplete((unused, failure) -> answered(draft, behind, failure));
        if (more) {
            sender.execute(this::send);
        }
    }

    private @Nullable Draft next(Session link) {
        Draft first = drafts.first();
        if (inFlight == 0) {
            return first;
        }
        return inFlight == 1 && pipelines && first != null && first.sentOn == link ? drafts.ripeSecond() : null;
    }

    private void answered(Draft draft, boolean behind, @Nullable Throwable failure) {
        synchronized (this) {
            inFlight--;
            draft.sentOn = null;
            if (failure == null) {
                stored(draft);
            } else if (failure instanceof RefusedException refusal) {
                // One that went behind may have been refused for the first one's sake, so it gets a turn in front.
                if (!behind) {
                    refused(draft, refusal);
                }
            } else if (backend.plain) {
                fail(draft, "it may or may not have been published: " + Backend.describe(failure), failure);
            }
        }
        sender.execute(this::send);
    }

    private void stored(Draft draft) {
        storedBatches += draft.futures.isEmpty() ? 0 : 1;
        if (drafts.remove(draft)) {
            complete(draft.futures, null);
            draft.settled.complete(null);
        }
    }

    private void refused(Draft draft, RefusedException refusal) {
        List<String> all = draft.topics();
        List<String> named = all.stream().filter(refusal.topics()::contains).toList();
        if (named.isEmpty() || named.size() == all.size() || draft.settled.isDone()) {
            fail(draft, Backend.describe(refusal), refusal);
            return;
        }
        noteLostHints(draft, refusal.topics()::contains);
        fail(draft.takeOut(refusal.topics()), named, Backend.describe(refusal), refusal);
        if (backend.plain) {
            stored(draft);
        }
    }

    private void fail(Draft draft, String reason, @Nullable Throwable cause) {
        if (drafts.remove(draft)) {
            noteLostHints(draft, topic -> true);
            fail(draft.futures, draft.topics(), reason, cause);
            draft.settled.complete(null);
        }
    }

    private void noteLostHints(Draft draft, Predicate<String> topics) {
        if (backend.presence != null) {
            draft.hints(topics).forEach(backend.presence::ownHintLost);
        }
    }

    private void fail(List<Draft.Receipt> futures, List<String> topics, String reason, @Nullable Throwable cause) {
        if (futures.isEmpty()) {
            return;
        }
        String others = topics.size() > 1 ? " and " + (topics.size() - 1) + " more topics" : "";
        PubSubException failure = new PubSubException(
                "Cannot broadcast to " + Text.quote(topics.get(0)) + others + " on " + backend.server + ": " + reason,
                cause);
        lastFailure = failure;
        unreported = true;
        complete(futures, failure);
        Reporter.LOG.error("{} ({} messages)", failure.getMessage(), futures.size());
    }

    private void complete(List<Draft.Receipt> futures, @Nullable PubSubException failure) {
        messages -= futures.size();
        context.completions.complete(futures, null, failure);
    }
}
