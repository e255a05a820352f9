package dev.pubsub.mongo;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.mongodb.MongoException;
import dev.pubsub.spi.Log;
import dev.pubsub.spi.Receiver;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads stretches of the log. Placing a cursor costs a scan of the collection, so each is parked where its page ended,
 * for the read that goes on from there.
 *
 * <p>Reads come one at a time, but marks and closing run beside them: whoever removes a parked cursor owns it.
 */
final class LogReader implements Log {
    private static final int MAX_PARKED = 16;
    private static final long MAX_IDLE_NANOS = SECONDS.toNanos(30);
    private static final int ATTEMPTS = 8;

    private final CappedLog log;
    private final Patience.Allowance allowance;
    private final Trail trail;
    private final Receiver receiver;
    private final Workers workers;
    private final String gone;
    private final ConcurrentLinkedDeque<Parked> parked = new ConcurrentLinkedDeque<>();
    private volatile boolean closed;

    LogReader(CappedLog log, Patience.Allowance allowance, Trail trail, Receiver receiver, Workers workers) {
        this.log = log;
        this.allowance = allowance;
        this.trail = trail;
        this.receiver = receiver;
        this.workers = workers;
        gone = log.name() + " does not hold this place: the log rolled past it (a larger logSize keeps more),"
                + " was dropped, lost its end in a crash, or is another log";
    }

    @Override
    public CompletionStage<String> oldest() {
        return workers.call(() -> log.oldest().id());
    }

    @Override
    public CompletionStage<Page> read(String from, boolean inclusive, String upTo, int maxBytes) {
        return allowance.track(workers.call(() -> {
            for (int attempt = 1; ; attempt++) {
                try {
                    return page(from, inclusive, upTo, maxBytes);
                } catch (MongoException e) {
                    if (!Errors.isLostCursor(e) || attempt == ATTEMPTS) {
                        throw e;
                    }
                }
            }
        }));
    }

    void closeIdleCursors() {
        closeParked(it -> System.nanoTime() - it.since() > MAX_IDLE_NANOS);
    }

    void close() {
        closed = true;
        closeParked(it -> true);
    }

    private Page page(String from, boolean inclusive, String upTo, int maxBytes) {
        StoredEntry end = log.find(upTo);
        if (end == null) {
            return new Page(gone, List.of());
        }
        LogCursor atFrom = unpark(from, end);
        if (atFrom == null) {
            atFrom = log.after(from);
        }
        LogCursor cursor = atFrom != null ? atFrom : afterLoss(from);
        Draft draft = new Draft(atFrom != null ? null : gone, upTo, maxBytes);
        boolean reusable = false;
        try {
            // A cursor at the start of the log is among newer entries if the end went while it was being placed.
            if (cursor.isPast(end) || (atFrom == null && (cursor.isAt(upTo) || log.find(upTo) == null))) {
                return new Page(gone, List.of());
            }
            if (atFrom != null && inclusive) {
                draft.add(cursor.last());
            }
            draft.fill(cursor);
            reusable = true;
        } catch (MongoException e) {
            // What was read is whole. The next read finds out whether anything after it is lost.
            if (!Errors.isLostCursor(e) || draft.entries.isEmpty()) {
                throw e;
            }
        } finally {
            if (reusable) {
                park(cursor);
            } else {
                cursor.close();
            }
        }
        return new Page(draft.gap, draft.entries);
    }

    private LogCursor afterLoss(String lost) {
        String survivor = log.newestAmong(trail.before(lost));
        LogCursor cursor = survivor == null ? null : log.after(survivor);
        return cursor != null ? cursor : log.fromStart();
    }

    private @Nullable LogCursor unpark(String at, StoredEntry end) {
        for (Parked candidate : parked) {
            // One from before a drop may have the higher record id.
            if (candidate.cursor().isAt(at) && !candidate.cursor().isPast(end) && parked.remove(candidate)) {
                return candidate.cursor();
            }
        }
        return null;
    }

    private void park(LogCursor cursor) {
        parked.addFirst(new Parked(cursor, System.nanoTime()));
        Parked oldest = parked.peekLast();
        closeParked(it -> closed || (it.equals(oldest) && parked.size() > MAX_PARKED));
    }

    private void closeParked(Predicate<Parked> unwanted) {
        for (Parked candidate : parked) {
            if (unwanted.test(candidate) && parked.remove(candidate)) {
                candidate.cursor().close();
            }
        }
    }

    private record Parked(LogCursor cursor, long since) {}

    /** A page in the making. */
    private final class Draft {
        private final List<Entry> entries = new ArrayList<>();
        private final String upTo;
        private @Nullable String gap;
        private long room;
        private boolean complete;

        Draft(@Nullable String gap, String upTo, int maxBytes) {
            this.gap = gap;
            this.upTo = upTo;
            room = maxBytes;
        }

        void fill(LogCursor cursor) {
            while (!complete) {
                StoredEntry next = cursor.peek();
                if (next == null) {
                    throw new MongoException(Errors.CURSOR_NOT_FOUND, "a cursor on " + log.name() + " ended early");
                }
                if (!add(next)) {
                    return;
                }
                cursor.next();
            }
        }

        /** False if the document belongs to the next page: it does not fit, or that page must start with its gap. */
        boolean add(StoredEntry entry) {
            if (!entries.isEmpty() && entry.size() > room) {
                return false;
            }
            StoredEntry.Contents contents = entry.read(topic -> true);
            if (contents.damage() != null) {
                if (!entries.isEmpty()) {
                    return false;
                }
                gap = gap != null ? gap : log.describeDamage(contents.damage());
            } else if (entry.isForeign()) {
                receiver.skipped(log.describeForeign());
            }
            room -= entry.size();
            if (entry.hasId()) {
                entries.add(new Entry(entry.id(), contents.slices()));
                complete = entry.is(upTo);
            }
            return true;
        }
    }
}
