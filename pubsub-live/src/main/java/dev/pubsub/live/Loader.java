package dev.pubsub.live;

import dev.pubsub.live.Marks.Mark;
import dev.pubsub.live.bson.ValueKey;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when whole queries run, and when results are stale.
 *
 * <p>All of it is for the reader's thread but the fetch itself, so a slow query holds up no other. The ids announced
 * during a fetch are noted, and read again before its rows are shown.
 */
final class Loader {
    private static final Logger LOG = LoggerFactory.getLogger(Loader.class);

    /** Enough to get past a slow query, and few enough that a re-query of thousands leaves the server room. */
    private static final int MAX_FETCHES = 8;

    private static final int MAX_MISSED_IDS = 100_000;

    private static final class Schedule {
        /** Stands for the next fetch to start, if one is wanted. */
        @Nullable
        CompletableFuture<Void> wanted;

        @Nullable
        Future<?> timer;

        int failures;
        /** Counts what made it stale, so that only a fetch begun after the last of it ends that. */
        int troubles;
        /** Whether the last fetch's rows were held back, so that the next one's must not be. */
        boolean heldBack;
    }

    /**
     * A fetch under way, with its schedule's counts and the rows on show when it began.
     *
     * @param unawaited the missed ids that this node changed or deleted without waiting for the result
     */
    private record Fetch(
            CompletableFuture<Void> done,
            Set<ValueKey> missed,
            Set<ValueKey> unawaited,
            int failures,
            int troubles,
            List<Row> shown) {}

    /** A fetch whose rows are held back should this round's changes call for another. */
    private record Installed(Result result, boolean overtaken, CompletableFuture<Void> done) {}

    private final Source source;
    private final Executor reader;
    private final Consumer<Result> changed;
    private final Map<Result, Schedule> schedules = new HashMap<>();
    /** New and unsound results, which somebody is waiting for. They take turns with the rest. */
    private final Deque<Result> urgent = new ArrayDeque<>();

    private final Deque<Result> routine = new ArrayDeque<>();
    private final Map<Result, Fetch> fetches = new HashMap<>();
    private final List<Installed> installed = new ArrayList<>();
    private final List<CompletableFuture<Void>> repairs = new ArrayList<>();
    private Map<Result, Set<ValueKey>> missed = new HashMap<>();
    private boolean urgentsTurn;

    Loader(Source source, Executor reader, Consumer<Result> changed) {
        this.source = source;
        this.reader = reader;
        this.changed = changed;
    }

    void add(Result result) {
        schedules.put(result, new Schedule());
        request(result);
    }

    void remove(Result result) {
        Schedule schedule = schedules.remove(result);
        if (schedule != null) {
            cancelTimer(schedule);
            if (schedule.wanted != null) {
                schedule.wanted.complete(null);
            }
        }
    }

    /** Completes once a fetch that starts after now is shown. */
    CompletableFuture<Void> request(Result result) {
        Schedule schedule = schedules.get(result);
        if (schedule == null) {
            return CompletableFuture.completedFuture(null);
        }
        if (schedule.wanted == null) {
            schedule.wanted = new CompletableFuture<>();
            if (!fetches.containsKey(result)) {
                enqueue(result);
            }
        }
        return schedule.wanted;
    }

    private void enqueue(Result result) {
        (result.isSound() ? routine : urgent).add(result);
    }

    /**
     * Fetches a result that cannot show this round's changes otherwise. One that is failing waits for its retry, unless
     * that has begun and so may miss them.
     */
    void repair(Result result) {
        Schedule schedule = schedules.get(result);
        if (schedule != null && (schedule.failures == 0 || fetches.containsKey(result))) {
            repairs.add(request(result));
        }
    }

    void markStale(Result result) {
        Schedule schedule = schedules.get(result);
        if (schedule != null) {
            schedule.troubles++;
            result.setStale(true);
            changed.accept(result);
        }
    }

    /** One of the result's topics is heard again. */
    void recover(Result result) {
        Schedule schedule = schedules.get(result);
        if (schedule != null) {
            schedule.troubles++;
            request(result);
        }
    }

    /** A read for the result failed. */
    void fail(Result result, Throwable cause) {
        Schedule schedule = schedules.get(result);
        if (schedule == null || result.ready.completeExceptionally(cause)) {
            return;
        }
        // Closing interrupts the reads that are under way, and nothing will be retried.
        if (!result.state().stale() && source.context.workers().isOpen()) {
            LOG.warn("A live query of {} is stale and will be retried: {}", source, cause.toString());
        }
        markStale(result);
        if (schedule.failures++ == 0 || schedule.timer == null) {
            setTimer(result, schedule, Workers.backOff(schedule.failures - 1));
        }
    }

