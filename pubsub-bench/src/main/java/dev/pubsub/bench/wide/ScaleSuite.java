package dev.pubsub.bench.wide;

import static dev.pubsub.bench.harness.Bench.OURS;
import static dev.pubsub.bench.wide.Rounds.PAYLOAD;
import static dev.pubsub.bench.wide.Rounds.count;
import static dev.pubsub.bench.wide.Rounds.node;

import dev.pubsub.Dispatcher;
import dev.pubsub.Member;
import dev.pubsub.Message;
import dev.pubsub.MessageId;
import dev.pubsub.PubSub;
import dev.pubsub.Subscription;
import dev.pubsub.bench.harness.Bench;
import dev.pubsub.bench.harness.Comparison;
import dev.pubsub.bench.harness.Meter;
import dev.pubsub.bench.harness.Metric;
import dev.pubsub.bench.harness.Suite;
import io.lettuce.core.RedisClient;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Large numbers of subscriptions, threads, members and resumes, each beside a smaller number to show the growth. */
public final class ScaleSuite implements Suite {
    private static final Metric HEAP = new Metric("B of heap each", false);
    private static final Metric THREADS = new Metric("threads", false);
    private static final Metric IDLE_TRAFFIC = new Metric("B/s from Redis when idle", false);
    private static final Metric READ = new Metric("MiB from Redis", false);
    private static final Metric IDLE_CPU = new Metric("ms of CPU a second", false);
    private static final int CREDIT = 256;
    private static final Dispatcher NOTHING = message -> {};

    @Override
    public void run(Bench bench) throws Exception {
        bench.compare("Idle in-process subscriptions, a topic each", HEAP)
                .add("1,000,000", idle(1_000_000))
                .add("100,000", idle(100_000))
                .run();
        bench.compare("Subscribing and closing while broadcasting", Metric.RATE)
                .add("10,000 subscribers", churn(10_000))
                .add("100,000 subscribers", churn(100_000))
                .add("10 subscribers", churn(10))
                .run();
        bench.compare("Inline broadcasts beside pattern subscriptions", Metric.RATE)
                .add("1,000 patterns", patterns(1_000))
                .add("10,000 patterns", patterns(10_000))
                .add("none", 0.5, patterns(0))
                .run();
        for (int threads : new int[] {4, 64}) {
            bench.compare("In process, queued, " + threads + " publishing threads", Metric.RATE)
                    .add(threads + " threads", publishers(threads, PubSub::create, null))
                    .add("1 thread", 0.7, publishers(1, PubSub::create, null))
                    .run();
            Supplier<PubSub> onRedis = () -> node(bench.redis().uri());
            bench.compare("Redis, " + threads + " publishing threads", Metric.RATE)
                    .add(threads + " threads", publishers(threads, onRedis, onRedis))
                    .add("1 thread", 0.7, publishers(1, onRedis, onRedis))
                    .run();
        }
        bench.compare("In process, queued, deliveries to many subscribers", Metric.RATE)
                .add("10,000", fanOut(10_000))
                .add("100", fanOut(100))
                .add("1", fanOut(1))
                .run();
        for (int size : new int[] {10_000, 100_000}) {
            bench.compare(count(size) + " Redis subscriptions", Metric.MILLIS)
                    .add(OURS, subscribeAll(bench, size))
                    .add("one bulk Lettuce subscribe", 0.5, bulkLettuce(bench, size))
                    .run();
        }
        bench.compare("A join, until a watcher on another node has it", Metric.P50)
                .add("10,000 members", join(bench, 10_000))
                .add("10 members", join(bench, 10))
                .run();
        bench.compare("Subscriptions resuming at once over 100,000 messages on Redis", Metric.MILLIS)
                .add("1,000", resume(bench, 1_000))
                .add("100", resume(bench, 100))
                .run();
        bench.compare("An idle node with 100 subscriptions", IDLE_CPU)
                .add("on Redis", idleCpu(() -> node(bench.redis().uri())))
                .add("on MongoDB", idleCpu(() -> node(bench.mongo().uri("bench"))))
                .add("in process", idleCpu(PubSub::create))
                .run();
        bench.stopServers();
    }

    private static Comparison.Round idle(int size) {
        return meter -> {
            long before = heap();
            int threads = Thread.activeCount();
            try (PubSub bus = PubSub.create()) {
                IntStream.range(0, size).forEach(i -> bus.subscribe("user:" + i, NOTHING));
                meter.put(HEAP, (double) (heap() - before) / size);
                meter.put(THREADS, Thread.activeCount() - threads);
            }
        };
    }

