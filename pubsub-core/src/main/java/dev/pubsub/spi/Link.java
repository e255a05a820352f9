package dev.pubsub.spi;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/**
 * A disposable connection to one partition.
 *
 * <p>A stage that fails, or stays unanswered for some seconds, ends the link; the exception is a
 * {@link RefusedException}, which fails only what was asked. Calls come from any thread. At most one broadcast, one of
 * subscribe, unsubscribe and mark, one call of the log and one of the registry are unanswered at a time, and
 * one {@link #broadcastBehind}.
 */
public interface Link extends AutoCloseable {

    /** Adds interests. Completes once every slice stored from then on that matches one will reach the receiver. */
    CompletionStage<Void> subscribe(Set<Interest> interests);

    /** Removes interests that were added. Slices that nobody wants are harmless: core drops them. */
    CompletionStage<Void> unsubscribe(Set<Interest> interests);

    /**
     * Sends a batch to every interested link, this one included, and completes once the backend has it.
     *
     * <p>After a fault the same batch comes again on the next link. With a log, store it as one entry, atomically with
     * the push, and complete without storing or pushing it if the log already took that sender's sequence.
     */
    CompletionStage<Void> broadcast(Batch batch);

    /**
     * Where core finishes a batch and calls {@link #broadcast} while the link is idle. If a broadcast has to change
     * threads anyway, name that thread: messages that come while it wakes then share the batch.
     */
    default Executor sendingThread() {
        return Runnable::run;
    }

    /** Whether it has {@link #broadcastBehind}, so that the server can work on one batch while the next is sent. */
    default boolean pipelines() {
        return false;
    }

    /**
     * As {@link #broadcast}, while the batch before this one may still be unanswered. Unless the log has taken that one,
     * whose sequence is one less, it fails and stores nothing. After a {@link RefusedException} the link lives on, and
     * core sends the batch again by {@link #broadcast}. Asked only of a link that {@link #pipelines}.
     */
    default CompletionStage<Void> broadcastBehind(Batch batch) {
        throw new UnsupportedOperationException("this link takes one batch at a time");
    }

    /**
     * Completes once the receiver has had every wanted slice that was stored before this call. With a log, it has then
     * also been told of an entry at least as new as the newest at this call, by {@link Receiver#progress}; an empty log
     * gets an entry without slices for this.
     *
     * <p>Core calls it after each subscribe and every few seconds, as the probe for a silent connection, so the answer
     * must come by the same path as the slices.
     */
    default CompletionStage<Void> mark() {
        return CompletableFuture.completedFuture(null);
    }

    /** The partition's log. Asked only of an adapter with {@link Adapter.Capability#LOG}. */
    default Log log() {
        throw new UnsupportedOperationException("this adapter has no log");
    }

    /** The namespace's registry. Asked only of partition 0 of an adapter with {@link Adapter.Capability#REGISTRY}. */
    default Registry registry() {
        throw new UnsupportedOperationException("this adapter has no registry");
    }

    /** Starts releasing the connection. Called once, on any thread; core ignores whatever the link says afterwards. */
    @Override
    void close();
}
