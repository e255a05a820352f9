package dev.pubsub.testkit.history;

import dev.pubsub.Dispatcher;
import dev.pubsub.Gap;
import dev.pubsub.Member;
import dev.pubsub.Message;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/** The dispatcher of one subscription: checks how it is called, and hands what it gets to a trail and a view. */
final class Listener implements Dispatcher {
    /** Thrown on purpose, to have a message offered again. */
    static final class Refusal extends Exception {
        private static final long serialVersionUID = 1;

        Refusal() {
            super("the workload's dispatcher fails on purpose", null, false, false);
        }
    }

    private final Ledger ledger;
    private final String name;
    private final Plan plan;
    private final List<String> nodeIds;
    private final Trail trail;
    private final View view;
    private final BooleanSupplier takes;
    private final AtomicInteger running = new AtomicInteger();
    private volatile boolean stale;
    private volatile boolean closed;

    /** {@code takes} is asked before each message, may dawdle, and answers false for the dispatch to fail. */
    Listener(Ledger ledger, String name, Plan plan, List<String> nodeIds, Trail trail, BooleanSupplier takes) {
        this.ledger = ledger;
        this.name = name;
        this.plan = plan;
        this.nodeIds = nodeIds;
        this.trail = trail;
        this.view = new View(ledger, name);
        this.takes = takes;
    }

    @Override
    public void dispatch(Message message) throws Refusal {
        enter();
        try {
            if (!takes.getAsBoolean()) {
                throw new Refusal();
            }
            Optional<Note> note = Note.decode(message.buffer()).filter(read -> belongs(read, message));
            note.ifPresentOrElse(trail::message, () -> violation("got a message that nobody sent: " + message));
            if (plan.kind().logFed() && message.id().isEmpty()) {
                violation("got a message without an id");
            }
        } finally {
            running.decrementAndGet();
        }
    }

    @Override
    public void onGap(Gap gap) {
        callback(() -> trail.gap(gap));
    }

    @Override
    public void onStale(boolean stale) {
        callback(() -> {
            if (this.stale == stale) {
                violation("was told onStale(" + stale + "), which it already was");
            }
            this.stale = stale;
        });
    }

    @Override
    public void onJoin(Member member) {
        callback(() -> view.join(member));
    }

    @Override
    public void onUpdate(Member member) {
        callback(() -> view.update(member));
    }

    @Override
    public void onPart(Member member) {
        callback(() -> view.part(member));
    }

    /** Called once the subscription's {@code close} has returned. */
    void closed() {
        closed = true;
        if (running.get() > 0) {
            violation("had a callback running after close returned");
        }
    }

    /** How it differs from a subscription that has caught up, given who is truly present. */
    Optional<String> lack(List<String> present) {
        List<String> expected = plan.watches() ? present : List.of();
        List<String> seen = view.members();
        if (!seen.equals(expected)) {
            return Optional.of(name + " sees the members " + seen + " instead of " + expected);
        }
        return stale ? Optional.of(name + " is stale") : Optional.empty();
    }

    private boolean belongs(Note note, Message message) {
        return note.topic().equals(message.topic())
                && message.sender().equals(Optional.of(nodeIds.get(Note.nodeOf(note.stream()))));
    }

    private void callback(Runnable body) {
        enter();
        body.run();
        running.decrementAndGet();
    }

    private void enter() {
        if (running.incrementAndGet() > 1 && !plan.inline()) {
            violation("had two callbacks at once");
        }
        if (closed) {
            violation("had a callback after close returned");
        }
    }

    private void violation(String what) {
        ledger.violation(name + " " + what);
    }
}
