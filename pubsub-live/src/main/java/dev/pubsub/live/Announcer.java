package dev.pubsub.live;

import dev.pubsub.Dispatcher;
import dev.pubsub.Gap;
import dev.pubsub.Message;
import dev.pubsub.PubSubException;
import dev.pubsub.Subscription;
import dev.pubsub.live.Event.Op;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets one collection's announcements out, whatever happens to the bus or to this process.
 *
 * <p>What the bus refuses is owed and retried. Against its own death a writer is a member of the control topic, and
 * says goodbye only with nothing open: no write under way, no broadcast unconfirmed, nothing owed. This object's lock
 * guards that bookkeeping, and is never held while broadcasting.
 */
final class Announcer {
    /** The key of a writer's metadata that names its database. */
    static final String DATABASE = "db";

    private static final Logger LOG = LoggerFactory.getLogger(Announcer.class);

    private static final int MAX_OWED = 2 * Announcement.MAX_IDS;
    /** About ten minutes' worth. */
    private static final int MAX_METEOR_RETRIES = 100;

    /** How long the first writes wait to be a member. With the bus down they must go ahead. */
    private static final Duration JOIN_WAIT = Duration.ofSeconds(2);
    /** How long after a refused attempt to be a member a write makes the next. */
    private static final Duration REJOIN_PAUSE = Duration.ofSeconds(1);
    /** When a write whose outcome is unknown is announced again: the server may still be working on it. */
    private static final List<Duration> REMINDERS = List.of(Duration.ofSeconds(2), Duration.ofSeconds(30));

    private final Source source;
    private final Queries queries;
    private final Hints hints;
    private final Notice requery;
    private final Set<Notice> owed = new LinkedHashSet<>();
    private final CompletableFuture<Void> drained = new CompletableFuture<>();
    /** For each reminder: 0 if idle, 1 if set, 2 if it must be set again when it has fired. */
    private final int[] reminders = new int[REMINDERS.size()];

    private @Nullable CompletableFuture<Subscription> membership;
    private long joinDeadline;
    private long lastJoin;
    private int open;
    private boolean retrying;
    private boolean closed;
    /** The bus threw, perhaps after its whole timeout, so writers leave it to the retries. */
    private volatile boolean refusing;

    Announcer(Source source, Queries queries) {
        this.source = source;
        this.queries = queries;
        hints = new Hints(source);
        requery = source.control(Op.REQUERY);
    }

    /** Precedes a write, and must be followed by {@link #end}. */
    Announcement begin() {
        enter();
        return new Announcement(source, hints);
    }

    /** As {@link #begin}, for a transaction: nobody could read its writes early. */
    Announcement beginTransaction() {
        enter();
        return new Announcement(source);
    }

    private void enter() {
        CompletableFuture<Subscription> joined;
        long wait;
        synchronized (this) {
            if (closed) {
                throw Workers.closed();
            }
            if (membership == null) {
                membership = join();
                joinDeadline = System.nanoTime() + JOIN_WAIT.toNanos();
            } else if (membership.isCompletedExceptionally() && System.nanoTime() - lastJoin > REJOIN_PAUSE.toNanos()) {
                membership = join(); // Nobody waits for this one, or a lasting refusal would slow every write.
            }
            joined = membership;
            wait = joined.isDone() ? 0 : joinDeadline - System.nanoTime();
            open++;
        }
        if (wait > 0) {
            Waiting.succeeds(joined, Duration.ofNanos(wait));
        }
    }

    private CompletableFuture<Subscription> join() {
        lastJoin = System.nanoTime();
        try {
            return source.context
                    .bus()
                    .on(source.topics.control())
                    .name(source.context.origin())
                    .metadata(Map.of(DATABASE, source.context.database().getName()))
                    .subscribeAsync(new Deaf());
        } catch (PubSubException noRegistry) {
            return CompletableFuture.failedFuture(noRegistry);
        }
    }

    /** Announces a write, and if it is optimistic waits until this node shows it. Never throws. */
    void end(Announcement announcement) {
        try {
            List<Notice> lastLook = announcement.endHint();
            if (!lastLook.isEmpty()) {
                send(lastLook);
            }
            if (announcement.isUncertain()) {
                remindLater();
            }
            announce(announcement);
        } finally {
            announcement.releaseHint();
            settle();
        }
    }

    /** Takes the place of {@link #end} for a write that was rolled back. */
    void abandon() {
        settle();
    }

