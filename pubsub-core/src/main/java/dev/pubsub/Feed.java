package dev.pubsub;

import dev.pubsub.spi.Slice;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Joins what successive links push into one unbroken stream for the {@link Fanout}. Runs on the partition's serial
 * executor.
 *
 * <p>A new link's pushes have holes until all interests are subscribed, so until its first mark they only tell where
 * the head is. The feed then replays the log from where it had got to up to that head, holding later pushes meanwhile,
 * and goes live.
 */
final class Feed {
    /** Past this, held pushes are dropped and replayed too. */
    private static final long MAX_HELD_BYTES = 8 << 20;

    private static final String NO_LOG = "the connection broke, and the adapter has no log to replay from";

    private enum State {
        JOINING,
        REPLAYING,
        LIVE
    }

    private final Fanout fanout;
    private final Executor serial;
    private final boolean logged;
    private final Queue<Runnable> held = new ArrayDeque<>();
    private final List<Runnable> whenLive = new ArrayList<>();
    private State state = State.JOINING;
    /** The latest place that the current link has reported. */
    private @Nullable Position head;
    /** Where the held pushes start, and so where the replay must get to. */
    private @Nullable Position heldFrom;

    private long heldBytes;

    Feed(Fanout fanout, Executor serial, boolean logged) {
        this.fanout = fanout;
        this.serial = serial;
        this.logged = logged;
    }

    void receive(Slice slice, @Nullable String entry) {
        if (entry == null) {
            // Before the link has joined, the gap that is about to be reported covers it.
            if (state == State.LIVE) {
                fanout.deliver(slice, null);
            }
            return;
        }
        if (head != null && head.slice() > slice.index() && head.entry().equals(entry)) {
            // One copy comes for each interest that matches, but none may follow the end of its entry.
            if (head.endsEntry()) {
                gap("the adapter delivered part of a log entry after reporting its end");
            }
            return;
        }
        head = Position.before(entry, slice.index() + 1);
        if (state == State.LIVE) {
            fanout.deliver(slice, entry);
        } else {
            hold(() -> fanout.deliver(slice, entry), LogCache.weight(slice));
        }
    }

    void progress(String entry) {
        Position end = Position.endOf(entry);
        if (!end.equals(head)) {
            head = end;
            pass(() -> fanout.advance(end));
        }
    }

    void gap(String reason) {
        pass(() -> fanout.gap(reason));
    }

    @Nullable
    Position head() {
        return head;
    }

    /** Runs the action once all that was received so far is in the mailboxes, on this link or a later one. */
    void whenLive(Runnable action) {
        if (state == State.LIVE) {
            action.run();
        } else {
            whenLive.add(action);
        }
    }

    /** The link has every interest, and has been brought to the head. */
    void joined(Session session) {
        Fanout.Progress reached = fanout.progress();
        if (!logged) {
            if (fanout.hasTaps()) {
                fanout.gap(NO_LOG);
            }
            goLive();
        } else if (head == null) {
            session.end(new IllegalStateException("the adapter's mark() reported no entry of its log"));
        } else if (reached == null || !fanout.hasTaps()) {
            fanout.advance(head);
            goLive();
        } else {
            state = State.REPLAYING;
            heldFrom = head;
            replay(session, new Range(reached.position(), head));
        }
    }

    void linkEnded() {
        state = State.JOINING;
        head = null;
        dropHeld();
    }

    private void replay(Session session, Range range) {
        if (range.isEmpty() && heldFrom != null && !range.to().equals(heldFrom)) {
            range.extendTo(heldFrom);
        }
        if (range.isEmpty()) {
            goLive();
            return;
        }
        session.read(range)
                .whenCompleteAsync(
                        (page, failure) -> {
                            if (failure != null) {
                                session.end(failure);
                            } else if (session.isOpen()) {
                                range.consume(page, fanout);
                                fanout.advance(range.from());
                                replay(session, range);
                            }
                        },
                        serial);
    }

    private void goLive() {
        state = State.LIVE;
        held.forEach(Runnable::run);
        dropHeld();
        whenLive.forEach(Runnable::run);
        whenLive.clear();
    }

    private void pass(Runnable step) {
        if (state == State.LIVE) {
            step.run();
        } else {
            hold(step, LogCache.OVERHEAD);
        }
    }

    private void hold(Runnable step, long bytes) {
        if (state == State.REPLAYING) {
            held.add(step);
            heldBytes += bytes;
            if (heldBytes > MAX_HELD_BYTES) {
                dropHeld();
            }
        }
    }

    private void dropHeld() {
        held.clear();
        heldBytes = 0;
        heldFrom = head;
    }
}
