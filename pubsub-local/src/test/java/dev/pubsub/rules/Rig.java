package dev.pubsub.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.Subscription;
import dev.pubsub.local.LocalNetwork;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Nodes on a fresh network, each behind a {@link Spy}, all closed after the test. */
@Execution(ExecutionMode.CONCURRENT)
abstract class Rig {
    static final Duration PATIENCE = Duration.ofSeconds(30);

    /** A timeout that a test means to reach. */
    static final Duration SHORT = Duration.ofSeconds(2);

    LocalNetwork network = LocalNetwork.create();

    private final List<PubSub> nodes = new CopyOnWriteArrayList<>();
    private final Map<PubSub, Spy> spies = new ConcurrentHashMap<>();
    private final List<Recorder> recorders = new CopyOnWriteArrayList<>();

    @AfterEach
    void closeNodes() {
        recorders.forEach(Recorder::release);
        network.start();
        nodes.forEach(network::heal);
        nodes.forEach(PubSub::close);
        spies.values().forEach(spy -> assertThat(spy.breaches).isEmpty());
    }

    void useLogOf(long bytes) {
        network = LocalNetwork.builder().logSize(bytes).build();
    }

    PubSub node() {
        return node(builder -> builder);
    }

    PubSub impatientNode() {
        return node(builder -> builder.timeout(SHORT));
    }

    PubSub node(UnaryOperator<PubSub.Builder> settings) {
        return node(new Spy(network.adapter()), settings);
    }

    PubSub node(Spy spy, UnaryOperator<PubSub.Builder> settings) {
        PubSub node = build(settings.apply(builder()).route("*", spy));
        spies.put(node, spy);
        return node;
    }

    static PubSub.Builder builder() {
        return PubSub.builder().timeout(PATIENCE);
    }

    PubSub build(PubSub.Builder builder) {
        PubSub node = builder.build();
        nodes.add(node);
        return node;
    }

    Spy spy(PubSub node) {
        return spies.get(node);
    }

    Recorder recorder() {
        Recorder recorder = new Recorder();
        recorders.add(recorder);
        return recorder;
    }

    Recorder subscribe(PubSub node, String topic) {
        Recorder recorder = recorder();
        node.subscribe(topic, recorder);
        return recorder;
    }

    Recorder watch(PubSub node) {
        Recorder watcher = recorder();
        node.on("t").withPresence().subscribe(watcher);
        return watcher;
    }

    static Subscription join(PubSub node, String name) {
        return node.on("t").name(name).subscribe(message -> {});
    }

    /** Cuts the node off, and waits until it knows. */
    void cut(PubSub node) {
        awaitConnected(node);
        network.cut(node);
        await().until(() -> !node.stats().connected());
    }

    /** Makes the broadcasts one batch, by holding up the batch before it. */
    void inOneBatch(PubSub node, Runnable broadcasts) {
        send(node, "primer", "");
        int before = spy(node).batches.size();
        network.freeze(node);
        node.broadcast("primer", "");
        await().until(() -> spy(node).batches.size() > before);
        broadcasts.run();
        network.heal(node);
        await().until(() -> node.stats().outboxMessages() == 0);
    }

    /** Stores each text as a batch of its own. */
    static void send(PubSub node, String topic, String... texts) {
        for (String text : texts) {
            done(node.broadcast(topic, text));
        }
    }

    static void broadcastAll(PubSub node, String topic, List<String> texts) {
        texts.forEach(text -> node.broadcast(topic, text));
    }

    /** Pushes all that the log held out of it. */
    static void roll(PubSub node, int logSize) {
        for (int i = 0; i < 10; i++) {
            done(node.broadcast("filler", new byte[logSize / 8]));
        }
    }

    static List<String> numbers(int from, int until) {
        return IntStream.range(from, until).mapToObj(Integer::toString).toList();
    }

    static ConditionFactory await() {
        return Awaitility.await()
                .dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(PATIENCE);
    }

    /** For what must not happen: the condition has to hold for a while. */
    static ConditionFactory stays() {
        return await().during(Duration.ofMillis(300));
    }

    static void awaitConnected(PubSub node) {
        await().until(() -> node.stats().connected());
    }

    static <T> T done(Future<T> future) {
        try {
            return future.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (Exception e) {
            throw new AssertionError("The future did not complete normally", e);
        }
    }

    static AbstractThrowableAssert<?, ?> failure(CompletableFuture<?> future) {
        Throwable failure = done(future.handle((result, error) -> error));
        return assertThat(failure).isInstanceOf(PubSubException.class);
    }

    static AbstractThrowableAssert<?, ?> refusal(ThrowingCallable call) {
        return assertThatThrownBy(call).isInstanceOf(PubSubException.class);
    }

    static <T> Future<T> inThread(Callable<T> task) {
        FutureTask<T> future = new FutureTask<>(task);
        Thread thread = new Thread(future, "test-caller");
        thread.setDaemon(true);
        thread.start();
        return future;
    }

    static Future<?> runInThread(Runnable task) {
        return inThread(() -> {
            task.run();
            return true;
        });
    }

    static Duration timed(Runnable task) {
        long start = System.nanoTime();
        task.run();
        return Duration.ofNanos(System.nanoTime() - start);
    }
}
