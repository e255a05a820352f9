package dev.pubsub.internal;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Runs tasks on about one thread a core, and on more while tasks block. The JDK's pools grow either never or for every
 * busy moment.
 *
 * <p>A worker is <em>searching</em> for a task, running one, or parked. A submitter wakes nobody while one is searching,
 * and a searcher looks at the queue once more after it stops, so no task is overlooked. While tasks wait and enough
 * workers are active, a supervisor samples them and adds workers if they make no headway. The monitor guards the lists
 * of workers and all writes to {@code active}. With no tasks, every thread is parked.
 */
public final class WorkerPool implements Executor {
    private static final int MAX_WORKERS = 256;
    private static final int PARALLELISM =
            Math.min(MAX_WORKERS, Math.max(2, Runtime.getRuntime().availableProcessors()));
    /** About what parking and being woken costs, so searching at most doubles that. */
    private static final long SEARCH_NANOS = 20_000;

    private static final long SAMPLE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
    /** A thread in a socket read looks runnable; after this many samples in one task it counts as blocked anyway. */
    private static final int SAMPLES_UNTIL_BLOCKED = 25;

    private static final long KEEP_ALIVE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicInteger searching = new AtomicInteger();
    private final List<Worker> workers = new ArrayList<>();
    private final Deque<Worker> parked = new ArrayDeque<>();
    private @Nullable Thread supervisor;
    /** Workers that are neither parked nor known to be blocked. */
    private volatile int active;

