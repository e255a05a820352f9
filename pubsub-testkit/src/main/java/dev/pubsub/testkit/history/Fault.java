package dev.pubsub.testkit.history;

/**
 * Something that goes wrong during a round of a {@link Workload}.
 *
 * @param name shown when the round fails
 * @param losesLog whether the log may lose entries by it, which excuses a gap for the rest of the round
 * @param action does the harm; a round's faults must between them undo it all
 */
public record Fault(String name, boolean losesLog, Action action) {

    /** A fault that must cost nobody a message, and cause no gap. */
    public static Fault outage(String name, Action action) {
        return new Fault(name, false, action);
    }

    /** A fault after which messages may be missing, behind a gap. */
    public static Fault loss(String name, Action action) {
        return new Fault(name, true, action);
    }

    /** The doing of a fault. It may block. */
    @FunctionalInterface
    public interface Action {
        /** Does it. An exception fails the round. */
        void run() throws Exception;
    }
}
