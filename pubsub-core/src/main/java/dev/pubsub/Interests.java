package dev.pubsub;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.pubsub.spi.Interest;
import dev.pubsub.spi.Link;
import dev.pubsub.spi.RefusedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a link subscribed to what a partition's taps want. Runs on the partition's serial executor.
 *
 * <p>Changes go out in rounds, one at a time, so what gathers during a round makes one bulk call in the next. A round
 * ends with a mark, and its taps start listening only then: they get all that follows the mark and nothing older.
 */
final class Interests {
    /** Few enough that a server answers one call well within its deadline. */
    private static final int MAX_PER_CALL = 8_192;

    private final Executor serial;
    private final Feed feed;
    private final Consumer<Session> onJoined;
    private final Consumer<Tap> onListening;
    private final Map<Interest, Integer> wanted = new HashMap<>();
    private Set<Interest> toAdd = new HashSet<>();
    private Set<Interest> toRemove = new HashSet<>();
    private Set<Tap> waiting = new LinkedHashSet<>();
    private @Nullable CompletableFuture<Void> nextMark;
    private @Nullable Session session;
    private @Nullable Round round;
    private boolean joined;

    Interests(Executor serial, Feed feed, Consumer<Session> onJoined, Consumer<Tap> onListening) {
        this.serial = serial;
        this.feed = feed;
        this.onJoined = onJoined;
        this.onListening = onListening;
    }

    void add(Tap tap) {
        if (wanted.merge(tap.interest, 1, Integer::sum) == 1 && !toRemove.remove(tap.interest)) {
            toAdd.add(tap.interest);
        }
        waiting.add(tap);
        startRound();
    }

    void remove(Tap tap) {
        waiting.remove(tap);
        if (wanted.merge(tap.interest, -1, (a, b) -> a == 1 ? null : a + b) == null && !toAdd.remove(tap.interest)) {
            toRemove.add(tap.interest);
        }
        startRound();
    }

    /** Completes once all that was stored before this call is in the mailboxes. */
    CompletableFuture<Void> mark() {
        CompletableFuture<Void> mark = nextMark == null ? new CompletableFuture<>() : nextMark;
        nextMark = mark;
        startRound();
        return mark;
    }

    void linkOpened(Session opened) {
        session = opened;
        joined = false;
        toAdd = new HashSet<>(wanted.keySet());
        toRemove.clear();
        startRound();
    }

    void linkEnded() {
        session = null;
        if (round != null) {
            round.putBack();
        }
    }

    private void startRound() {
        boolean needsMark = !joined || !waiting.isEmpty() || nextMark != null;
        if (session != null && round == null && (needsMark || !toRemove.isEmpty())) {
            round = new Round(session);
            round.start(needsMark);
        }
    }

    private final class Round {
        private final Session link;
        private final Set<Interest> adding = toAdd;
        private final Set<Interest> removing = toRemove;
        private final Set<Tap> taps = waiting;
        private final List<Tap> fromStart =
                taps.stream().filter(Tap::needsOldest).toList();
        private final @Nullable CompletableFuture<Void> mark = nextMark;
        private final Map<Interest, Throwable> denied = new HashMap<>();

        Round(Session link) {
            this.link = link;
            toAdd = new HashSet<>();
            toRemove = new HashSet<>();
            waiting = new LinkedHashSet<>();
            nextMark = null;
        }

        void start(boolean needsMark) {
            CompletableFuture<?> steps = inCalls(CompletableFuture.completedFuture(null), removing, this::unsubscribe);
            steps = inCalls(steps, adding, this::subscribe);
            if (!fromStart.isEmpty()) {
                // Before the mark, so that the oldest entry cannot be newer than the place where listening starts.
                steps = steps.thenCompose(unused -> link.oldest())
                        .thenAcceptAsync(
                                entry -> fromStart.forEach(tap -> tap.start = Position.before(entry, 0)), serial);
            }
            if (needsMark) {
                steps = steps.thenCompose(unused -> link.mark());
            }
            steps.whenCompleteAsync((unused, failure) -> end(failure), serial);
        }

