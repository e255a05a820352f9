package dev.pubsub;

import java.util.ArrayList;
import java.util.List;

/** The {@link Caller} of every thread that has used a node. */
final class Callers {
    private static final int MIN_SWEEP = 64;

    @SuppressWarnings("ThreadLocalUsage") // Each node counts and closes by itself.
    private final ThreadLocal<Caller> current = ThreadLocal.withInitial(this::register);

    private final List<Caller> all = new ArrayList<>();
    private int sweepAt = MIN_SWEEP;
    private long endedMessages;
    private long endedBytes;

    Caller current() {
        return current.get();
    }

    /** Those of the threads other than this one. */
    synchronized List<Caller> others() {
        return all.stream()
                .filter(caller -> caller.thread != Thread.currentThread())
                .toList();
    }

    synchronized long messages() {
        return endedMessages + all.stream().mapToLong(Caller::messages).sum();
    }

    synchronized long bytes() {
        return endedBytes + all.stream().mapToLong(Caller::bytes).sum();
    }

    private synchronized Caller register() {
        if (all.size() >= sweepAt) {
            all.removeIf(this::retire);
            sweepAt = Math.max(MIN_SWEEP, 2 * all.size());
        }
        Caller caller = new Caller();
        all.add(caller);
        return caller;
    }

    private boolean retire(Caller caller) {
        boolean ended = !caller.thread.isAlive();
        if (ended) {
            endedMessages += caller.messages();
            endedBytes += caller.bytes();
        }
        return ended;
    }
}
