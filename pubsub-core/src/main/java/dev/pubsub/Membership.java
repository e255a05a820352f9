package dev.pubsub;

import java.time.Instant;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One subscription's part in presence: as a member, a watcher or both. The monitor orders what it tells {@link Presence}. */
final class Membership {
    private static final AtomicLong COUNT = new AtomicLong();

    private final Presence presence;
    private final Context context;
    private final Deadline hintWait;
    private final String topic;
    private final @Nullable Mailbox watcher;
    private @Nullable Member member;
    private boolean ended;

    Membership(Presence presence, Request request, Context context, Mailbox mailbox) {
        this.presence = presence;
        this.context = context;
        hintWait = Deadline.after(context.timeout.dividedBy(2));
        topic = request.selector().text();
        watcher = request.withPresence() ? mailbox : null;
        String name = request.name();
        if (name != null) {
            String nodeId = context.nodeId;
            // Padded, so that members of the same millisecond sort in the order of subscribing.
            String id = nodeId + "-" + HexFormat.of().toHexDigits(COUNT.incrementAndGet(), 12);
            member = new Member(id, name, nodeId, request.metadata(), Instant.ofEpochMilli(System.currentTimeMillis()));
        }
    }

    /** Called once the subscription is listening, so it hears the hints that follow its snapshot. */
    synchronized CompletableFuture<Void> start() {
        CompletableFuture<Void> none = CompletableFuture.completedFuture(null);
        return CompletableFuture.allOf(
                member == null || ended ? none : presence.put(topic, member),
                watcher == null || ended ? none : presence.watch(topic, watcher));
    }

    /**
     * Follows {@link #start}. Watchers learn of a member only by its hint, so a node that died with that in its outbox
     * would never be seen to part. But a join must not fail for a backlog, so the wait ends well within the timeout.
     */
    CompletableFuture<Void> hintStored(Outbox outbox) {
        if (!isMember()) {
            return CompletableFuture.completedFuture(null);
        }
        CompletableFuture<Void> stored = new CompletableFuture<>();
        Runnable complete = () -> stored.complete(null);
        // On another thread, as the outbox holds its lock.
        outbox.settled().thenRunAsync(complete, context::onNoticePool);
        Future<?> limit = context.after(TimeUnit.NANOSECONDS.toMillis(hintWait.nanosLeft()), complete);
        return stored.thenRun(() -> limit.cancel(false));
    }

    private synchronized boolean isMember() {
        return member != null;
    }

    /** Returns false if it is no member. */
    synchronized boolean update(Map<String, String> metadata) {
        if (member != null && !ended) {
            member = new Member(member.id(), member.name(), member.nodeId(), metadata, member.since());
            presence.put(topic, member).cancel(false);
        }
        return member != null;
    }

    synchronized void end() {
        ended = true;
        if (watcher != null) {
            presence.unwatch(topic, watcher);
        }
        if (member != null) {
            presence.remove(topic, member.id());
        }
    }
}