    private volatile boolean supervising;
    private volatile boolean stopped;

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        recruit();
    }

    /** Whether tasks are waiting for a thread. */
    public boolean isCrowded() {
        return !tasks.isEmpty();
    }

    /** Interrupts running tasks and waits, until a {@link System#nanoTime} deadline, for the threads to end. */
    public void stop(long deadline) {
        List<Thread> threads = new ArrayList<>();
        synchronized (this) {
            stopped = true;
            workers.forEach(worker -> threads.add(worker.thread));
            if (supervisor != null) {
                threads.add(supervisor);
            }
        }
        threads.remove(Thread.currentThread());
        threads.forEach(Thread::interrupt);
        threads.forEach(thread -> Threads.join(thread, deadline));
    }

    private void recruit() {
        if (searching.get() > 0 || (active >= PARALLELISM && supervising)) {
            return;
        }
        synchronized (this) {
            if (searching.get() == 0 && !(active < PARALLELISM && activate())) {
                startSupervising();
            }
        }
    }

    private boolean activate() {
        if (parked.isEmpty() && workers.size() == MAX_WORKERS) {
            return false;
        }
        searching.incrementAndGet();
        addActive(1);
        Worker worker = parked.poll();
        if (worker != null) {
            worker.asleep = false;
            LockSupport.unpark(worker.thread);
            return true;
        }
        worker = new Worker();
        if (start(worker.thread)) {
            return workers.add(worker);
        }
        searching.decrementAndGet();
        addActive(-1);
        return false;
    }

    /** The system may have no more threads to give; the pool then goes on with those that it has. */
    private static boolean start(Thread thread) {
        try {
            thread.start();
            return true;
        } catch (OutOfMemoryError e) {
            LoggerFactory.getLogger(WorkerPool.class).debug("Cannot start another thread", e);
            return false;
        }
    }

    private synchronized void addActive(int change) {
        active += change;
    }

    private void startSupervising() {
        if (stopped) {
            return;
        }
        if (supervisor == null) {
            Thread thread = Threads.daemon("supervisor", this::supervise);
            supervisor = start(thread) ? thread : null;
        }
        supervising = supervisor != null;
        LockSupport.unpark(supervisor);
    }

    private void supervise() {
        while (!stopped) {
            long sampleAt = System.nanoTime() + SAMPLE_NANOS;
            while (!stopped && sampleAt - System.nanoTime() > 0) {
                LockSupport.parkNanos(sampleAt - System.nanoTime());
            }
            if (!sample()) {
                break;
            }
        }
    }

    /** Returns false once the supervisor should end. */
    private boolean sample() {
        synchronized (this) {
            relieve();
            supervising = false;
            supervising = !tasks.isEmpty();
        }
        long giveUpAt = System.nanoTime() + KEEP_ALIVE_NANOS;
        while (!supervising && !stopped && giveUpAt - System.nanoTime() > 0) {
            LockSupport.parkNanos(giveUpAt - System.nanoTime());
        }
        synchronized (this) {
            if (!supervising) {
                supervisor = null;
            }
            return supervising;
        }
    }

    private void relieve() {
        int started = 0;
        int newlyBlocked = 0;
        for (Worker worker : workers) {
            int count = worker.started.getOpaque();
            started += count - worker.seen;
            worker.stuckSamples = count == worker.seen && !worker.asleep ? worker.stuckSamples + 1 : 0;
            worker.seen = count;
            if (worker.looksBlocked() && !worker.blocked) {
                worker.blocked = true;
                newlyBlocked++;
            }
        }
        addActive(-newlyBlocked);
        // Tasks that each outlast a sample, such as short database calls, hold up the rest as much as blocked ones do.
        int wanted = Math.max(PARALLELISM - active + newlyBlocked, started <= active ? 1 : 0);
        while (wanted > 0 && !tasks.isEmpty() && activate()) {
            wanted--;
        }
    }

    private final class Worker {
        final Thread thread = Threads.daemon("worker", this::work);
        final AtomicInteger started = new AtomicInteger();
        volatile boolean asleep;
        volatile boolean blocked;
        int seen = -1;
        int stuckSamples;

        boolean looksBlocked() {
            return stuckSamples >= (thread.getState() == Thread.State.RUNNABLE ? SAMPLES_UNTIL_BLOCKED : 1);
        }

        private void work() {
            while (true) {
                Runnable task = search();
                searching.decrementAndGet();
                if (task == null) {
                    if (!sleep()) {
                        return;
                    }
                    continue;
                }
                if (!tasks.isEmpty()) {
                    recruit();
                }
                for (; task != null; task = tasks.poll()) {
                    run(task);
                }
                searching.incrementAndGet();
            }
        }

        @SuppressWarnings("ThreadPriorityCheck") // Unlike a spin, a yield gives a busy core to whoever will submit.
        private @Nullable Runnable search() {
            long until = System.nanoTime() + SEARCH_NANOS;
            Runnable task = tasks.poll();
            while (task == null && searching.get() == 1 && until - System.nanoTime() > 0) {
                Thread.yield();
                task = tasks.poll();
            }
            return task;
        }

        private void run(Runnable task) {
            started.setOpaque(started.getPlain() + 1);
            try {
                task.run();
            } catch (RuntimeException | Error e) {
                LoggerFactory.getLogger(WorkerPool.class).error("An internal task failed", e);
            }
            Thread.interrupted();
            if (blocked) {
                unblock();
            }
        }

        private void unblock() {
            synchronized (WorkerPool.this) {
                addActive(blocked ? 1 : 0);
                blocked = false;
            }
        }

        /** Returns true as a searcher, or false once retired. */
        private boolean sleep() {
            synchronized (WorkerPool.this) {
                unblock();
                addActive(-1);
                asleep = true;
                parked.push(this);
            }
            if (!tasks.isEmpty()) {
                recruit();
            }
            long retireAt = System.nanoTime() + KEEP_ALIVE_NANOS;
            while (asleep) {
                long left = retireAt - System.nanoTime();
                if ((stopped || left <= 0) && retire()) {
                    return false;
                }
                LockSupport.parkNanos(left);
                Thread.interrupted();
            }
            return true;
        }

        private boolean retire() {
            synchronized (WorkerPool.this) {
                return parked.remove(this) && workers.remove(this);
            }
        }
    }
}
