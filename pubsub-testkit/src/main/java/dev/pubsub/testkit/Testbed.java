package dev.pubsub.testkit;

import dev.pubsub.PubSub;
import dev.pubsub.spi.Adapter;
import dev.pubsub.spi.Adapter.Capability;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CyclicBarrier;
import java.util.function.IntConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One test's namespace: it makes nodes and bare links there, and closes them afterwards. */
final class Testbed implements AutoCloseable {
    private static final long LARGE_LOG = 64 << 20;
    private static final int SMALL_LOG = 256 << 10;

    /** A payload that counts against a small log in full, however the backend frames it. */
    static final String FILLER = "f".repeat(SMALL_LOG / 8);

    /** So many fillers roll a small log over twice. */
    static final int FILLERS = 16;

    private final AdapterContract contract;
    private final String namespace = newNamespace();
    private final Deque<Runnable> cleanUp = new ConcurrentLinkedDeque<>();
    /** Never connects: it answers what an adapter knows without its server. */
    private final Adapter sample;

    private long logSize = LARGE_LOG;

    Testbed(AdapterContract contract) {
        this.contract = contract;
        sample = contract.adapter(newNamespace(), LARGE_LOG);
        cleanUp.push(sample::close);
    }

    static String newNamespace() {
        return "t" + Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
    }

    /** Runs the work on so many threads that start together, and rethrows a failure. */
    static void inParallel(int threads, IntConsumer work) {
        CyclicBarrier start = new CyclicBarrier(threads);
        List<CompletableFuture<Void>> runs = IntStream.range(0, threads)
                .mapToObj(thread -> Threads.spawn(() -> {
                    start.await();
                    work.accept(thread);
                }))
                .toList();
        runs.forEach(Wait::result);
    }

    boolean has(Capability capability) {
        return sample.capabilities().contains(capability);
    }

    int partitions() {
        return sample.partitions();
    }

    int partitionOf(String topic) {
        return sample.partitionOf(topic);
    }

    /** A topic that starts with the prefix and shares the other's partition, and so its batches, order and log. */
    String beside(String other, String prefix) {
        return Stream.iterate(0, n -> n + 1)
                .map(n -> prefix + n)
                .filter(topic -> partitionOf(topic) == partitionOf(other))
                .findFirst()
                .orElseThrow();
    }

    /** Comes before the first node or link. */
    void useSmallLog() {
        logSize = SMALL_LOG;
    }

    /** Another namespace on the same backend. */
    Testbed elsewhere() {
        Testbed other = new Testbed(contract);
        cleanUp.push(other::close);
        return other;
    }

    Adapter adapter() {
        return contract.adapter(namespace, logSize);
    }

    TestNode node() {
        return node(builder -> builder);
    }

    /** A node whose last route sends every topic to this namespace. */
    TestNode node(UnaryOperator<PubSub.Builder> settings) {
        return node("*", settings);
    }

    TestNode node(String glob, UnaryOperator<PubSub.Builder> settings) {
        FaultyAdapter faults = new FaultyAdapter(adapter());
        PubSub bus = settings.apply(PubSub.builder().timeout(Wait.LIMIT.dividedBy(2)))
                .route(glob, faults)
                .build();
        cleanUp.push(() -> {
            faults.heal();
            bus.close();
        });
        return new TestNode(bus, faults);
    }

    /** A link to the topic's partition, with no core behind it. */
    BareLink link(String topic) {
        return link(partitionOf(topic));
    }

    BareLink link(int partition) {
        Adapter adapter = adapter();
        cleanUp.push(adapter::close);
        BareLink link = new BareLink(adapter, partition);
        cleanUp.push(link::close);
        return link;
    }

    /** Something for dispatchers to block on. It opens when the test ends, at the latest. */
    CompletableFuture<Void> gate() {
        CompletableFuture<Void> gate = new CompletableFuture<>();
        cleanUp.push(() -> gate.complete(null));
        return gate;
    }

    @Override
    public void close() {
        cleanUp.forEach(Runnable::run);
    }
}
