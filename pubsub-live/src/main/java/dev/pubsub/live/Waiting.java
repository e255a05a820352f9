package dev.pubsub.live;

import dev.pubsub.PubSubException;
import dev.pubsub.Subscription;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Waits for futures. */
final class Waiting {
    static final Duration FOREVER = ChronoUnit.FOREVER.getDuration();

    private Waiting() {}

    /** Throws unless the future succeeds in time. The action reads as in "Cannot observe x". */
    static void require(Future<?> future, Duration limit, String action) {
        try {
            future.get(TimeUnit.NANOSECONDS.convert(limit), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            Throwable cause = e.getCause() == null ? e : e.getCause();
            throw new PubSubException("Cannot " + action + ": " + cause.getMessage(), cause);
        } catch (TimeoutException | CancellationException e) {
            throw new PubSubException("Cannot " + action + ": no answer within " + limit.toMillis() + " ms", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PubSubException("Cannot " + action + ": interrupted", e);
        }
    }

    /** Says whether the future succeeded in time. */
    static boolean succeeds(Future<?> future, Duration limit) {
        try {
            require(future, limit, "wait");
            return true;
        } catch (PubSubException e) {
            return false;
        }
    }

    static CompletableFuture<Void> all(Collection<? extends CompletableFuture<?>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
    }

    /** Ends a subscription, whether or not it is listening yet. */
    static void close(CompletableFuture<Subscription> subscription) {
        subscription.cancel(false);
        subscription.thenAccept(Subscription::close);
    }

    static Duration positive(String setting, Duration value) {
        if (value.compareTo(Duration.ofMillis(1)) < 0) {
            throw new PubSubException("The " + setting + " is " + value + ", and must be at least a millisecond");
        }
        return value;
    }
}
