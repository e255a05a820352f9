package dev.pubsub.redis;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The appends and reads that a socket's links are waiting for, oldest first. On a slow network the oldest holds up every
 * other partition's commands. Only its own link knows how long it may take, so only that one may give up on the socket.
 */
final class Transfers {
    private final Queue<Transfer> unanswered = new ConcurrentLinkedQueue<>();

    private record Transfer(int partition, long startNanos) {}

    <T> CompletableFuture<T> track(int partition, CompletableFuture<T> answer) {
        Transfer transfer = new Transfer(partition, System.nanoTime());
        unanswered.add(transfer);
        return answer.whenComplete((result, error) -> unanswered.remove(transfer));
    }

    boolean isEmpty() {
        return unanswered.isEmpty();
    }

    /** Forgets a partition's transfers. True if one of them has been holding up the socket. */
    boolean abandon(int partition) {
        Transfer oldest = unanswered.peek();
        unanswered.removeIf(transfer -> transfer.partition() == partition);
        return oldest != null
                && oldest.partition() == partition
                && System.nanoTime() - oldest.startNanos() > Driver.DEADLINE.toNanos();
    }
}
