package dev.pubsub.testkit.history;

import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.spi.Adapter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Three nodes under a random mix of broadcasts, subscription churn, resumes, slow dispatchers and presence changes.
 *
 * <p>Every callback is checked as it happens, in memory that does not grow with the history: no repeat, no reordering,
 * nothing missing without a gap at that place, no gap without a cause, one order for log-fed subscribers, and no double
 * join or part. The seed fixes each thread's choices, but not how the threads interleave. The adapters need a log and
 * a registry, and a namespace that has not been used. One thread drives a workload.
 */
public final class Workload implements AutoCloseable {
    /** How many nodes there are. */
    public static final int NODES = Note.NODES;

    /** Longer than any outage, so that every wait that times out is a fault of the bus. */
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private static final Duration POLL = Duration.ofMillis(5);
    private static final Duration RESEND = Duration.ofSeconds(2);

    /**
     * The size of a workload.
     *
     * @param messages the least that a round broadcasts
     * @param pace about how long a round's broadcasts and the pauses between its faults take
     * @param logSize what the adapters were given; a round that may fill the log excuses gaps
     * @param lease the nodes' lease
     */
    public record Size(int messages, Duration pace, long logSize, Duration lease) {}

    private final long seed;
    private final Random random;
    private final Ledger ledger;
    private final Scene scene;
    private final List<Writer> writers = new ArrayList<>();
    private final List<Crowd> crowds = new ArrayList<>();
    private final List<String> struck = new ArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "pubsub-workload");
        thread.setDaemon(true);
        return thread;
    });
    private int rounds;

    /** Starts the nodes, each on the adapter that the function makes for its index. */
    public Workload(long seed, Size size, IntFunction<Adapter> adapters) {
        this.seed = seed;
        this.random = new Random(seed);
        this.ledger = new Ledger(size.logSize());
        List<Adapter> made = IntStream.range(0, NODES).mapToObj(adapters).toList();
        List<PubSub> nodes = made.stream()
                .map(adapter -> PubSub.builder()
                        .route("*", adapter)
                        .timeout(PATIENCE)
                        .lease(size.lease())
                        .build())
                .toList();
        this.scene = new Scene(ledger, nodes, made.get(0).partitions() == 1, size.messages(), size.pace());
        for (int index = 0; index < Note.WRITERS; index++) {
            writers.add(new Writer(scene, random.nextLong(), index));
        }
        for (String prefix : List.of("x", "y")) {
            crowds.add(new Crowd(scene, random.nextLong(), prefix));
        }
    }

    /** The node with this index, for faults to aim at. */
    public PubSub node(int index) {
        return scene.nodes().get(index);
    }

    /**
     * Runs the mix while the faults strike one after another. Then waits until every open subscription has caught up,
     * and every watcher sees exactly the true members.
     *
     * @throws AssertionError naming the seed, if a rule was broken
     */
    public void round(List<Fault> faults) {
        rounds++;
        struck.clear();
        try {
            awaitConnected();
            mix(faults);
            settle();
        } catch (RuntimeException e) {
            throw failure("the round stopped: " + e, e);
        }
        checkNoViolation();
    }

    /** What the rounds so far have done. */
    public Totals totals() {
        return ledger.totals();
    }

    /** Closes the nodes. */
    @Override
    public void close() {
        threads.shutdownNow();
        scene.nodes().forEach(PubSub::close);
    }

    private void mix(List<Fault> faults) {
        CompletableFuture<Void> striking = new CompletableFuture<>();
        CompletableFuture<Void> writing =
                inParallel(writers.stream().map(writer -> () -> writer.write(() -> !striking.isDone())));
        CompletableFuture<Void> churning =
                inParallel(crowds.stream().map(crowd -> () -> crowd.churn(() -> !writing.isDone())));
        try {
            for (Fault fault : faults) {
                scene.pause(random, faults.size() + 1);
                strike(fault);
            }
        } finally {
            striking.complete(null);
        }
        writing.join();
        churning.join();
    }

    private CompletableFuture<Void> inParallel(Stream<Runnable> tasks) {
        return CompletableFuture.allOf(
                tasks.map(task -> CompletableFuture.runAsync(task, threads)).toArray(CompletableFuture<?>[]::new));
    }

    private void strike(Fault fault) {
        struck.add(fault.name());
        ledger.faults.increment();
        if (fault.losesLog()) {
            ledger.expectLoss();
        }
        try {
            fault.action().run();
        } catch (Exception e) {
            throw failure("the fault '" + fault.name() + "' could not be run: " + e, e);
        }
    }

    /** Sends a last message on every stream: whoever has those has passed all that the faults did. */
    private void settle() {
        List<Subscriber> open =
                crowds.stream().flatMap(crowd -> crowd.subscribers().stream()).toList();
        awaitConnected();
        await(() -> open.stream()
                .filter(subscriber -> !subscriber.listening())
                .findFirst()
                .map(subscriber -> subscriber + " is not listening"));
        scene.nodes().forEach(PubSub::flush);
        long before = ledger.bytes();
        long[] sentAt = {sendLast()};
        await(() -> {
            if (System.nanoTime() - sentAt[0] > RESEND.toNanos()
                    && open.stream().anyMatch(Subscriber::endsInGap)) {
                sentAt[0] = sendLast();
            }
            return open.stream()
                    .flatMap(subscriber -> subscriber.lack(present(open, subscriber.topic())).stream())
                    .findFirst();
        });
        String topic = Note.TOPICS.get(0);
        await(() -> wrongMembers(node(rounds % NODES), topic, present(open, topic)));
        ledger.passed(before);
    }

    private long sendLast() {
        writers.forEach(Writer::writeToEveryTopic);
        scene.nodes().forEach(PubSub::flush);
        return System.nanoTime();
    }

    private static List<String> present(List<Subscriber> open, String topic) {
        return open.stream()
                .filter(subscriber -> subscriber.topic().equals(topic))
                .flatMap(subscriber -> subscriber.member().stream())
                .sorted()
                .toList();
    }

    private static Optional<String> wrongMembers(PubSub node, String topic, List<String> present) {
        try {
            List<String> members = View.describe(node.members(topic));
            return members.equals(present)
                    ? Optional.empty()
                    : Optional.of("members(" + topic + ") is " + members + " instead of " + present);
        } catch (PubSubException e) {
            return Optional.of(e.toString());
        }
    }

    private void awaitConnected() {
        await(() -> scene.nodes().stream()
                .map(PubSub::stats)
                .filter(stats -> !stats.connected())
                .findFirst()
                .map(stats -> "a node is not connected: " + stats.connections()));
    }

    /** Awaitility is no use here: it would take over the uncaught exceptions of workloads that run beside this one. */
    private void await(Supplier<Optional<String>> lack) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        for (Optional<String> left = lack.get(); left.isPresent(); left = lack.get()) {
            checkNoViolation();
            if (System.nanoTime() - deadline > 0) {
                throw failure(left.get() + ", " + PATIENCE.toSeconds() + " s after the last fault");
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
    }

    private void checkNoViolation() {
        if (!ledger.violations().isEmpty()) {
            throw failure("rules were broken");
        }
    }

    private AssertionError failure(String what, Exception cause) {
        AssertionError failure = failure(what);
        failure.initCause(cause);
        return failure;
    }

    private AssertionError failure(String what) {
        StringBuilder message = new StringBuilder("Seed " + seed + ", round " + rounds + ": " + what);
        ledger.violations().forEach(violation -> message.append("\n  ").append(violation));
        return new AssertionError(message.append("\n  after the faults ").append(struck));
    }
}
