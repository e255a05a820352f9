package dev.pubsub.spring;

import static java.util.Objects.requireNonNullElse;

import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.Stats;
import dev.pubsub.Subscription;
import dev.pubsub.SubscriptionBuilder;
import dev.pubsub.spring.ListenerScanner.Listener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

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

    /** A refusal reaches a new subscription at the node's next attempt: up to a second away, and then a handshake. */
    private static final Duration REFUSAL_WAIT = Duration.ofSeconds(3);

    private static final long POLL_MILLIS = 10;

    private record Attachment(Listener listener, CompletableFuture<Subscription> subscription) {}

    private final ListenerScanner scanner;
    private final ObjectProvider<PubSub> nodes;
    private final Duration timeout;
    private volatile List<Attachment> attachments = List.of();
    private volatile boolean running;

    Listeners(ListenerScanner scanner, ObjectProvider<PubSub> nodes, Duration timeout) {
        this.scanner = scanner;
        this.nodes = nodes;
        this.timeout = timeout;
    }

    @Override
    public void start() {
        List<Attachment> made = new ArrayList<>();
        try {
            scanner.scan().forEach(listener -> made.add(attach(listener)));
            attachments = List.copyOf(made);
            awaitListening();
        } catch (RuntimeException e) {
            // Spring does not stop what failed to start, and goes on to destroy the beans.
            detach(made);
            throw e;
        }
        running = true;
    }

    @Override
    public void stop() {
        running = false;
        nodes.forEach(this::drain);
        detach(attachments);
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

    /** All at once, since each close may wait the whole timeout for its callback. */
    private void detach(List<Attachment> all) {
        ExecutorService threads = Executors.newCachedThreadPool(new CustomizableThreadFactory("pubsub-detach-"));
        all.forEach(it -> it.subscription().cancel(false));
        all.stream()
                .map(it -> it.subscription()
                        .thenAcceptAsync(Subscription::close, threads)
                        .exceptionally(neverListened -> null))
                .toList()
                .forEach(CompletableFuture::join);
        threads.shutdown();
        attachments = List.of();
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

    /** With the servers up, a started application is listening. With one down, it starts all the same. */
    private void awaitListening() {
        BooleanSupplier settled =
                () -> attachments.stream().allMatch(it -> it.subscription().isDone());
        await(timeout, () -> settled.getAsBoolean() || allPendingServersFailed());
        if (!await(REFUSAL_WAIT, settled)) {
            log.warn("Starting before every server answers; listeners will attach when theirs does");
        }
        for (Attachment attachment : attachments) {
            try {
                attachment.subscription().getNow(null);
            } catch (CompletionException e) {
                throw ListenerScanner.unusable(attachment.listener().name(), requireNonNullElse(e.getCause(), e));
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

    /** A flush alone would not do: it waits for no message from another node, and for a server that is down. */
    private void drain(PubSub node) {
        if (!await(timeout, () -> isIdle(node))) {
            log.warn("Stopping with {} messages still queued", node.stats().queuedMessages());
        }
    }

    /** The queues are not read at one instant, so a broadcast from one listener to another could slip between them. */
    private static boolean isIdle(PubSub node) {
        Stats before = node.stats();
        if (before.queuedMessages() > 0 || (before.outboxMessages() > 0 && before.connected())) {
            return false;
        }
        Stats after = node.stats();
        return after.queuedMessages() == 0 && after.messagesOut() == before.messagesOut();
    }

    private static boolean await(Duration limit, BooleanSupplier condition) {
        long deadline = System.nanoTime() + limit.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0 || Thread.currentThread().isInterrupted()) {
                return false;
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS));
        }
        return true;
    }
}
