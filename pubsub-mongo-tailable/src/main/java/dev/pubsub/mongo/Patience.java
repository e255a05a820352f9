package dev.pubsub.mongo;

import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Chooses each link's limit on an operation. Only that limit frees a thread that reads from a silent server, even after
 * closing, so it is short until inserts or reads keep failing. Then it must outlast core's deadlines: core gives a slow
 * network more time only after two transfers in a row have run into its own.
 */
final class Patience {
    /** Under core's deadline, so that users see the driver's account of what went wrong. */
    static final int USUAL_SECONDS = 5;

    private static final int PAST_DEADLINE_SECONDS = 7;
    private static final int PAST_PATIENT_DEADLINE_SECONDS = 65;

    /** How many links in a row ended without finishing a transfer. */
    private final AtomicInteger stalls = new AtomicInteger();

    Allowance forNextLink() {
        return new Allowance(
                switch (stalls.get()) {
                    case 0 -> USUAL_SECONDS;
                    case 1, 2 -> PAST_DEADLINE_SECONDS;
                    default -> PAST_PATIENT_DEADLINE_SECONDS;
                });
    }

    /** One link's limit, and how its transfers fared. */
    final class Allowance {
        private final int seconds;
        private final AtomicInteger unfinished = new AtomicInteger();

        private Allowance(int seconds) {
            this.seconds = seconds;
        }

        int seconds() {
            return seconds;
        }

        <T> CompletionStage<T> track(CompletionStage<T> transfer) {
            unfinished.incrementAndGet();
            return transfer.thenApply(result -> {
                unfinished.decrementAndGet();
                return result;
            });
        }

        void linkEnded() {
            stalls.updateAndGet(before -> unfinished.get() > 0 ? before + 1 : 0);
        }
    }
}
