package dev.pubsub;

import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A subscription's bounded queue. A subclass is its one consumer, which pairs each {@link #take} with a {@link #finish}.
 *
 * <p>The monitor guards all but the volatile fields, and is never held while user code runs. {@code awake} is true from
 * the moment that somebody takes on the duty to call {@link #wake} until the consumer finds nothing to take.
 */
abstract class Mailbox {
    /** How long a broadcaster waits for a whole run to finish before it asks for room message by message. */
    private static final long ROOM_POLL_MILLIS = 5;

    private static final String NO_LOG =
            "the subscription's queue was full, and the adapter has no log to catch up from";

    final Context context;
    final Subscriber owner;
    final Options options;
    /** Null unless log-fed. */
    final @Nullable Checkpoint checkpoint;
    /** Its place in its {@link Audience}, which guards it. */
    int slot;
    /** Asks the consumer to finish after the current message: the mailbox closed, or a broadcaster needs the room. */
    volatile boolean interrupted;

    volatile boolean closed;

    /** The mailbox for whose room this one's dispatcher is waiting. */
    private volatile @Nullable Mailbox waitingFor;

    private @Nullable Backlog backlog;
    private @Nullable Item inHand;
    private boolean awake;
    private boolean listed;
    private boolean hasOwnMessages;
    private int waiters;
    private int staleTaps;

    Mailbox(Context context, Subscriber owner, Options options) {
        this.context = context;
        this.owner = owner;
        this.options = options;
        checkpoint = options.isLogFed() ? new Checkpoint() : null;
    }

    /** Gets the consumer going. Never blocks, and runs no user code. */
    abstract void wake();

    /** Waits until the queue has room for a local message, or throws. */
    final synchronized void awaitRoom(String topic, int bytes, Caller caller) {
        if (hasRoom(1, bytes, options.maxMessages(), options.maxBytes())) {
            return;
        }
        Mailbox waiter = caller.draining;
        waiters++;
        try {
            if (waiter != null) {
                waiter.waitingFor = this;
            }
            while (true) {
                if (waiter != null && isHeldUpBy(waiter)) {
                    admitOverLimit(topic, bytes);
                    return;
                }
                Deadline deadline = caller.deadline(context.timeout);
                if (deadline.isOver()) {
                    throw full(topic, "is still full " + Deadline.gaveUp(context.timeout));
                }
                deadline.waitOn(this, ROOM_POLL_MILLIS);
                context.checkMayBroadcast(topic, caller);
                if (hasRoom(1, bytes, options.maxMessages(), options.maxBytes())) {
                    return;
                }
                interrupted = true;
            }
        } finally {
            waiters--;
            if (waiter != null) {
                waiter.waitingFor = null;
            }
        }
    }

    /** Returns whether the caller must {@link #wake} it. */
    final synchronized boolean addLocal(Run run) {
        if (closed) {
            return false;
        }
        backlog().add(run, options.maxMessages() - heldCount(), options.maxBytes() - heldBytes());
        hasOwnMessages = true;
        return claimWaking();
    }

    final void addLocal(Item.Messages message) {
        change(queue -> {
            queue.add(message);
            hasOwnMessages = true;
            dropIfAsked(queue);
        });
    }

    /** Queues remote messages, or if they do not fit, their place in the log. */
    final void addRemote(Tap tap, Arrival arrival) {
        change(queue -> {
            if (checkpoint != null) {
                checkpoint.arrived(arrival, isIdle());
            }
            hasOwnMessages |= arrival.own;
            if (queue.extendLag(tap, arrival)) {
                return;
            }
            Item.Messages messages = arrival.messages();
            // Half is kept for local broadcasts, which cannot wait in the log.
            int share = options.holdsUpBroadcasts() && !tap.partition.backend.plain ? 2 : 1;
            if (options.dropOldest()
                    || hasRoom(
                            messages.count(),
                            messages.bytes,
                            options.maxMessages() / share,
                            options.maxBytes() / share)) {
                queue.addRemote(messages);
                dropIfAsked(queue);
            } else if (arrival.entry != null) {
                queue.addLag(tap, Lag.startingWith(tap, arrival));
            } else {
                queue.add(new Item.Missed(NO_LOG, OptionalLong.of(messages.count())));
            }
        });
    }

    /** Starts a log-fed subscription at a place no later than what its feed has reached. */
    final void startAt(Position start, Tap tap, Fanout.Progress reached) {
        change(queue -> {
            if (checkpoint != null) {
                checkpoint.start(start, reached);
            }
            if (!start.equals(reached.position())) {
                queue.add(Lag.between(tap, start, reached.position()));
            }
        });
    }

    final void addGap(String reason) {
        change(queue -> queue.add(new Item.Missed(reason, OptionalLong.empty())));
    }

    final void addChange(String member, Item.Change change) {
        change(queue -> queue.addChange(member, change, options.maxMessages()));
    }

    /** Notes that one of its taps went stale or caught up. The subscription is stale while any is. */
    final void addStale(boolean stale) {
        change(queue -> {
            staleTaps += stale ? 1 : -1;
            if (staleTaps == (stale ? 1 : 0)) {
                queue.add(new Item.Stale(stale));
            }
        });
    }

    /** Completes when what is queued now has been consumed; null if there is nothing to wait for. */
    final synchronized @Nullable CompletableFuture<Void> drained(boolean ownMessagesOnly) {
        if (forgetIfIdle() || (ownMessagesOnly && !hasOwnMessages)) {
            return null;
        }
        return backlog().barrier(new Item.Barrier(new CompletableFuture<>())).passed();
    }

    /** Has a consumer that rests behind a lag look again. */
    final void nudge() {
        change(queue -> {});
    }

    final synchronized long queued() {
        return forgetIfIdle() ? 0 : queuedCount() + (inHand instanceof Item.Messages ? 1 : 0);
    }

    /** Whether closing need not wait for it: the log is out of reach, or it is log-fed and can resume from there. */
    final synchronized boolean isWaitingOnLog() {
        Lag lag = awake || backlog == null ? null : backlog.leadingLag();
        return isRetrying() || (lag != null && (checkpoint != null || lag.isCutOff()));
    }

    boolean isRetrying() {
        return false;
    }

    /** Where a log-fed subscription would resume. */
    final @Nullable Position resumePoint(Fanout.@Nullable Progress reached) {
        if (checkpoint == null) {
            return null;
        }
        synchronized (this) {
            if (reached != null && !closed && isIdle()) {
                checkpoint.catchUp(reached);
            }
            return checkpoint.position();
        }
    }

    /**
     * The next thing to consume, with at most {@code max} messages; null if there is none yet, in which case
     * {@link #wake} is called when there is.
     */
    final @Nullable Item take(int max) {
        while (true) {
            Item item = poll(max);
            if (!(item instanceof Lag lag)) {
                return item;
            }
            if (checkpoint != null) {
                checkpoint.passed(lag.start());
            }
            List<Item> expansion = lag.expand();
            if (expansion != null) {
                putBack(expansion);
                continue;
            }
            lag.read(this::nudge);
            if (restBehind(lag)) {
                return null;
            }
        }
    }

    /** Ends the work on the item taken, of whose messages {@code done} are consumed. Returns whether more is queued. */
    final synchronized boolean finish(int done) {
        if (!closed && inHand instanceof Item.Messages messages && done < messages.count()) {
            backlog().push(messages.without(done));
        }
        inHand = null;
        // Waking every broadcaster for each run's worth of room would leave the consumer no core to run on.
        if (waiters > 0 && (interrupted || isHalfEmpty())) {
            notifyAll();
        }
        if (interrupted && !closed) {
            interrupted = false;
        }
        return !restIfEmpty();
    }

    /** Whether all that is queued is a run that a broadcaster is still filling. */
    final synchronized boolean isChasing() {
        return backlog != null && backlog.isOnlyOpenRun();
    }

    /** Discards the queue. No callback starts afterwards. */
    final synchronized void close() {
        closed = true;
        interrupted = true;
        if (backlog != null) {
            backlog.discard();
            backlog = null;
        }
        forgetIfIdle();
        notifyAll();
    }

    /** Waits for a callback that was running when it closed. */
    boolean awaitCallback(Deadline deadline) {
        synchronized (this) {
            waiters++;
            while (inHand != null && !deadline.isOver()) {
                deadline.waitOn(this, Long.MAX_VALUE);
            }
            waiters--;
            return inHand == null;
        }
    }

    private synchronized @Nullable Item poll(int max) {
        Item item = backlog == null ? null : backlog.poll();
        while (item instanceof Item.Barrier barrier) {
            barrier.passed().complete(null);
            item = backlog().poll();
        }
        if (item instanceof Item.Messages messages && messages.count() > max) {
            backlog().push(messages.without(max));
            item = messages.first(max);
        }
        if (item instanceof Lag lag) {
            lag.claim();
        }
        inHand = item;
        if (item == null) {
            restIfEmpty();
        } else if (waiters > 0 && heldCount() == 0 && isHalfEmpty()) {
            notifyAll();
        }
        return item;
    }

    private synchronized void putBack(List<Item> items) {
        for (int i = items.size() - 1; i >= 0 && !closed; i--) {
            backlog().push(items.get(i));
        }
        inHand = null;
        notifyAll();
    }

    /** Returns false if there is something to consume after all. */
    private synchronized boolean restBehind(Lag lag) {
        putBack(List.of(lag));
        awake = !closed
                && (lag.hasPage()
                        || (checkpoint == null && lag.isCutOff() && backlog().letLocalOvertake(context.nodeId)));
        return !awake;
    }

    private void change(Consumer<Backlog> change) {
        synchronized (this) {
            if (closed) {
                return;
            }
            change.accept(backlog());
            if (!claimWaking()) {
                return;
            }
        }
        wake();
    }

    private boolean claimWaking() {
        if (!listed) {
            listed = true;
            context.busy.add(this);
        }
        boolean asleep = !awake;
        awake = true;
        return asleep;
    }

    private boolean restIfEmpty() {
        boolean empty = backlog == null || backlog.isEmpty();
        if (empty) {
            backlog = null;
            awake = false;
            hasOwnMessages = false;
        }
        return empty;
    }

    private boolean forgetIfIdle() {
        boolean idle = closed || isIdle();
        if (idle && listed) {
            listed = false;
            context.busy.remove(this);
        }
        return idle;
    }

    private boolean isIdle() {
        return inHand == null && (backlog == null || backlog.isEmpty());
    }

    private Backlog backlog() {
        if (backlog == null) {
            backlog = new Backlog();
        }
        return backlog;
    }

    private void dropIfAsked(Backlog queue) {
        if (options.dropOldest()) {
            queue.dropOldest(options.maxMessages(), options.maxBytes());
        }
    }

    /** An empty queue takes anything, or a message over its limit could never be delivered. */
    private boolean hasRoom(int count, long bytes, long maxCount, long maxBytes) {
        long queued = queuedCount();
        long queuedBytes = heldBytes() + (backlog == null ? 0 : backlog.bytes());
        return closed || queued == 0 || (queued + count <= maxCount && queuedBytes + bytes <= maxBytes);
    }

    private boolean isHalfEmpty() {
        return queuedCount() <= options.maxMessages() / 2;
    }

    private long queuedCount() {
        return heldCount() + (backlog == null ? 0 : backlog.count());
    }

    /** The messages in hand that wait behind the first. */
    private int heldCount() {
        return inHand instanceof Item.Messages messages ? messages.count() - 1 : 0;
    }

    private long heldBytes() {
        return inHand instanceof Item.Messages messages ? messages.bytes - messages.array[messages.from].size() : 0;
    }

    /** Whether room here depends on the waiter's own progress: it is this queue's dispatcher, or they form a ring. */
    private boolean isHeldUpBy(Mailbox waiter) {
        Mailbox next = this;
        for (int steps = 0; next != null && steps < Run.MAX_LENGTH; steps++) {
            if (next == waiter) {
                return true;
            }
            next = next.waitingFor;
        }
        return false;
    }

    /** Waiting would never end, so the limit gives way, though not without bound. */
    private void admitOverLimit(String topic, int bytes) {
        long maxCount = (long) options.maxMessages() + Options.DEFAULT.maxMessages();
        long maxBytes = Math.max(options.maxBytes(), options.maxBytes() + Options.DEFAULT.maxBytes());
        if (!hasRoom(1, bytes, maxCount, maxBytes)) {
            throw full(topic, "is far over its limit, and cannot drain until this dispatcher returns");
        }
    }

    private PubSubException full(String topic, String how) {
        return new PubSubException("Cannot broadcast to " + Text.quote(topic) + ": the queue of a local subscriber to "
                + Text.quote(owner.topic()) + " " + how + " (" + queuedCount() + " messages)");
    }
}
