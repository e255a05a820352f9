package dev.pubsub.testkit.history;

import dev.pubsub.MessageId;
import dev.pubsub.PubSub;
import dev.pubsub.Subscription;
import dev.pubsub.SubscriptionBuilder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/** A random consumer that may move from node to node by resuming. One thread at a time drives it. */
final class Subscriber {
    private static final int STALLS_PER_ROUND = 40;

    private final Scene scene;
    private final Random random;
    private final String id;
    private final Plan plan;
    private final Trail trail;
    private int version;
    private Attempt current;

    /** One subscription. {@code noted} completes once the trail knows that it is listening. */
    private record Attempt(Listener listener, CompletableFuture<Subscription> opened, CompletableFuture<Void> noted) {}

    Subscriber(Scene scene, long seed, String id) {
        this.scene = scene;
        this.random = new Random(seed);
        this.id = id;
        this.plan = Plan.random(random, scene);
        int node = random.nextInt(Note.NODES);
        this.trail = new Trail(scene.ledger(), name(node), plan.selector(), plan.kind(), node);
        this.current = open(node, builder -> switch (plan.kind()) {
            case FROM_NOW -> builder.fromNow();
            case FROM_START -> builder.fromStart();
            case ORDINARY, DROPPING -> builder;
        });
    }

    /** Resumes on a random node, or changes its metadata, where it can. */
    void change() {
        if (!listening()) {
            return;
        }
        Subscription subscription = current.opened().join();
        if (plan.kind().logFed() && random.nextInt(4) > 0) {
            close();
            String saved = subscription.lastId().orElseThrow().toString();
            scene.pause(random, 50);
            trail.resuming();
            scene.ledger().resumes.increment();
            current = open(random.nextInt(Note.NODES), builder -> builder.after(MessageId.parse(saved)));
        } else if (plan.named()) {
            version++;
            subscription.updateMetadata(metadata());
        }
    }

    void close() {
        if (!current.opened().cancel(false)) {
            current.opened().join().close();
            current.listener().closed();
        }
    }

    /** Throws if subscribing failed. */
    boolean listening() {
        current.noted().getNow(null);
        return current.noted().isDone();
    }

    String topic() {
        return plan.selector().text();
    }

    /** How a watcher should see it, if it is a member. */
    Optional<String> member() {
        return plan.named() ? Optional.of(View.describe(id, metadata())) : Optional.empty();
    }

    Optional<String> lack(List<String> present) {
        return trail.lack().or(() -> current.listener().lack(present));
    }

    boolean endsInGap() {
        return trail.endsInGap();
    }

    @Override
    public String toString() {
        return id + " (" + plan + ")";
    }

    private Attempt open(int node, UnaryOperator<SubscriptionBuilder> start) {
        scene.ledger().subscriptions.increment();
        List<String> nodeIds = scene.nodes().stream().map(PubSub::nodeId).toList();
        Random moods = new Random(random.nextLong());
        Listener listener = new Listener(scene.ledger(), name(node), plan, nodeIds, trail, () -> takes(moods));
        SubscriptionBuilder builder = start.apply(plan.on(scene.nodes().get(node)));
        builder = plan.named() ? builder.name(id).metadata(metadata()) : builder;
        // Waiting stops this thread's churn for as long as an outage lasts, so most do not.
        CompletableFuture<Subscription> opened = random.nextInt(8) == 0
                ? CompletableFuture.completedFuture(builder.subscribe(listener))
                : builder.subscribeAsync(listener);
        return new Attempt(listener, opened, opened.thenRun(trail::listening));
    }

    private boolean takes(Random moods) {
        if (!plan.slow() || moods.nextInt(scene.messages()) >= STALLS_PER_ROUND) {
            return true;
        }
        scene.pause(moods, 2 * STALLS_PER_ROUND);
        return !plan.kind().logFed() || moods.nextInt(8) > 0;
    }

    private Map<String, String> metadata() {
        return Map.of("version", Integer.toString(version));
    }

    private String name(int node) {
        return this + " from node " + node;
    }
}
