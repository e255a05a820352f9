package dev.pubsub;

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
import java.util.function.BiFunction;
import java.util.function.Consumer;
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
        private final @Nullable CompletableFuture<Void> mark = nextMark;
        private boolean subscribed;

        Round(Session link) {
            this.link = link;
            toAdd = new HashSet<>();
            toRemove = new HashSet<>();
            waiting = new LinkedHashSet<>();
            nextMark = null;
        }

        void start(boolean needsMark) {
            CompletableFuture<?> steps = inCalls(CompletableFuture.completedFuture(null), removing, Link::unsubscribe);
            steps = inCalls(steps, adding, Link::subscribe).thenRun(() -> subscribed = true);
            List<Tap> fromStart = taps.stream().filter(Tap::needsOldest).toList();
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
                BiFunction<Link, Set<Interest>, CompletionStage<Void>> call) {
            List<Interest> all = new ArrayList<>(interests);
            CompletableFuture<?> steps = after;
            for (int from = 0; from < all.size(); from += MAX_PER_CALL) {
                Set<Interest> some = new HashSet<>(all.subList(from, Math.min(all.size(), from + MAX_PER_CALL)));
                steps = steps.thenCompose(unused -> link.changeInterests(open -> call.apply(open, some)));
            }
            return steps;
        }

        private void end(@Nullable Throwable failure) {
            if (round != this || !link.isOpen()) {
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

        /** Fails the new subscriptions that may have caused it. With none to blame, the link itself is of no use. */
        private void refused(Throwable refusal) {
            Set<String> named = Session.unwrap(refusal) instanceof RefusedException e ? e.topics() : Set.of();
            List<Tap> blamed = taps.stream()
                    .filter(tap -> !tap.removed && (subscribed ? tap.needsOldest() : adding.contains(tap.interest)))
                    .filter(tap -> named.isEmpty() || named.contains(tap.interest.name()))
                    .toList();
            boolean culpritMayHaveLeft = taps.stream().anyMatch(tap -> tap.removed)
                    || adding.stream().anyMatch(toRemove::contains);
            if (blamed.isEmpty() && !culpritMayHaveLeft) {
                link.end(refusal);
                return;
            }
            if (!subscribed) {
                adding.stream().filter(interest -> !toRemove.remove(interest)).forEach(toAdd::add);
            }
            putBack();
            blamed.forEach(tap -> tap.subscriber.refused(tap.partition.backend, refusal));
            // After the removals that failing them has queued.
            serial.execute(Interests.this::startRound);
        }
    }
}
