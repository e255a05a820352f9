package dev.pubsub.testkit;

import java.util.concurrent.CompletableFuture;

/** Starts the kit's own threads. */
final class Threads {
    static final String NAME = "pubsub-testkit";

    private Threads() {}

    /** Runs the work on a new daemon thread. */
    static CompletableFuture<Void> spawn(Work work) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        Thread thread = new Thread(
                () -> {
                    try {
                        work.run();
                        done.complete(null);
                    } catch (Exception | AssertionError e) {
                        done.completeExceptionally(e);
                    }
                },
                NAME);
        thread.setDaemon(true);
        thread.start();
        return done;
    }

    interface Work {
        void run() throws Exception;
    }
}
