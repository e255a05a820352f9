package dev.pubsub;

import dev.pubsub.internal.Selector;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * The life of one subscription: it joins its local {@link Audience}, taps the partitions that carry its topics, takes
 * its part in presence, and undoes all that. The monitor guards the flags, and is never held while calling a partition.
 */
final class Subscriber implements Subscription {
    final Request request;
    final Mailbox mailbox;
    final boolean async;

    private final Node node;
    private final List<Tap> taps;
    private final @Nullable Membership membership;
    /** Completes when all is set up. Null if nothing needs waiting for. It runs no user code. */
    private final @Nullable CompletableFuture<Void> ready;

    private int silentTaps;
    private boolean inAudience;
    private boolean decided;
    private boolean ended;

    /** With no dispatcher it is an inbox. */
    Subscriber(Node node, Request request, Options options, @Nullable Dispatcher dispatcher, boolean async) {
        this.node = node;
        this.request = request;
        this.async = async;
        Context context = node.context;
        Router.Reach reach = node.router.reach(request.selector());
        if (options.isLogFed()) {
            checkOneLog(reach);
        }
        mailbox = dispatcher == null
                ? new PolledMailbox(context, this, options)
                : new DispatchingMailbox(context, this, options, dispatcher);
        taps = reach.partitions().isEmpty()
                ? List.of()
                : reach.partitions().stream()
                        .map(partition -> new Tap(this, mailbox, partition, request.after()))
                        .toList();
        silentTaps = taps.size();
        membership =
                request.needsPresence() ? new Membership(node.presenceOf(topic()), request, context, mailbox) : null;
        ready = taps.isEmpty() ? null : new CompletableFuture<>();
    }

    /** Waits until it is listening. */
    Subscriber open() {
        start();
        if (ready != null) {
            if (!node.context.deadline().await(ready)) {
                Backend slowest = taps.stream()
                        .map(tap -> tap.partition.backend)
                        .filter(backend -> !backend.connection().connected())
                        .findFirst()
                        .orElse(taps.get(0).partition.backend);
                fail(slowest.timedOut(action(), "still not listening"));
            }
            try {
                ready.join();
            } catch (CompletionException e) {
                close();
                Throwable failure = Session.unwrap(e);
                throw new PubSubException(String.valueOf(failure.getMessage()), failure.getCause());
            }
        }
        return this;
    }

    CompletableFuture<Subscription> openAsync() {
        start();
        if (ready == null) {
            return CompletableFuture.completedFuture(this);
        }
        CompletableFuture<Subscription> result = new CompletableFuture<>();
        ready.whenComplete((unused, failure) -> node.context.completions.complete(List.of(result), this, failure));
        // Whoever cancels it, or times it out, will never have the subscription to close.
        result.exceptionally(failure -> {
            end();
            return this;
        });
        return result;
    }

    /** From now on this node's broadcasts reach it. */
    synchronized void joinAudience() {
        if (!inAudience && !ended) {
            inAudience = true;
            node.audiences.add(request.selector(), mailbox);
        }
    }

    void tapIsListening() {
        synchronized (this) {
            if (--silentTaps > 0 || ready == null) {
                return;
            }
        }
        if (membership == null) {
            succeed();
            return;
        }
        Partition partition = taps.get(0).partition;
        membership
                .start()
                .thenCompose(unused -> membership.hintStored(partition.outbox))
                .whenComplete((unused, refusal) -> {
                    if (refusal == null) {
                        succeed();
                    } else {
                        refused(partition.backend, refusal);
                    }
                });
    }

    void refused(Backend backend, Throwable refusal) {
        PubSubException failure = backend.refused(action(), refusal);
        if (fail(failure) && async) {
            Reporter.LOG.error("{}", failure.getMessage());
        }
    }

    void nodeClosed() {
        fail(Context.closed(action()));
        end();
    }

    @Override
    public String topic() {
        return request.selector().text();
    }