    /** Notes a real change for the fetches under way. */
    void note(Mark mark) {
        boolean ownLoss =
                mark.event().op() != Event.Op.INSERT && mark.event().origin().equals(source.context.origin());
        fetches.forEach((result, fetch) -> {
            if (result.hears(mark.via(), mark.event())) {
                ValueKey id = mark.event().requireId();
                if (fetch.missed().size() < MAX_MISSED_IDS) {
                    fetch.missed().add(id);
                    if (ownLoss && !result.isSound() && result.row(id) == null) {
                        noteOwnLoss(result, fetch, id);
                    }
                } else {
                    repair(result);
                }
            }
        });
    }

    /** The fetch may have read what the write takes away. Its rows are held back if so, but never twice running. */
    private void noteOwnLoss(Result result, Fetch fetch, ValueKey id) {
        Schedule schedule = schedules.get(result);
        if (schedule != null && schedule.heldBack) {
            repair(result);
        } else {
            fetch.unawaited().add(id);
        }
    }

    /** For each result installed in this round, the ids that were announced while it was fetched. */
    Map<Result, Set<ValueKey>> takeMissed() {
        Map<Result, Set<ValueKey>> taken = missed;
        missed = new HashMap<>();
        return taken;
    }

    /** Starts the fetches that have room. Completes once this round's repairs are over. */
    CompletableFuture<Void> endRound() {
        installed.forEach(this::completeOnceShown);
        installed.clear();
        while (fetches.size() < MAX_FETCHES && !(urgent.isEmpty() && routine.isEmpty())) {
            urgentsTurn = routine.isEmpty() || (!urgentsTurn && !urgent.isEmpty());
            start((urgentsTurn ? urgent : routine).remove());
        }
        CompletableFuture<Void> repaired = Waiting.all(repairs);
        repairs.clear();
        return repaired;
    }

    private void completeOnceShown(Installed fetch) {
        Schedule schedule = schedules.get(fetch.result());
        if (schedule != null) {
            schedule.heldBack = fetch.overtaken() && !fetch.result().isSound();
        }
        if (schedule == null || !schedule.heldBack) {
            fetch.done().complete(null);
            return;
        }
        request(fetch.result()).whenComplete((nothing, failure) -> {
            if (failure == null) {
                fetch.done().complete(null);
            } else {
                fetch.done().completeExceptionally(failure);
            }
        });
    }

    private void start(Result result) {
        Schedule schedule = schedules.get(result);
        if (schedule == null || schedule.wanted == null) {
            return;
        }
        Fetch fetch = new Fetch(
                schedule.wanted,
                new HashSet<>(),
                new HashSet<>(),
                schedule.failures,
                schedule.troubles,
                result.state().rows());
        schedule.wanted = null;
        cancelTimer(schedule);
        fetches.put(result, fetch);
        CompletableFuture.supplyAsync(result.plan::fetch, source.context.workers()::run)
                .whenComplete((rows, failure) -> reader.execute(() -> finish(result, fetch, rows, failure)));
    }

    @SuppressWarnings("ReferenceEquality") // Each publication makes a new list.
    private void finish(Result result, Fetch fetch, Plan.Fetched rows, @Nullable Throwable failure) {
        fetches.remove(result);
        Schedule schedule = schedules.get(result);
        if (schedule == null) {
            fetch.done().complete(null);
            return;
        }
        if (failure != null) {
            Throwable cause = failure.getCause() == null ? failure : failure.getCause();
            fail(result, cause);
            fetch.done().completeExceptionally(cause);
        } else {
            // No write waits for a first fetch, so one that it missed may have returned to its caller.
            boolean overtaken = !result.isLoaded()
                    || result.state().rows() != fetch.shown()
                    || rows.rows().stream().map(Row::id).anyMatch(fetch.unawaited()::contains);
            result.install(rows, overtaken);
            if (result.listeners.values().stream().anyMatch(Listener::isStale)) {
                result.setStale(true);
            } else if (fetch.troubles() == schedule.troubles) {
                result.setStale(false);
            }
            if (fetch.failures() == schedule.failures) {
                schedule.failures = 0;
                setTimer(result, schedule, interval(result.query));
            }
            changed.accept(result);
            missed.put(result, fetch.missed());
            installed.add(new Installed(result, overtaken, fetch.done()));
        }
        if (schedule.wanted != null) {
            enqueue(result);
        }
    }

    /** Jittered, so that queries which started together do not stay together. */
    private Duration interval(Query query) {
        return query.poll() != null
                ? query.poll()
                : source.context
                        .requeryInterval()
                        .dividedBy(100)
                        .multipliedBy(ThreadLocalRandom.current().nextInt(75, 101));
    }

    private void setTimer(Result result, Schedule schedule, Duration delay) {
        cancelTimer(schedule);
        schedule.timer = source.context.workers().later(delay, () -> reader.execute(() -> request(result)));
    }

    private static void cancelTimer(Schedule schedule) {
        if (schedule.timer != null) {
            schedule.timer.cancel(false);
            schedule.timer = null;
        }
    }
}
