package dev.pubsub;

import dev.pubsub.spi.Link;
import dev.pubsub.spi.Log;
import dev.pubsub.spi.RefusedException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The life of one link: every call to it has a deadline, and the first fault ends it for all. A call that fails while
 * the session is still open was refused. Safe for any thread.
 *
 * <p>Deadlines count ticks of one second, not time, so a pause of this process is not taken for the server's silence.
 */
final class Session {
    /** With a probe every other tick, a silent link is noticed within 8 seconds. */
    private static final int DEADLINE_TICKS = 6;
    /** Enough for the largest message at about one megabit a second. */
    private static final int PATIENT_TICKS = 60;

    /** Above what a node with cold code takes to ask a server in its own region. */
    private static final long NEAR_NANOS = 5_000_000;

    private static final int PAGE_BYTES = 1 << 20;

    private final BiConsumer<Session, Throwable> onEnd;
    private final boolean patient;
    private final Set<Call<?>> calls = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable Link> link = new AtomicReference<>();
    private final AtomicReference<@Nullable Throwable> ending = new AtomicReference<>();
    private CompletableFuture<?> lastLogCall = CompletableFuture.completedFuture(null);
    private volatile boolean near;
    private volatile int age;
    private volatile boolean stalledInTransfer;

    /** A patient session gives its first transfers long deadlines, for a network too slow for the usual one. */
    Session(boolean patient, BiConsumer<Session, Throwable> onEnd) {
        this.patient = patient;
        this.onEnd = onEnd;
    }

    /** Completes when the link is there. Any failure ends the session. */
    CompletableFuture<Link> open(Supplier<CompletionStage<Link>> connect) {
        CompletableFuture<Link> opened = track(false, () -> connect.get().thenApply(this::adopt));
        opened.exceptionally(failure -> {
            end(failure);
            return null;
        });
        return opened;
    }

    <T> CompletableFuture<T> call(Function<Link, CompletionStage<T>> call) {
        return track(false, () -> call.apply(link()));
    }

    /** A call that may carry megabytes. */
    <T> CompletableFuture<T> transfer(Function<Link, CompletionStage<T>> call) {
        return track(true, () -> timed(() -> call.apply(link())));
    }

    /** Counts as a transfer: a link may have to download the log's newest entries to start listening. */
    CompletableFuture<Void> changeInterests(Function<Link, CompletionStage<Void>> call) {
        return track(true, () -> call.apply(link()));
    }

    CompletableFuture<Void> mark() {
        return call(link -> timed(link::mark));
    }

    CompletableFuture<String> oldest() {
        return callLog(Log::oldest);
    }

    /** Reads the next page of a range that is not empty. */
    CompletableFuture<Log.Page> read(Range range) {
        Position from = range.from();
        String upTo = range.to().entry();
        return callLog(log -> log.read(from.entry(), !from.endsEntry(), upTo, PAGE_BYTES));
    }

    boolean pipelines() {
        Link open = link.get();
        return open != null && open.pipelines();
    }

    /** Runs a task where the link sends from. It is dropped if the link has ended. */
    void onSendingThread(Runnable task) {
        try {
            link().sendingThread().execute(task);
        } catch (RuntimeException | Error e) {
            end(e);
        }
    }

    /** Whether the server has ever answered quickly. A slow answer proves nothing, as either end may have been busy. */
    boolean isNear() {
        return near;
    }

    boolean isOpen() {
        return ending.get() == null;
    }

    /** Its age in ticks. */
    int age() {
        return age;
    }

    boolean stalledInTransfer() {
        return stalledInTransfer;
    }

    /** Called by one thread at a time. */
    void tick() {
        int now = age + 1;
        age = now;
        boolean transferring = calls.stream().anyMatch(call -> call.transfer);
        int deadline = patient && transferring && now <= 2 * PATIENT_TICKS ? PATIENT_TICKS : DEADLINE_TICKS;
        if (calls.stream().anyMatch(call -> now - call.startedAt >= deadline)) {
            stalledInTransfer = transferring;
            end(new TimeoutException("no answer for " + (deadline - 1) + " s"));
        }
    }

    void end(Throwable failure) {
        Throwable cause = unwrap(failure);
        if (ending.compareAndSet(null, cause)) {
            closeLink();
            onEnd.accept(this, cause);
            calls.forEach(call -> call.completeExceptionally(cause));
        }
    }

    static Throwable unwrap(Throwable failure) {
        boolean wrapper = failure instanceof CompletionException || failure instanceof ExecutionException;
        Throwable cause = failure.getCause();
        return wrapper && cause != null ? unwrap(cause) : failure;
    }

    /** Only for calls that always go to the server. */
    private <T> CompletionStage<T> timed(Supplier<CompletionStage<T>> call) {
        if (near) {
            return call.get();
        }
        long start = System.nanoTime();
        return call.get().whenComplete((answer, failure) -> {
            if (failure == null && System.nanoTime() - start < NEAR_NANOS) {
                near = true;
            }
        });
    }

    /** The log takes one call at a time. */
    private <T> CompletableFuture<T> callLog(Function<Log, CompletionStage<T>> call) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        CompletableFuture<?> previous;
        synchronized (this) {
            previous = lastLogCall;
            lastLogCall = done;
        }
        CompletableFuture<T> answer = previous.thenCompose(unused -> transfer(open -> call.apply(open.log())));
        answer.whenComplete((unused, failure) -> done.complete(null));
        return answer;
    }

    private <T> CompletableFuture<T> track(boolean transfer, Supplier<CompletionStage<T>> start) {
        Call<T> call = new Call<>(transfer, age);
        calls.add(call);
        Throwable ended = ending.get();
        if (ended != null) {
            answer(call, null, ended);
            return call;
        }
        try {
            start.get().whenComplete((value, failure) -> answer(call, value, failure));
        } catch (RuntimeException | LinkageError e) {
            answer(call, null, e);
        }
        return call;
    }

    private <T> void answer(Call<T> call, @Nullable T value, @Nullable Throwable failure) {
        calls.remove(call);
        if (failure == null) {
            call.complete(value);
            return;
        }
        if (!(unwrap(failure) instanceof RefusedException)) {
            end(failure);
        }
        call.completeExceptionally(unwrap(failure));
    }

    private Link adopt(Link opened) {
        link.set(opened);
        if (!isOpen()) {
            closeLink();
        }
        return opened;
    }

    private Link link() {
        Link open = link.get();
        if (open == null) {
            throw new IllegalStateException("the link is closed");
        }
        return open;
    }

    private void closeLink() {
        Link open = link.getAndSet(null);
        try {
            if (open != null) {
                open.close();
            }
        } catch (RuntimeException e) {
            Reporter.LOG.debug("Closing a link failed", e);
        }
    }

    private static final class Call<T> extends CompletableFuture<T> {
        final boolean transfer;
        final int startedAt;

        Call(boolean transfer, int startedAt) {
            this.transfer = transfer;
            this.startedAt = startedAt;
        }
    }
}
