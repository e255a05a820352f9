package dev.pubsub.testkit.history;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** What the checkers of one workload share: how far each stream is, what may excuse a gap, and what went wrong. */
final class Ledger {
    /** More than any log spends on a message that is a batch of its own. */
    private static final int LOG_OVERHEAD = 256;

    private static final int MAX_VIOLATIONS = 10;

    final LongAdder deliveries = new LongAdder();
    final LongAdder subscriptions = new LongAdder();
    final LongAdder resumes = new LongAdder();
    final LongAdder presenceEvents = new LongAdder();
    final LongAdder faults = new LongAdder();
    final LongAdder gaps = new LongAdder();
    final LongAdder drops = new LongAdder();
    final LogOrder order = new LogOrder();

    private final long logSize;
    private final AtomicIntegerArray begun = new AtomicIntegerArray(Note.STREAMS);
    private final AtomicIntegerArray stored = new AtomicIntegerArray(Note.STREAMS);
    private final AtomicLong bytes = new AtomicLong();
    private final List<String> violations = new ArrayList<>();
    private volatile long passedBytes;
    private volatile boolean losing;
    private volatile boolean lost;

    Ledger(long logSize) {
        this.logSize = logSize;
    }

    /** Called before the broadcast, so no subscriber can be ahead of the ledger. */
    Note begin(int stream) {
        return new Note(stream, begun.incrementAndGet(stream));
    }

    void charge(byte[] payload) {
        bytes.addAndGet(payload.length + LOG_OVERHEAD);
    }

    long bytes() {
        return bytes.get();
    }

    int begun(int stream) {
        return begun.get(stream);
    }

    void stored(Note note) {
        stored.accumulateAndGet(note.stream(), note.number(), Math::max);
    }

    int stored(int stream) {
        return stored.get(stream);
    }

    void expectLoss() {
        lost = true;
        losing = true;
    }

    /** Every subscriber has passed the first so many bytes, so no earlier loss excuses anything from now on. */
    void passed(long bytes) {
        if (mayLose()) {
            order.clear();
        }
        passedBytes = bytes;
        losing = false;
    }

    /** Whether the log may have lost something that a subscriber has yet to pass. */
    boolean mayLose() {
        return losing || bytes.get() - passedBytes > logSize;
    }

    /** Whether the log may hold less than all that was ever stored. */
    boolean mayHaveLost() {
        return lost || bytes.get() > logSize;
    }

    synchronized void violation(String what) {
        if (violations.size() < MAX_VIOLATIONS) {
            violations.add(what);
        }
    }

    synchronized List<String> violations() {
        return List.copyOf(violations);
    }

    long messages() {
        long messages = 0;
        for (int stream = 0; stream < Note.STREAMS; stream++) {
            messages += begun(stream);
        }
        return messages;
    }

    Totals totals() {
        return new Totals(
                messages(),
                deliveries.sum(),
                subscriptions.sum(),
                resumes.sum(),
                presenceEvents.sum(),
                faults.sum(),
                gaps.sum(),
                drops.sum());
    }
}