    @Override
    public Optional<MessageId> lastId() {
        return mailbox.options.isLogFed()
                ? Optional.ofNullable(
                                mailbox.resumePoint(taps.get(0).partition.fanout.progress()))
                        .map(MessageId::new)
                : Optional.empty();
    }

    @Override
    public void updateMetadata(Map<String, String> metadata) {
        String action = "Cannot update the metadata on " + Text.quote(topic());
        if (mailbox.closed) {
            throw new PubSubException(action + ": the subscription is closed");
        }
        if (membership == null || !membership.update(Text.checkMetadata(metadata))) {
            throw new PubSubException(action + ": the subscription has no name, so it is not a member");
        }
    }

    @Override
    public void close() {
        if (ready != null && !ready.isDone()) {
            fail(new PubSubException("Cannot " + action() + ": it was closed before it was listening"));
        }
        end();
        if (!node.context.callers.current().inCallback() && !mailbox.awaitCallback(node.context.deadline())) {
            Reporter.LOG.warn(
                    "A callback of the closed subscription to {} is still running {}",
                    Text.quote(topic()),
                    Deadline.gaveUp(node.context.timeout));
        }
    }

    /** A hash that all subscribers of its {@link Audience} share. */
    int audience() {
        Selector selector = request.selector();
        return Objects.requireNonNullElse(selector.glob(), selector.text()).hashCode();
    }

    @Override
    public String toString() {
        return "Subscription to " + Text.quote(topic());
    }

    private void start() {
        Context context = node.context;
        if (context.phase != Context.Phase.OPEN) {
            throw Context.closed(action());
        }
        context.reporter.subscriptions.increment();
        if (async || taps.isEmpty()) {
            joinAudience();
        }
        if (taps.isEmpty() && membership != null) {
            membership.start();
        }
        taps.forEach(tap -> tap.partition.add(tap));
        if (context.phase != Context.Phase.OPEN) {
            // Closing may have passed the index before this joined it.
            end();
            throw Context.closed(action());
        }
    }

    private void succeed() {
        if (ready != null && decide()) {
            ready.complete(null);
        }
    }

    /** Ends it if it is not ready yet, and says whether it did. The caller is told last, when nothing is left behind. */
    private boolean fail(PubSubException failure) {
        if (ready == null || !decide()) {
            return false;
        }
        end();
        ready.completeExceptionally(failure);
        return true;
    }

    /** True for the one thread that is to complete {@code ready}. */
    private synchronized boolean decide() {
        boolean first = !decided;
        decided = true;
        return first;
    }

    private void end() {
        synchronized (this) {
            if (ended) {
                return;
            }
            ended = true;
            // Takes in the feed's latest progress, which a closed mailbox no longer follows.
            var unused = lastId();
            mailbox.close();
            if (inAudience) {
                node.audiences.remove(request.selector(), mailbox);
            }
        }
        node.context.reporter.subscriptions.decrement();
        if (mailbox instanceof PolledMailbox) {
            mailbox.wake();
        }
        if (membership != null) {
            membership.end();
        }
        taps.forEach(tap -> tap.partition.remove(tap));
    }

    private void checkOneLog(Router.Reach reach) {
        List<Partition> partitions = reach.partitions();
        String why = null;
        if (reach.inProcess()) {
            why = partitions.isEmpty()
                    ? "it has no route, and so no log"
                    : "some of its topics have no route, and so no log";
        } else if (partitions.size() > 1) {
            why = "its topics are spread over " + partitions.size() + " routes or partitions";
        } else if (!partitions.get(0).backend.logged) {
            why = partitions.get(0).backend.server + " has no log";
        }
        if (why != null) {
            throw new PubSubException(
                    "Cannot resume " + Text.quote(topic()) + ": that needs exactly one log, but " + why);
        }
    }

    private String action() {
        return "subscribe to " + Text.quote(topic());
    }
}
