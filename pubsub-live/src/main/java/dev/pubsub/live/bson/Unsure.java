package dev.pubsub.live.bson;

import java.util.Optional;
import java.util.function.Supplier;

/** Abandons a recursive piece of work on meeting something that only the server can answer. */
final class Unsure extends RuntimeException {
    private static final long serialVersionUID = 1;

    Unsure() {
        super(null, null, false, false);
    }

    static void unless(boolean sure) {
        if (!sure) {
            throw new Unsure();
        }
    }

    /** The work's result, or empty if it was abandoned. */
    static <T> Optional<T> attempt(Supplier<T> work) {
        try {
            return Optional.of(work.get());
        } catch (Unsure e) {
            return Optional.empty();
        }
    }
}
