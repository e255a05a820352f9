package dev.pubsub;

import dev.pubsub.internal.Glob;
import dev.pubsub.internal.Selector;
import dev.pubsub.spi.Interest;
import dev.pubsub.spi.Slice;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One subscription's attachment to one partition. Its state belongs to the partition's serial executor. */
final class Tap {
    final Subscriber subscriber;
    final Mailbox mailbox;
    final Partition partition;
    final Interest interest;
    /** Where a log-fed subscription starts; null for the log's end, or until the log's start is known. */
    @Nullable
    Position start;

    /** Completes once {@code start} is fixed or the tap is removed. Null unless broadcasts have to wait for that. */
    final @Nullable CompletableFuture<Void> placed;

    boolean listening;
    boolean removed;
    private boolean stale;

    Tap(Subscriber subscriber, Mailbox mailbox, Partition partition, @Nullable Position start) {
        this.subscriber = subscriber;
        this.mailbox = mailbox;
        this.partition = partition;
        this.start = start;
        boolean fromNow = mailbox.options.isLogFed() && start == null && !subscriber.request.fromStart();
        placed = fromNow && subscriber.async ? new CompletableFuture<>() : null;
        Glob glob = selector().glob();
        interest =
                glob == null ? new Interest(selector().text(), false) : new Interest(glob.prefix(), !glob.isLiteral());
    }

    Selector selector() {
        return subscriber.request.selector();
    }

    /** Fixes where it starts if that is the log's end, which is now here. */
    void placeAt(@Nullable Position head) {
        if (placed != null) {
            start = start == null ? head : start;
            placed.complete(null);
        }
    }

    boolean needsOldest() {
        return start == null && subscriber.request.fromStart();
    }

    /** Whether it takes a slice of its topics: an ordinary subscription has had this node's messages already. */
    boolean wants(Slice slice) {
        return mailbox.options.isLogFed() || slice.kind() == Slice.Kind.LOG_ONLY || !partition.backend.sent(slice);
    }

    boolean wantsFromLog(Slice slice) {
        return slice.kind() != Slice.Kind.PRESENCE
                && selector().matches(slice.topic())
                && wants(slice)
                && (selector().glob() == null || partition.carries(slice.topic()));
    }

    /** A subscription whose {@code subscribe} is still waiting hears nothing, as it may yet fail. */
    boolean isHeard() {
        return listening || subscriber.async;
    }

    void setStale(boolean now) {
        if (stale != now && isHeard()) {
            stale = now;
            mailbox.addStale(now);
        }
    }
}
