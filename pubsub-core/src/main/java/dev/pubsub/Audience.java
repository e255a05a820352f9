package dev.pubsub;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * This node's subscribers to one topic or one pattern, and the way that its own broadcasts reach them.
 *
 * <p>The index lets one thread at a time add or remove, at a cost that does not grow with the audience: a removal leaves
 * a hole, and the array is rebuilt only when it is full or mostly holes. Broadcasters read it with no lock. The monitor
 * only makes new {@link Run}s enter all queues in one order.
 */
final class Audience {
    @SuppressWarnings("NullAway") // The updater's value type cannot be marked nullable.
    private static final AtomicReferenceFieldUpdater<Audience, @Nullable Run> OPEN =
            AtomicReferenceFieldUpdater.newUpdater(Audience.class, Run.class, "open");

    /** Where an exact topic is routed, kept here to spare a broadcast the routing. */
    final @Nullable Partition partition;

    private volatile @Nullable Mailbox[] mailboxes = new Mailbox[1];
    private volatile @Nullable Run open;
    /** Changes with the audience, since a newcomer does not hold the open run. Its write publishes the fields below. */
    private volatile int version;

    private @Nullable Inliners inliners;
    private int used;
    private int size;
    private int sharing;
    private int single;
    private int inline;
    /** Only a hint, so races on it are harmless. */
    private int lastRunLength;

    Audience(@Nullable Partition partition) {
        this.partition = partition;
    }

    void add(Mailbox mailbox) {
        if (used == mailboxes.length) {
            rebuild();
        }
        mailbox.slot = used;
        mailboxes[used++] = mailbox;
        count(mailbox, 1);
    }

    /** Returns whether anybody is left. */
    boolean remove(Mailbox mailbox) {
        mailboxes[mailbox.slot] = null;
        count(mailbox, -1);
        if (size > 0 && size < mailboxes.length / 4) {
            rebuild();
        }
        return size > 0;
    }

    List<Mailbox> mailboxes() {
        return Arrays.stream(mailboxes).filter(Objects::nonNull).toList();
    }

    /** The open run, if joining it reaches everybody. */
    @Nullable
    Run runForAll() {
        Run run = openRun();
        return sharing > 0 && single == 0 && inline == 0 ? run : null;
    }

    /** Waits until every queue that may hold up a broadcast has room for a message. */
    void awaitRoom(String topic, int bytes, Caller caller) {
        Run run = openRun();
        if (single > 0 || (sharing > 0 && (run == null || !run.hasRoom(bytes)))) {
            for (Mailbox mailbox : mailboxes) {
                if (mailbox != null && mailbox.options.holdsUpBroadcasts()) {
                    mailbox.awaitRoom(topic, bytes, caller);
                }
            }
        }
    }

    /** Queues the message for all who queue, and returns whether there are inline subscribers too. */
    boolean enqueue(Message message) {
        Run run = openRun();
        if (sharing > 0 && (run == null || !run.offer(message))) {
            startRun(message).forEach(Mailbox::wake);
        }
        if (single > 0) {
            Item.Messages item = Item.Messages.of(message);
            for (Mailbox mailbox : mailboxes) {
                if (mailbox != null && mailbox.options.local() == Options.Local.SINGLE) {
                    mailbox.addLocal(item);
                }
            }
        }
        return inline > 0;
    }

    /** To those who are here now: a callback that subscribes must not get this message again. */
    void dispatchInline(Message message, InlineFrame frame) {
        int current = version;
        Inliners known = inliners;
        if (known == null || known.version != current) {
            known = new Inliners(current, mailboxes());
            inliners = known;
        }
        if (known.mailboxes.length > 0) {
            frame.beginRound(known.audience);
        }
        for (DispatchingMailbox mailbox : known.mailboxes) {
            mailbox.dispatchInline(message, frame);
        }
    }

    /** Lets go of a sealed run, so that an idle topic keeps no messages alive. */
    void forget(Run run) {
        lastRunLength = run.count();
        OPEN.compareAndSet(this, run, null);
    }

    /** Returns the mailboxes to wake, which is left until all have the run: the first to take it seals it. */
    private synchronized List<Mailbox> startRun(Message message) {
        Run previous = openRun();
        if (previous != null) {
            if (previous.offer(message)) {
                return List.of();
            }
            previous.seal();
        }
        Run run = new Run(this, version, Math.min(Run.MAX_LENGTH, 2 * lastRunLength + 2), message);
        List<Mailbox> idle = new ArrayList<>();
        for (Mailbox mailbox : mailboxes) {
            if (mailbox != null && mailbox.options.local() == Options.Local.SHARED && mailbox.addLocal(run)) {
                idle.add(mailbox);
            }
        }
        open = run;
        if (run.isSealed()) {
            forget(run);
        }
        return idle;
    }

    private @Nullable Run openRun() {
        int current = version;
        Run run = open;
        return run != null && run.isFor(current) ? run : null;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // There is one writer at a time.
    private void count(Mailbox mailbox, int change) {
        size += change;
        switch (mailbox.options.local()) {
            case SHARED -> sharing += change;
            case SINGLE -> single += change;
            case INLINE -> inline += change;
            case NONE -> {}
        }
        inliners = null;
        version++;
    }

    private void rebuild() {
        @Nullable Mailbox[] packed = new Mailbox[2 * size];
        used = 0;
        for (Mailbox mailbox : mailboxes) {
            if (mailbox != null) {
                mailbox.slot = used;
                packed[used++] = mailbox;
            }
        }
        mailboxes = packed;
    }

    /** The inline subscribers of one version, listed by the first broadcast that needs them. */
    private static final class Inliners {
        final int version;
        final DispatchingMailbox[] mailboxes;
        final int audience;

        Inliners(int version, List<Mailbox> all) {
            this.version = version;
            mailboxes = all.stream()
                    .filter(mailbox -> mailbox.options.local() == Options.Local.INLINE)
                    .toArray(DispatchingMailbox[]::new);
            audience = mailboxes.length == 0 ? 0 : mailboxes[0].owner.audience();
        }
    }
}