        void putBack() {
            round = null;
            taps.stream().filter(tap -> !tap.removed).forEach(waiting::add);
            if (mark != null) {
                CompletableFuture<Void> retry = nextMark == null ? mark : nextMark;
                retry.thenRun(() -> mark.complete(null));
                nextMark = retry;
            }
        }

        private CompletableFuture<?> inCalls(
                CompletableFuture<?> after,
                Set<Interest> interests,
                Function<Set<Interest>, CompletableFuture<Void>> call) {
            List<Interest> all = new ArrayList<>(interests);
            CompletableFuture<?> steps = after;
            for (int from = 0; from < all.size(); from += MAX_PER_CALL) {
                Set<Interest> some = new HashSet<>(all.subList(from, Math.min(all.size(), from + MAX_PER_CALL)));
                steps = steps.thenCompose(unused -> call.apply(some));
            }
            return steps;
        }

        private CompletableFuture<Void> subscribe(Set<Interest> some) {
            return change(open -> open.subscribe(some), refusal -> {
                List<Interest> named = some.stream()
                        .filter(it -> refusal.topics().contains(it.name()))
                        .toList();
                (named.isEmpty() ? some : named).forEach(it -> denied.put(it, refusal));
            });
        }

        private CompletableFuture<Void> unsubscribe(Set<Interest> some) {
            return change(
                    open -> open.unsubscribe(some),
                    refusal -> Reporter.LOG.warn(
                            "Cannot unsubscribe, so unwanted messages keep coming: {}", refusal.getMessage()));
        }

        /** The round goes on after a refusal. After any other failure the link has ended, and the next step fails. */
        private CompletableFuture<Void> change(
                Function<Link, CompletionStage<Void>> call, Consumer<RefusedException> onRefusal) {
            return link.changeInterests(call).exceptionally(failure -> {
                if (link.isOpen() && failure instanceof RefusedException refusal) {
                    onRefusal.accept(refusal);
                }
                return null;
            });
        }

        private void end(@Nullable Throwable failure) {
            if (round != this || !link.isOpen()) {
                return;
            }
            if (!denied.isEmpty()) {
                failDenied();
                // After the removals that failing them has queued, so that the next round does not ask again.
                serial.execute(() -> end(failure));
                return;
            }
            if (failure != null) {
                refused(failure);
                return;
            }
            round = null;
            taps.forEach(tap -> tap.placeAt(feed.head()));
            if (!joined) {
                joined = true;
                onJoined.accept(link);
            }
            feed.whenLive(() -> {
                taps.forEach(onListening);
                if (mark != null) {
                    mark.complete(null);
                }
            });
            startRound();
        }

        /** Fails the new subscriptions to what was denied. An older one cannot be failed, and must miss nothing. */
        private void failDenied() {
            List<Tap> blamed = taps.stream()
                    .filter(tap -> !tap.removed && denied.containsKey(tap.interest))
                    .toList();
            blamed.forEach(taps::remove);
            waiting.addAll(blamed);
            Map<Interest, Long> starting = waiting.stream().collect(groupingBy(tap -> tap.interest, counting()));
            denied.forEach((interest, refusal) -> {
                if (wanted.getOrDefault(interest, 0) > starting.getOrDefault(interest, 0L)) {
                    String reason = "the subscription to " + Text.quote(interest.name()) + " is now refused: ";
                    link.end(new RefusedException(reason + refusal.getMessage(), refusal));
                }
                if (!toRemove.remove(interest)) {
                    toAdd.add(interest);
                }
            });
            blamed.forEach(
                    tap -> tap.subscriber.refused(tap.partition.backend, requireNonNull(denied.get(tap.interest))));
            denied.clear();
        }

        /** Fails the new subscriptions that read the log's start. With none to blame, the link itself is of no use. */
        private void refused(Throwable refusal) {
            if (fromStart.stream().noneMatch(Tap::needsOldest)) {
                link.end(refusal);
                return;
            }
            putBack();
            fromStart.stream()
                    .filter(tap -> !tap.removed)
                    .forEach(tap -> tap.subscriber.refused(tap.partition.backend, refusal));
            // After the removals that failing them has queued.
            serial.execute(Interests.this::startRound);
        }
    }
}
