package dev.pubsub.spring;

import static java.util.Objects.requireNonNullElse;

import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.Stats;
import dev.pubsub.Subscription;
import dev.pubsub.SubscriptionBuilder;
import dev.pubsub.spring.ListenerScanner.Listener;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.SmartLifecycle;

/**
 * Subscribes the listener methods when the application starts, and drains them when it stops, which is before any bean
 * is destroyed. The node itself stays open until its own bean is destroyed, so {@code @PreDestroy} methods may still
 * broadcast. Spring calls start and stop one at a time; health reads the immutable list from any thread.
 */
final class Listeners implements SmartLifecycle {
    private static final Logger log = LoggerFactory.getLogger(Listeners.class);
    private static final Pattern GLOB_SYNTAX = Pattern.compile("[*?\\\\]");

    /** Outlasts web servers and schedulers, which broadcast, but not connection factories (0), which listeners use. */
    private static final int PHASE = 1024;

    /** How long start-up waits for a server that neither answers nor fails. */
    private static final Duration START_WAIT = Duration.ofSeconds(5);

    /** Listeners that keep broadcasting to one another must not hold up a shutdown for ever. */
    private static final Duration DRAIN_WAIT = Duration.ofSeconds(10);

    private static final long POLL_MILLIS = 100;

    private record Attachment(Listener listener, CompletableFuture<Subscription> subscription) {}

    private final ListenerScanner scanner;
    private final ObjectProvider<PubSub> nodes;
    private volatile List<Attachment> attachments = List.of();
    private volatile boolean running;

    Listeners(ListenerScanner scanner, ObjectProvider<PubSub> nodes) {
        this.scanner = scanner;
        this.nodes = nodes;
    }

    @Override
    public void start() {
        attachments = scanner.scan().stream().map(this::attach).toList();
        awaitListening();
        running = true;
    }

    @Override
    public void stop() {
        running = false;
        nodes.forEach(Listeners::drain);
        for (Attachment attachment : attachments) {
            attachment.subscription().cancel(false);
            attachment.subscription().thenAccept(Subscription::close);
        }
        attachments = List.of();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }

    /** A line for each listener that does not hear other nodes yet, or never will. */
    List<String> detached() {
        return attachments.stream()
                .filter(it -> !it.subscription().isDone() || it.subscription().isCompletedExceptionally())
                .map(it -> it.listener().name() + ": " + (it.subscription().isDone() ? "refused" : "attaching"))
                .toList();
    }

    private Attachment attach(Listener listener) {
        PubSub node = nodes.getObject();
        String glob = listener.glob();
        try {
            // A pattern costs more than a topic: on Redis Cluster it receives the whole namespace.
            SubscriptionBuilder builder = GLOB_SYNTAX.matcher(glob).find() ? node.onPattern(glob) : node.on(glob);
            CompletableFuture<Subscription> subscription = builder.subscribeAsync(listener.dispatcher());
            subscription.whenComplete((listening, error) -> {
                if (error != null && running) {
                    log.error("The listener {} will get no messages: {}", listener.name(), error.getMessage());
                }
            });
            return new Attachment(listener, subscription);
        } catch (PubSubException e) {
            throw ListenerScanner.unusable(listener.name(), e);
        }
    }

    /** With the servers up, a started application is listening. With one down, it starts without waiting. */
    private void awaitListening() {
        long deadline = System.nanoTime() + START_WAIT.toNanos();
        for (Attachment attachment : attachments) {
            while (!isListening(attachment)) {
                if (System.nanoTime() - deadline > 0 || allPendingServersFailed()) {
                    log.warn("Starting before every server answers; listeners will attach when theirs does");
                    return;
                }
            }
        }
    }

    private boolean allPendingServersFailed() {
        List<Stats.Connection> down = nodes.getObject().stats().connections().stream()
                .filter(connection -> !connection.connected())
                .toList();
        return !down.isEmpty()
                && down.stream().allMatch(connection -> connection.problem().isPresent());
    }

    private static boolean isListening(Attachment attachment) {
        try {
            attachment.subscription().get(POLL_MILLIS, TimeUnit.MILLISECONDS);
            return true;
        } catch (TimeoutException e) {
            return false;
        } catch (ExecutionException e) {
            throw ListenerScanner.unusable(attachment.listener().name(), requireNonNullElse(e.getCause(), e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PubSubException(
                    "Interrupted while attaching " + attachment.listener().name(), e);
        }
    }

    /** Flushes again as long as the listeners that it waited for have broadcast more. */
    private static void drain(PubSub node) {
        long deadline = System.nanoTime() + DRAIN_WAIT.toNanos();
        long flushed;
        do {
            flushed = node.stats().messagesOut();
            try {
                node.flush();
            } catch (PubSubException e) {
                log.warn("While draining: {}", e.getMessage());
            }
        } while (node.stats().messagesOut() != flushed && System.nanoTime() - deadline < 0);
    }
}
