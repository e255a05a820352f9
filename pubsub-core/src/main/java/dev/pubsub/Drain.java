package dev.pubsub;

import dev.pubsub.internal.Threads;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Waits for a node's work to finish: for a flush, and in the right order for closing. */
final class Drain {
    private final Context context;
    private final Router router;
    private final Audiences audiences;
    private final AtomicBoolean closing = new AtomicBoolean();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    Drain(Context context, Router router, Audiences audiences) {
        this.context = context;
        this.router = router;
        this.audiences = audiences;
    }

    void flush() {
        boolean inCallback = context.callers.current().inCallback();
        if (!inCallback || context.phase == Context.Phase.CLOSED) {
            context.checkOpen("flush");
        }
        Deadline deadline = context.deadline();
        awaitStorage(deadline);
        // Two callbacks that waited for each other's queues would both wait in vain.
        if (!inCallback) {
            awaitOwnDispatches(deadline);
        }
    }

    /** Each step has its share of the timeout, so that a stuck dispatcher or a dead server leaves time for the rest. */
    void close() {
        Caller caller = context.callers.current();
        if (!closing.compareAndSet(false, true)) {
            if (!caller.inCallback()) {
                context.deadline().await(closed);
            }
            return;
        }
        // A program that closes because it was interrupted still wants its messages sent.
        boolean interrupted = Thread.interrupted();
        Deadline dispatched = share(60);
        Deadline sent = share(80);
        Deadline released = share(92);
        Deadline stopped = share(97);
        try {
            context.phase = Context.Phase.DRAINING;
            router.partitions().stream().map(Partition::stopReceiving).toList().forEach(dispatched::await);
            finishDispatches(caller, dispatched);
            context.phase = Context.Phase.CLOSED;
            finishSending(sent);
            releaseBackends(released);
            context.completions.awaitCallbacks(released);
            context.completions.await(stopped);
            context.stopThreads(stopped);
        } finally {
            closed.complete(null);
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Every flush that was waiting when a broadcast failed throws, or else the next one does. */
    private void awaitStorage(Deadline deadline) {
        Map<Partition, @Nullable PubSubException> known = new HashMap<>();
        router.partitions().forEach(partition -> known.put(partition, partition.outbox.lastFailure()));
        for (Partition partition : router.partitions()) {
            if (!deadline.await(partition.outbox.settled())) {
                throw partition.backend.timedOut(
                        "flush", partition.outbox.messages() + " messages are still not stored");
            }
        }
        context.completions.await(deadline);
        List<PubSubException> failures = router.partitions().stream()
                .map(partition -> partition.outbox.takeFailure(known.get(partition)))
                .filter(Objects::nonNull)
                .toList();
        if (!failures.isEmpty()) {
            throw new PubSubException(
                    String.valueOf(failures.get(0).getMessage()),
                    failures.get(0).getCause());
        }
    }

    private void awaitOwnDispatches(Deadline deadline) {
        for (Partition partition : router.partitions()) {
            if (!deadline.await(partition.echoed())) {
                throw partition.backend.timedOut(
                        "flush", "this node's messages have still not come back to its subscribers");
            }
        }
        for (Pending pending : barriers(true)) {
            pending.mailbox.nudge();
            if (!deadline.await(pending.drained)) {
                throw new PubSubException("Cannot flush: the dispatcher of " + Text.quote(pending.mailbox.owner.topic())
                        + " is still busy " + Deadline.gaveUp(context.timeout));
            }
        }
    }

    private void finishDispatches(Caller caller, Deadline deadline) {
        deadline.awaitTrue(() ->
                context.callers.others().stream().noneMatch(other -> other.isBroadcasting() && other.draining == null));
        // A callback may broadcast, so this goes on until a whole pass finds nothing to wait for.
        boolean again = true;
        while (again && !deadline.isOver()) {
            long broadcasts = context.callers.messages();
            List<Pending> busy = barriers(false);
            busy.removeIf(pending -> pending.mailbox == caller.draining);
            boolean onlyCutOff = busy.stream().allMatch(Pending::isCutOff) && broadcasts == context.callers.messages();
            for (Pending pending : busy) {
                Mailbox mailbox = pending.mailbox;
                deadline.awaitTrue(() -> pending.drained.isDone() || mailbox.isWaitingOnLog());
                if (!pending.drained.isDone() && (mailbox.options.isLogFed() || onlyCutOff)) {
                    // Left open, it might get its page and broadcast while those who should hear that are closing.
                    discard(mailbox);
                    mailbox.awaitCallback(deadline);
                }
            }
            again = !busy.isEmpty() || broadcasts != context.callers.messages();
        }
        audiences.all().forEach(Drain::discard);
    }

    private static void discard(Mailbox mailbox) {
        long left = mailbox instanceof DispatchingMailbox && !mailbox.options.isLogFed() ? mailbox.queued() : 0;
        if (left > 0) {
            Reporter.LOG.warn("Closing with {} messages not dispatched to {}", left, Text.quote(mailbox.owner.topic()));
        }
        mailbox.owner.nodeClosed();
    }

    private void finishSending(Deadline deadline) {
        router.backends().stream()
                .map(backend -> backend.presence)
                .filter(Objects::nonNull)
                .map(RegistryPresence::leave)
                .toList()
                .forEach(deadline::await);
        router.partitions().forEach(partition -> deadline.await(partition.outbox.settled()));
        for (Partition partition : router.partitions()) {
            String problem = partition
                    .backend
                    .connection()
                    .problem()
                    .map(text -> ". " + text)
                    .orElse("");
            partition.outbox.close("this PubSub closed before the server confirmed the message" + problem);
        }
    }

    private void releaseBackends(Deadline deadline) {
        router.partitions().stream().map(Partition::close).toList().forEach(deadline::await);
        List<Thread> closers = router.backends().stream()
                .map(backend -> Threads.daemon("closer", () -> closeAdapter(backend)))
                .toList();
        closers.forEach(Thread::start);
        closers.forEach(closer -> Threads.join(closer, deadline.nanoTime()));
        for (Backend backend : router.backends()) {
            if (backend.presence != null) {
                backend.presence.join(deadline);
            }
        }
    }

    private static void closeAdapter(Backend backend) {
        try {
            backend.adapter.close();
        } catch (RuntimeException e) {
            Reporter.LOG.warn("Closing the adapter for {} failed", backend.server, e);
        }
    }

    /** An inbox is left out: nothing says that anybody will poll it. */
    private List<Pending> barriers(boolean ownMessagesOnly) {
        List<Pending> pending = new ArrayList<>();
        for (Mailbox mailbox : context.busy) {
            CompletableFuture<Void> drained =
                    mailbox instanceof DispatchingMailbox ? mailbox.drained(ownMessagesOnly) : null;
            if (drained != null) {
                pending.add(new Pending(mailbox, drained));
            }
        }
        return pending;
    }

    private Deadline share(int percent) {
        return Deadline.after(context.timeout.multipliedBy(percent).dividedBy(100));
    }

    private record Pending(Mailbox mailbox, CompletableFuture<Void> drained) {
        /** It waits for a log that is out of reach, but still takes local messages, so it is given up last. */
        boolean isCutOff() {
            return !mailbox.options.isLogFed() && mailbox.isWaitingOnLog();
        }
    }
}
