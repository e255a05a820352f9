package dev.pubsub;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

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

    /** Whether the test holds for a thread other than this one. */
    synchronized boolean anyOther(Predicate<Caller> test) {
        return all.stream().anyMatch(caller -> caller.thread != Thread.currentThread() && test.test(caller));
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
