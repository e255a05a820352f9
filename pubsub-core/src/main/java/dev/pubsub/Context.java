package dev.pubsub;

import dev.pubsub.internal.Serial;
import dev.pubsub.internal.Threads;
import dev.pubsub.internal.WorkerPool;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What all parts of one node share: its identity, its threads, and whether it is still open. */
final class Context {
    enum Phase {
        OPEN,
        /** Queues are draining; only their callbacks may still broadcast. */
        DRAINING,
        CLOSED
    }

    static final int NODE_ID_LENGTH = 16;

    final String nodeId = newNodeId();
    final Duration timeout;
    final Callers callers = new Callers();
    /** Mailboxes that have held something since they were last found idle, so nobody need visit the quiet ones. */
    final Set<Mailbox> busy = ConcurrentHashMap.newKeySet();

    final Reporter reporter;
    final Completions completions;
    volatile Phase phase = Phase.OPEN;

    private final WorkerPool pool = new WorkerPool();
    /** Apart from the dispatchers' pool, whose threads may all be waiting for a future. */
    private final WorkerPool noticePool = new WorkerPool();

    private final @Nullable Executor executor;
    private final List<Thread> timerThreads = new CopyOnWriteArrayList<>();
    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, this::timerThread, new ThreadPoolExecutor.DiscardPolicy());

    Context(Duration timeout, @Nullable Executor executor, List<PubSub.Listener> listeners) {
        timer.setRemoveOnCancelPolicy(true);
        this.timeout = timeout;
        this.executor = executor;
        reporter = new Reporter(listeners, noticePool);
        completions = new Completions(noticePool);
    }

    /** Runs a mailbox's turn, never on the calling thread, which may be an I/O thread or hold a lock. */
    void dispatch(Runnable turn) {
        if (executor == null) {
            pool.execute(turn);
            return;
        }
        Handoff handoff = new Handoff(turn);
        try {
            executor.execute(handoff);
        } catch (RuntimeException e) {
            reporter.executorRefused(e);
            pool.execute(turn);
        } finally {
            handoff.submitter = null;
        }
    }

    Serial newSerial() {
        return new Serial(noticePool);
    }

    void onNoticePool(Runnable task) {
        noticePool.execute(task);
    }

    /** Whether other mailboxes may be waiting for a thread. */
    boolean isCrowded() {
        return executor != null || pool.isCrowded();
    }

    Future<?> after(long millis, Runnable task) {
        return timer.schedule(task, millis, TimeUnit.MILLISECONDS);
    }

    void every(long millis, Runnable task) {
        timer.scheduleWithFixedDelay(task, millis, millis, TimeUnit.MILLISECONDS);
    }

    Deadline deadline() {
        return Deadline.after(timeout);
    }

    void checkOpen(String action) {
        if (phase != Phase.OPEN) {
            throw closed(action);
        }
    }

    void checkMayBroadcast(String topic, Caller caller) {
        Phase now = phase;
        if (now != Phase.OPEN && (now == Phase.CLOSED || !caller.inCallback())) {
            throw closed("broadcast to " + Text.quote(topic));
        }
    }

    static PubSubException closed(String action) {
        return new PubSubException("Cannot " + action + ": this PubSub is closed");
    }

    void stopThreads(Deadline deadline) {
        timer.shutdownNow();
        noticePool.stop(deadline.nanoTime());
        pool.stop(deadline.nanoTime());
        timerThreads.forEach(thread -> Threads.join(thread, deadline.nanoTime()));
    }

    private Thread timerThread(Runnable body) {
        Thread thread = Threads.daemon("timer", body);
        timerThreads.add(thread);
        return thread;
    }

    private static String newNodeId() {
        UUID random = UUID.randomUUID();
        return HexFormat.of().toHexDigits(random.getMostSignificantBits() ^ random.getLeastSignificantBits());
    }

    /** Moves a turn to our own pool if the user's executor runs it on the thread that submits it. */
    private final class Handoff implements Runnable {
        private final Runnable turn;
        private @Nullable Thread submitter = Thread.currentThread();

        Handoff(Runnable turn) {
            this.turn = turn;
        }

        @Override
        public void run() {
            if (submitter == Thread.currentThread()) {
                pool.execute(turn);
            } else {
                turn.run();
            }
        }
    }
}