    /** The broadcasts are paced, as flat out they would leave a busy topic's subscribers more of the CPU. */
    private static Comparison.Round churn(int subscribers) {
        return meter -> {
            try (PubSub bus = PubSub.create()) {
                IntStream.range(0, subscribers).forEach(i -> bus.subscribe("busy", NOTHING));
                AtomicBoolean going = new AtomicBoolean(true);
                CompletableFuture<Void> broadcaster = inThread(() -> {
                    while (going.get()) {
                        bus.broadcast("busy", PAYLOAD);
                        LockSupport.parkNanos(50_000_000);
                    }
                });
                meter.start();
                meter.stop(Rounds.repeat(
                        meter, 100, () -> bus.subscribe("busy", NOTHING).close()));
                going.set(false);
                broadcaster.join();
            }
        };
    }

    private static Comparison.Round patterns(int patterns) {
        return meter -> {
            try (PubSub bus = PubSub.create()) {
                IntStream.range(0, patterns)
                        .forEach(i -> bus.onPattern(i % 2 == 0 ? "room:" + i + ":*" : "*:x" + i)
                                .subscribe(NOTHING));
                long[] delivered = {0};
                List<String> topics =
                        IntStream.range(0, 128).mapToObj(i -> "user:" + i).toList();
                topics.forEach(topic -> bus.on(topic).inline().subscribe(message -> delivered[0]++));
                Rounds.deliver(
                        meter,
                        1,
                        () -> bus.broadcast(topics.get((int) delivered[0] & 127), PAYLOAD),
                        () -> delivered[0]);
            }
        };
    }

    /**
     * With no second node, the subscriber is on the publishers' own, and its queue holds them back. Otherwise they wait
     * for credit.
     */
    private static Comparison.Round publishers(
            int threads, Supplier<PubSub> publishing, @Nullable Supplier<PubSub> subscribing) {
        return meter -> {
            ExecutorService pool = Executors.newFixedThreadPool(threads);
            try (PubSub publisher = publishing.get();
                    PubSub subscriber = subscribing == null ? publisher : subscribing.get()) {
                Semaphore credit = new Semaphore(subscribing == null ? Integer.MAX_VALUE / 2 : 32_768 / CREDIT);
                LongAdder sent = new LongAdder();
                AtomicLong delivered = new AtomicLong();
                subscriber.subscribe("busy", message -> {
                    if (delivered.incrementAndGet() % CREDIT == 0) {
                        credit.release();
                    }
                });
                Callable<Void> publish = () -> {
                    while (meter.running() && credit.tryAcquire(20, TimeUnit.SECONDS)) {
                        sent.add(CREDIT);
                        IntStream.range(0, CREDIT).forEach(i -> publisher.broadcast("busy", PAYLOAD));
                    }
                    return null;
                };
                meter.start();
                pool.invokeAll(Collections.nCopies(threads, publish));
                Meter.awaitExactly(sent.sum(), delivered::get);
                meter.stop(sent.sum());
            } finally {
                pool.shutdown();
            }
        };
    }

    private static Comparison.Round fanOut(int subscribers) {
        return meter -> {
            try (PubSub bus = PubSub.create()) {
                LongAdder delivered = new LongAdder();
                IntStream.range(0, subscribers).forEach(i -> bus.subscribe("busy", message -> delivered.increment()));
                meter.start();
                long sent = 0;
                while (meter.running()) {
                    int burst = Math.min(65_536, 5_000_000 / subscribers);
                    IntStream.range(0, burst).forEach(i -> bus.broadcast("busy", PAYLOAD));
                    sent += burst;
                    Meter.awaitExactly(sent * subscribers, delivered::sum);
                }
                meter.stop(sent * subscribers);
            }
        };
    }

    private static Comparison.Round subscribeAll(Bench bench, int size) {
        return meter -> {
            String[] topics = topics(size);
            try (PubSub node = node(bench.redis().uri())) {
                node.subscribe("connected", NOTHING);
                long before = heap();
                meter.start();
                Stream.of(topics)
                        .map(topic -> node.on(topic).subscribeAsync(NOTHING))
                        .toList()
                        .forEach(CompletableFuture::join);
                meter.stop(size);
                meter.put(HEAP, (double) (heap() - before) / size);
            }
        };
    }

