package dev.pubsub.cli;

import dev.pubsub.PubSubException;
import java.util.function.Supplier;

/** The arguments are wrong, whatever state the servers are in: exit code 2. */
final class Misuse extends RuntimeException {
    private static final long serialVersionUID = 1;

    Misuse(String message) {
        super(message);
    }

    /** Runs a step that contacts no server, so that the library can only be objecting to an argument. */
    static <T> T ifRefused(Supplier<T> step) {
        try {
            return step.get();
        } catch (PubSubException e) {
            throw new Misuse(String.valueOf(e.getMessage()));
        }
    }
}
