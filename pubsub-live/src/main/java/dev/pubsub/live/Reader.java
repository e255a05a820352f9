package dev.pubsub.live;

import dev.pubsub.live.Marks.Mark;
import dev.pubsub.live.bson.Equality;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one collection's results current, in rounds.
 *
 * <p>Any thread may leave marks and tasks, under this object's lock. One thread at a time takes all that wait, reads
 * the marked documents together, and publishes the results that changed; so an older read never overwrites a newer
 * one, and the busier the collection, the more each read covers. Under a heavy stream it also keeps a {@link Pace},
 * which a task or a write of this node cuts short. Everything else that belongs to the results is for that thread alone.
 */
final class Reader {
    private static final Logger LOG = LoggerFactory.getLogger(Reader.class);

    /** About what a server takes to apply a write. A second look at once would mostly compete with it. */
    private static final long SECOND_LOOK_NANOS = 200_000;

    final Holders holders = new Holders();

    private final Source source;
    private final Loader loader;
    private final Applier applier;
    private final Set<Result> changed = new LinkedHashSet<>();
    /** The last round asked for second looks, so this one has them and asks for no more. */
    private boolean lookingAgain;

    private final Pace pace;
    private Marks marks;
    private List<Runnable> tasks = new ArrayList<>();
    private @Nullable CompletableFuture<Void> nextRound;
    private boolean running;
    private @Nullable Thread pausing;
    private boolean onlySecondLooks;
    private long secondLookAt;

    Reader(Source source) {
        this(source, new Pace());
    }

    Reader(Source source, Pace pace) {
        this.source = source;
        this.pace = pace;
        marks = new Marks(source.config);
        loader = new Loader(source, this::post, changed::add);
        applier = new Applier(source, holders, loader, changed::add);
    }

    /** Starts to keep a result, whose topics are being heard. */
    void attach(Result result) {
        post(() -> {
            if (result.isReleased()) {
                return; // Its observers gave up before the bus answered.
            }
            List<Equality> equalities = result.equalities();
            for (Listener listener : result.listeners.values()) {
                listener.queries.add(result, listener.isControl() ? List.of() : equalities);
                if (result.plan.skipsOnServer()) {
                    listener.skipping.add(result);
                }
            }
            loader.add(result);
        });
    }

    void detach(Result result) {
        post(() -> {
            for (Listener listener : result.listeners.values()) {
                listener.queries.remove(result);
                listener.skipping.remove(result);
            }
            loader.remove(result);
            result.clear();
        });
    }

    void mark(Mark mark) {
        synchronized (this) {
            marks.add(mark);
        }
        start();
    }

    /** Completes once the results show these changes, or have gone stale trying. */
    CompletableFuture<Void> markAndShow(List<Mark> own) {
        CompletableFuture<Void> round;
        synchronized (this) {
            own.forEach(marks::add);
            if (nextRound == null) {
                nextRound = new CompletableFuture<>();
            }
            round = nextRound;
        }
        start();
        return round;
    }

    /** Completes once each query that hears the topic has been run again. */
    CompletableFuture<Void> requery(Listener listener) {
        source.store.forgetCollation();
        return reload(listener.queries.all());
    }

    /** Runs queries again. The collection is looked at on the reader's thread. */
    CompletableFuture<Void> reload(Collection<Result> results) {
        CompletableFuture<List<CompletableFuture<Void>>> loads = new CompletableFuture<>();
        post(() -> loads.complete(results.stream().map(loader::request).toList()));
        return loads.thenCompose(Waiting::all);
    }

    /** The bus replays what was missed, but not a writer that came, wrote and died meanwhile: hence the re-query. */
    void connectionChanged(Listener listener, boolean stale) {
        post(() -> listener.queries.all().forEach(stale ? loader::markStale : loader::recover));
    }

    private void post(Runnable task) {
        synchronized (this) {
            tasks.add(task);
        }
        start();
    }

    private void start() {
        synchronized (this) {
            if (running) {
                if (onlySecondLooks || !mayWait()) {
                    onlySecondLooks = false;
                    LockSupport.unpark(pausing);
                }
                return;
            }
            running = true;
        }
        source.context.workers().run(this::run);
    }

    private void run() {
        Workers workers = source.context.workers();
        while (!rest()) {
            workers.recruit(); // For the last round's callbacks.
            pause();
            Marks taken;
            List<Runnable> due;
            CompletableFuture<Void> done;
            synchronized (this) {
                if (marks.events() > 0 && nextRound == null) {
                    pace.read(System.nanoTime(), marks.events());
                }
                onlySecondLooks = false;
                taken = marks;
                due = tasks;
                done = nextRound;
                marks = new Marks(source.config);
                tasks = new ArrayList<>();
                nextRound = null;
            }
            CompletableFuture<Void> shown = round(due, taken);
            if (done != null) {
                shown.whenComplete((nothing, failure) -> done.complete(null));
            }
        }
        workers.volunteer();
    }

    /** Gives up being the reader if nothing waits. */
    private synchronized boolean rest() {
        running = !marks.isEmpty() || !tasks.isEmpty() || nextRound != null;
        return !running;
    }

    /** Parks, as waiting on a monitor would round up to milliseconds. */
    private void pause() {
        long delay;
        while ((delay = delay()) > 0 && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(this, delay);
        }
    }

    private synchronized long delay() {
        long now = System.nanoTime();
        long delay = mayWait() ? Math.max(pace.delay(now), onlySecondLooks ? secondLookAt - now : 0) : 0;
        pausing = delay > 0 ? Thread.currentThread() : null;
        return delay;
    }

    /** Any other mark or task ends the wait for this, and shares its read. */
    private synchronized void lookAgain(List<Mark> hints) {
        onlySecondLooks = marks.isEmpty();
        secondLookAt = System.nanoTime() + SECOND_LOOK_NANOS;
        hints.forEach(marks::add);
    }

    /** Not if somebody here is waiting, nor once a read is full. */
    private synchronized boolean mayWait() {
        return tasks.isEmpty() && nextRound == null && marks.byId.size() < Store.IDS_PER_READ;
    }

    private CompletableFuture<Void> round(List<Runnable> due, Marks taken) {
        due.forEach(this::contain);
        taken.overflowed.forEach(listener -> listener.queries.all().forEach(loader::repair));
        List<Mark> doubtful = new ArrayList<>();
        for (List<List<Mark>> some : Store.parts(taken.byId.values(), Store.IDS_PER_READ)) {
            contain(() -> doubtful.addAll(applier.apply(some)));
        }
        lookingAgain = !lookingAgain && changed.isEmpty() && !doubtful.isEmpty();
        if (lookingAgain) {
            lookAgain(doubtful);
        }
        loader.takeMissed().forEach((result, ids) -> contain(() -> applier.catchUp(result, ids)));
        for (Result result : changed) {
            if (result.isLoaded() && !result.isSound()) {
                loader.repair(result);
            }
            result.publish();
        }
        changed.clear();
        return loader.endRound();
    }

    /** Were the reader to end, every query of the collection would freeze without a word. */
    private void contain(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException | Error e) {
            LOG.error("A step in keeping the queries of {} current failed", source, e);
        }
    }
}
