package dev.pubsub.bench.harness;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.HdrHistogram.Histogram;

/** Measures one round of one contender, between {@link #start} and {@link #stop}. */
public final class Meter {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final long LOST_AFTER_NANOS = TimeUnit.SECONDS.toNanos(20);

    private final Duration length;
    private final Map<Metric, Double> values = new LinkedHashMap<>();
    private Map<Long, Long> allocatedBefore = Map.of();
    private long serverNanosBefore;
    private long startedAt;

    Meter(Duration length) {
        this.length = length;
    }

    /** Waits until the count reaches the goal. Throws if it stops short or goes past: a message was lost or repeated. */
    public static void awaitExactly(long goal, LongSupplier count) {
        long reached = awaitAtLeast(goal, count);
        if (reached != goal) {
            throw new IllegalStateException(reached + " messages arrived, and only " + goal + " were sent");
        }
    }

    /** Waits until the count reaches the goal, and returns it. Throws if it stops short. */
    public static long awaitAtLeast(long goal, LongSupplier count) {
        long last = count.getAsLong();
        long movedAt = last >= goal ? 0 : System.nanoTime();
        while (last < goal) {
            LockSupport.parkNanos(20_000);
            long now = count.getAsLong();
            if (now != last) {
                last = now;
                movedAt = System.nanoTime();
            } else if (System.nanoTime() - movedAt > LOST_AFTER_NANOS) {
                throw new IllegalStateException("Messages were lost: " + last + " of " + goal + " arrived");
            }
        }
        return last;
    }

    /** Call it after setting up. */
    public void start() {
        allocatedBefore = allocated();
        serverNanosBefore = serverNanos();
        startedAt = System.nanoTime();
    }

    /** Whether a round that runs for a time should go on. */
    public boolean running() {
        return System.nanoTime() - startedAt < length.toNanos();
    }

    /** Records the time, the rate, and the allocation and server CPU for each of the things that were done. */
    public void stop(long count) {
        double nanos = (double) (System.nanoTime() - startedAt);
        put(Metric.RATE, count * 1e9 / nanos);
        put(Metric.MILLIS, nanos / 1e6);
        long bytes = allocated().entrySet().stream()
                .mapToLong(thread -> Math.max(0, thread.getValue() - allocatedBefore.getOrDefault(thread.getKey(), 0L)))
                .sum();
        put(Metric.ALLOCATED, (double) bytes / count);
        put(Metric.SERVER_CPU, (serverNanos() - serverNanosBefore) / 1e3 / count);
    }

    /** Records percentiles of latencies in nanoseconds. */
    public void latency(Histogram nanos) {
        put(Metric.P50, nanos.getValueAtPercentile(50) / 1e3);
        put(Metric.P99, nanos.getValueAtPercentile(99) / 1e3);
        put(Metric.P999, nanos.getValueAtPercentile(99.9) / 1e3);
    }

    /** Records a figure that the round took by itself. */
    public void put(Metric metric, double value) {
        values.put(metric, value);
    }

    Map<Metric, Double> values() {
        return values;
    }

    private static Map<Long, Long> allocated() {
        long[] ids = THREADS.getAllThreadIds();
        long[] bytes = THREADS.getThreadAllocatedBytes(ids);
        Map<Long, Long> byThread = new HashMap<>();
        for (int i = 0; i < ids.length; i++) {
            byThread.put(ids[i], bytes[i]);
        }
        return byThread;
    }

    /** The servers are this process's descendants. */
    private static long serverNanos() {
        return ProcessHandle.current()
                .descendants()
                .mapToLong(server ->
                        server.info().totalCpuDuration().orElse(Duration.ZERO).toNanos())
                .sum();
    }
}
