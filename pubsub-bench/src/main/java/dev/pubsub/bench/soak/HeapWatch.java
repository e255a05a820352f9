package dev.pubsub.bench.soak;

import com.sun.management.GarbageCollectionNotificationInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** The most heap in use after any collection. Before one, the figure would only say how much garbage fits. */
final class HeapWatch {
    private static final AtomicLong PEAK = new AtomicLong();

    static {
        ManagementFactory.getGarbageCollectorMXBeans()
                .forEach(collector -> ((NotificationEmitter) collector)
                        .addNotificationListener((notification, unused) -> collected(notification), null, null));
    }

    private HeapWatch() {}

    /** Starts afresh, without the garbage of what ran before. */
    static void reset() {
        System.gc();
        PEAK.set(0);
    }

    static long peakBytes() {
        return PEAK.get();
    }

    private static void collected(Notification notification) {
        Map<String, MemoryUsage> after = GarbageCollectionNotificationInfo.from(
                        (CompositeData) notification.getUserData())
                .getGcInfo()
                .getMemoryUsageAfterGc();
        long used = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .map(MemoryPoolMXBean::getName)
                .map(after::get)
                .mapToLong(MemoryUsage::getUsed)
                .sum();
        PEAK.accumulateAndGet(used, Math::max);
    }
}
