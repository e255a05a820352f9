package dev.pubsub.mongo;

import com.mongodb.MongoException;
import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.Slice;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * Follows the end of the log and hands what is wanted to the receiver. It never reopens its cursor: any fault breaks
 * the link, and core replays from where this stopped.
 *
 * <p>The monitor guards the fields and is held for each delivery, so none follows {@link #stop}. Places are compared
 * only by id, as record ids mean nothing on another member or after a drop.
 */
final class Tail {
    private final CappedLog log;
    private final Trail trail;
    private final Interests wanted;
    private final Receiver receiver;
    private final LogCursor cursor;
    private final CountDownLatch ended = new CountDownLatch(1);
    private String delivered;
    private @Nullable Set<String> deliveredDuringMark;
    private boolean stopped;

    /** Once this returns, whatever is stored later comes after the cursor. */
    Tail(CappedLog log, Trail trail, Interests wanted, Receiver receiver) {
        this.log = log;
        this.trail = trail;
        this.wanted = wanted;
        this.receiver = receiver;
        cursor = log.tail();
        delivered = cursor.last().id();
        trail.add(delivered);
    }

    void run() {
        try (cursor) {
            follow();
        } finally {
            ended.countDown();
        }
    }

    /** Waits until the entry that is now the newest has been delivered, which may happen while it is looked up. */
    void catchUp() throws InterruptedException {
        Set<String> seen = new HashSet<>();
        synchronized (this) {
            seen.add(delivered);
            deliveredDuringMark = seen;
        }
        try {
            String newest = log.newest().id();
            synchronized (this) {
                while (!stopped && !seen.contains(newest)) {
                    wait();
                }
                if (stopped) {
                    throw new MongoException("the cursor on " + log.name() + " has ended");
                }
                receiver.progress(delivered);
            }
        } finally {
            synchronized (this) {
                deliveredDuringMark = null;
            }
        }
    }

    synchronized void stop() {
        stopped = true;
        notifyAll();
    }

    void awaitEnd() throws InterruptedException {
        ended.await();
    }

    private void follow() {
        try {
            while (!isStopped()) {
                StoredEntry entry = cursor.next();
                if (entry != null) {
                    deliver(entry);
                }
            }
        } catch (Throwable e) {
            // A tail that was stopped for want of interests leaves its link alive.
            if (!isStopped()) {
                receiver.broken(Errors.explain(e));
            }
            stop();
        }
    }

    private synchronized boolean isStopped() {
        return stopped;
    }

    private synchronized void deliver(StoredEntry entry) {
        if (stopped) {
            return;
        }
        StoredEntry.Contents contents = entry.read(wanted::matches);
        if (contents.damage() != null) {
            receiver.gap(log.describeDamage(contents.damage()));
        } else if (entry.isForeign()) {
            receiver.skipped(log.describeForeign());
        }
        if (entry.hasId()) {
            delivered = entry.id();
            trail.add(delivered);
            for (Slice slice : contents.slices()) {
                receiver.receive(slice, delivered);
            }
            receiver.progress(delivered);
            if (deliveredDuringMark != null) {
                deliveredDuringMark.add(delivered);
                notifyAll();
            }
        }
    }
}