    /** Announces what has been gathered so far. Completes once the bus has it. */
    CompletableFuture<Void> announce(Announcement announcement) {
        List<Notice> notices = announcement.take();
        if (notices.isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        record Passed(CompletableFuture<Void> shown, CompletableFuture<Void> stored) {}
        Passed passed = source.halfwayWrites.during(notices, () -> new Passed(queries.hear(notices), send(notices)));
        if (announcement.isOptimistic()) {
            Waiting.succeeds(passed.shown(), source.context.timeout());
        }
        return passed.stored();
    }

    /** Nothing is written, so there is nothing to make up for later: a refusal goes to the caller. */
    void announceSynthetic(Announcement announcement) {
        List<Notice> notices = announcement.take();
        CompletableFuture<Void> shown = source.halfwaySynthetics.during(notices, () -> {
            for (Notice notice : notices) {
                source.context
                        .bus()
                        .broadcast(notice.topic(), source.format(notice.topic()).encode(notice.event()));
            }
            return queries.hear(notices);
        });
        if (announcement.isOptimistic()) {
            Waiting.succeeds(shown, source.context.timeout());
        }
    }

    private CompletableFuture<Void> send(List<Notice> notices) {
        synchronized (this) {
            open++;
        }
        CompletableFuture<Void> stored = refusing
                ? CompletableFuture.failedFuture(new PubSubException("The bus refused an earlier announcement"))
                : broadcast(notices);
        stored.whenComplete((nothing, failure) -> {
            if (failure != null) {
                owe(notices, failure, 0, false);
            }
            settle();
        });
        return stored;
    }

    private CompletableFuture<Void> broadcast(List<Notice> notices) {
        try {
            return source.broadcast(notices);
        } catch (PubSubException e) {
            refusing = true;
            return CompletableFuture.failedFuture(e);
        }
    }

    private synchronized void owe(List<Notice> notices, Throwable cause, int failures, boolean retried) {
        // What fails twice may never pass, as on a forbidden topic, and a re-query does as well. But not for Meteor.
        boolean meteor = source.context.meteor();
        if (retried) {
            owed.add(requery);
        }
        if (!retried || (meteor && failures < MAX_METEOR_RETRIES)) {
            for (Notice notice : notices) {
                Event event = meteor
                        ? notice.event().with(null, null)
                        : notice.event().bare();
                owed.add(owed.size() < MAX_OWED ? notice.with(event) : requery);
            }
        }
        if (!retrying) {
            LOG.warn("Writes to {} will be announced when the bus takes them: {}", source, cause.getMessage());
            open++;
        } else if (!retried) {
            return;
        }
        retrying = true;
        Workers workers = source.context.workers();
        workers.later(Workers.backOff(failures), () -> workers.run(() -> retry(failures + 1)));
    }

    private void retry(int failures) {
        List<Notice> due = new ArrayList<>();
        synchronized (this) {
            if (owed.remove(requery)) {
                due.add(requery);
            }
            due.addAll(owed);
            owed.clear();
            if (due.isEmpty()) {
                retrying = false;
                refusing = false;
            }
        }
        if (due.isEmpty()) {
            settle();
            return;
        }
        broadcast(due).whenComplete((nothing, failure) -> {
            if (failure != null) {
                owe(due, failure, failures, true);
            } else {
                refusing = false;
                source.context.workers().run(() -> retry(0));
            }
        });
    }

    private synchronized void remindLater() {
        for (int i = 0; i < reminders.length; i++) {
            if (reminders[i] == 0) {
                setReminder(i);
            } else {
                reminders[i] = 2;
            }
        }
    }

    private synchronized void setReminder(int which) {
        reminders[which] = 1;
        Workers workers = source.context.workers();
        workers.later(REMINDERS.get(which), () -> workers.run(() -> remind(which)));
    }

    private void remind(int which) {
        queries.hear(List.of(requery));
        send(List.of(requery));
        synchronized (this) {
            if (--reminders[which] > 0) {
                setReminder(which);
            }
        }
    }

    private synchronized void settle() {
        if (--open == 0 && closed) {
            drained.complete(null);
        }
    }

    /** Refuses further writes, waits for what is open, and leaves. Without a goodbye, observers query again. */
    void close(Duration limit) {
        CompletableFuture<Subscription> joined;
        synchronized (this) {
            closed = true;
            joined = membership;
            if (open == 0) {
                drained.complete(null);
            }
        }
        long deadline = System.nanoTime() + limit.toNanos();
        if (!Waiting.succeeds(drained, limit)) {
            LOG.warn("Closing with writes to {} unannounced", source);
        } else if (joined != null && joined.isDone() && !joined.isCompletedExceptionally() && !remindersDue()) {
            Notice goodbye = source.control(Op.GOODBYE);
            Waiting.succeeds(broadcast(List.of(goodbye)), Duration.ofNanos(deadline - System.nanoTime()));
        }
        if (joined != null) {
            Waiting.close(joined);
        }
    }

    private synchronized boolean remindersDue() {
        return Arrays.stream(reminders).anyMatch(state -> state > 0);
    }

    /** A membership is a subscription, but a writer has no use for what it hears. */
    private static final class Deaf implements Dispatcher {
        @Override
        public void dispatch(Message message) {}

        @Override
        public void onGap(Gap gap) {}
    }
}