    /** Lettuce's call returns at the first confirmation, so a ping behind it waits for the rest. */
    private static Comparison.Round bulkLettuce(Bench bench, int size) {
        return meter -> {
            String[] topics = topics(size);
            RedisClient client = RedisClient.create(bench.redis().uri());
            var commands = client.connectPubSub().sync();
            long before = heap();
            meter.start();
            commands.subscribe(topics);
            commands.ping();
            meter.stop(size);
            meter.put(HEAP, (double) (heap() - before) / size);
            client.shutdown();
        };
    }

    private static Comparison.Round join(Bench bench, int members) {
        return meter -> {
            try (PubSub holder = node(bench.redis().uri());
                    PubSub watcher = node(bench.redis().uri())) {
                IntStream.range(0, members)
                        .mapToObj(i -> holder.on("room").name("member-" + i).subscribeAsync(NOTHING))
                        .toList()
                        .forEach(CompletableFuture::join);
                Semaphore joins = new Semaphore(0);
                watcher.on("room").withPresence().subscribe(new Dispatcher() {
                    @Override
                    public void dispatch(Message message) {}

                    @Override
                    public void onJoin(Member member) {
                        joins.release();
                    }
                });
                joins.acquire(members);
                Histogram latency = new Histogram(3);
                meter.start();
                meter.stop(Rounds.repeat(meter, 1, () -> {
                    long start = System.nanoTime();
                    Subscription guest = holder.on("room").name("guest").subscribe(NOTHING);
                    joins.acquireUninterruptibly();
                    latency.recordValue(System.nanoTime() - start);
                    guest.close();
                }));
                meter.latency(latency);
                holder.members("elsewhere");
                holder.flush();
                long before = bytesFromRedis(bench);
                // One whole beat of the default lease.
                Thread.sleep(3_000);
                meter.put(IDLE_TRAFFIC, (bytesFromRedis(bench) - before) / 3.0);
            }
        };
    }

    /** A live topic is timed meanwhile, to show that it keeps flowing. */
    private static Comparison.Round resume(Bench bench, int subscriptions) {
        return meter -> {
            bench.redis().command("FLUSHALL");
            try (PubSub publisher = node(bench.redis().uri());
                    PubSub subscriber = node(bench.redis().uri())) {
                String[] topics = topics(subscriptions);
                MessageId start;
                try (Subscription first = publisher.on("any").fromNow().subscribe(NOTHING)) {
                    start = first.lastId().orElseThrow();
                }
                IntStream.range(0, 100_000).forEach(i -> publisher.broadcast(topics[i % subscriptions], PAYLOAD));
                publisher.flush();
                Semaphore live = new Semaphore(0);
                subscriber.subscribe("live", message -> live.release());
                LongAdder delivered = new LongAdder();
                Histogram latency = new Histogram(3);
                long before = bytesFromRedis(bench);
                meter.start();
                Stream.of(topics)
                        .forEach(topic ->
                                subscriber.on(topic).after(start).subscribeAsync(message -> delivered.increment()));
                Meter.awaitExactly(100_000, () -> {
                    long sentAt = System.nanoTime();
                    publisher.broadcast("live", PAYLOAD);
                    live.acquireUninterruptibly();
                    latency.recordValue(System.nanoTime() - sentAt);
                    return delivered.sum();
                });
                meter.stop(100_000);
                meter.put(READ, (bytesFromRedis(bench) - before) / (double) (1 << 20));
                meter.put(new Metric("µs p99 of live messages", false), latency.getValueAtPercentile(99) / 1e3);
            }
        };
    }

    /** The CPU time of Java threads, over two whole probes of the link. */
    private static Comparison.Round idleCpu(Supplier<PubSub> nodes) {
        return meter -> {
            try (PubSub node = nodes.get()) {
                Stream.of(topics(100)).forEach(topic -> node.subscribe(topic, NOTHING));
                node.broadcast("user:1", PAYLOAD);
                node.flush();
                long before = cpuNanos();
                Thread.sleep(2_000);
                meter.put(IDLE_CPU, (cpuNanos() - before) / 2e6);
            }
        };
    }

    private static long cpuNanos() {
        var threads = ManagementFactory.getThreadMXBean();
        return Arrays.stream(threads.getAllThreadIds())
                .map(threads::getThreadCpuTime)
                .sum();
    }

    private static long bytesFromRedis(Bench bench) {
        return Long.parseLong(bench.redis().info("total_net_output_bytes"));
    }

    private static String[] topics(int count) {
        return IntStream.range(0, count).mapToObj(i -> "user:" + i).toArray(String[]::new);
    }

    private static CompletableFuture<Void> inThread(Runnable body) {
        return CompletableFuture.runAsync(body, task -> new Thread(task).start());
    }

    private static long heap() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
