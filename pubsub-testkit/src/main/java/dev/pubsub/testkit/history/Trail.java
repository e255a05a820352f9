package dev.pubsub.testkit.history;

import dev.pubsub.Gap;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Checks the messages and gaps of one subscription, and of those that resume it, in memory that does not grow.
 *
 * <p>A gap excuses a stream's missing messages only if it came after the stream's last delivery, and only those whose
 * broadcast had begun by then: a subscriber that reloads its state on a gap must miss nothing that is newer.
 */
final class Trail {
    /** Where a subscription starts, and what it may lose. */
    enum Kind {
        ORDINARY,
        DROPPING,
        FROM_NOW,
        FROM_START;

        boolean logFed() {
            return this == FROM_NOW || this == FROM_START;
        }
    }

    private final Ledger ledger;
    private final String name;
    private final Selector selector;
    private final Kind kind;
    private final int node;
    private final int[] streams;

    // Each array holds a message's number for every stream.
    private final int[] last = new int[Note.STREAMS];
    private final int[] storedBefore = new int[Note.STREAMS];
    private final int[] begunBeforeListening = new int[Note.STREAMS];
    private final int[] excused = new int[Note.STREAMS];
    private final int[] maybeReplayed = new int[Note.STREAMS];

    private final Map<String, Note> previous = new HashMap<>();
    private boolean listening;
    private boolean caughtUp;

    /** Made just before subscribing. */
    Trail(Ledger ledger, String name, Selector selector, Kind kind, int node) {
        this.ledger = ledger;
        this.name = name;
        this.selector = selector;
        this.kind = kind;
        this.node = node;
        this.streams = selector.streams().toArray();
        Arrays.fill(begunBeforeListening, Integer.MAX_VALUE);
        Arrays.setAll(storedBefore, ledger::stored);
        Arrays.fill(maybeReplayed, Integer.MAX_VALUE);
    }

    synchronized void listening() {
        Arrays.setAll(maybeReplayed, ledger::begun);
        if (!listening) {
            listening = true;
            Arrays.setAll(begunBeforeListening, ledger::begun);
        }
    }

    synchronized void resuming() {
        Arrays.fill(maybeReplayed, Integer.MAX_VALUE);
    }

    synchronized void message(Note note) {
        ledger.deliveries.increment();
        int stream = note.stream();
        int number = note.number();
        if (!selector.topics().test(note.topic()) || number > ledger.begun(stream)) {
            violation("got " + note + ", which was not sent to it");
        } else if (number <= last[stream]) {
            // A retry is stored again once the log has lost the first attempt. Only a node that had that one live can
            // tell.
            if (!kind.logFed() || number > maybeReplayed[stream] || !ledger.mayLose()) {
                violation("got " + note + " again or out of order, after #" + last[stream]);
            }
        } else {
            if (number - 1 > Math.max(last[stream], Math.max(excused[stream], notOwed(stream)))) {
                violation("got " + note + " after #" + last[stream] + ", and no gap covers those between"
                        + (excused[stream] > 0 ? " (one covers up to #" + excused[stream] + ")" : ""));
            }
            if (kind == Kind.FROM_NOW && number <= storedBefore[stream] && !ledger.mayLose()) {
                violation("got " + note + ", which was stored before it subscribed from now");
            }
            last[stream] = number;
            excused[stream] = 0;
            if (kind.logFed()) {
                checkOrder(note);
            }
        }
    }

    synchronized void gap(Gap gap) {
        if (ledger.mayLose() || (kind == Kind.FROM_START && !caughtUp && ledger.mayHaveLost())) {
            ledger.gaps.increment();
        } else if (kind == Kind.DROPPING && gap.count().isPresent()) {
            ledger.drops.increment();
        } else {
            violation("was told of a gap that has no cause: " + gap);
        }
        previous.clear();
        for (int stream : streams) {
            // A node's own messages do not pass through the log on their way to an ordinary subscription.
            if (kind != Kind.ORDINARY || Note.nodeOf(stream) != node) {
                excused[stream] = ledger.begun(stream);
            }
        }
    }

    /** What it has yet to get of all that was broadcast, asked while nothing is. */
    synchronized Optional<String> lack() {
        for (int stream : streams) {
            int newest = ledger.begun(stream);
            if (last[stream] < newest && (kind != Kind.DROPPING || excused[stream] < newest)) {
                return Optional.of(name + " lacks " + new Note(stream, newest) + ", and has #" + last[stream]);
            }
        }
        caughtUp = true;
        return Optional.empty();
    }

    /** Whether the newest message of a stream may be behind a gap, so that only another can show that it is live. */
    synchronized boolean endsInGap() {
        return kind != Kind.DROPPING
                && Arrays.stream(streams).anyMatch(stream -> excused[stream] == ledger.begun(stream));
    }

    private int notOwed(int stream) {
        boolean exact = kind.logFed() && (last[stream] > 0 || (kind == Kind.FROM_START && !ledger.mayHaveLost()));
        return exact ? 0 : begunBeforeListening[stream];
    }

    private void checkOrder(Note note) {
        // Around a loss there are two logs, each with its order.
        if (ledger.mayLose()) {
            previous.clear();
            return;
        }
        checkOrder(note.topic(), note);
        if (selector.pattern()) {
            checkOrder(selector.text(), note);
        }
    }

    private void checkOrder(String topics, Note note) {
        Note before = previous.put(topics, note);
        if (before != null && !ledger.order.agrees(topics, before, note) && !ledger.mayLose()) {
            violation("got " + note + " right after " + before + ", but another log-fed subscriber saw another order");
        }
    }

    private void violation(String what) {
        ledger.violation(name + " " + what);
    }
}
