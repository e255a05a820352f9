package dev.pubsub.testkit.history;

/**
 * What a {@link Workload} has done and checked.
 *
 * @param messages broadcasts
 * @param deliveries messages that reached a dispatcher
 * @param subscriptions subscriptions opened, resumes included
 * @param resumes subscriptions that went on from another's last id
 * @param presenceEvents joins, updates and parts
 * @param faults faults run
 * @param gaps gaps told because the log lost entries
 * @param drops gaps told by {@code dropOldest()}, where the log lost nothing
 */
public record Totals(
        long messages,
        long deliveries,
        long subscriptions,
        long resumes,
        long presenceEvents,
        long faults,
        long gaps,
        long drops) {

    /** Nothing yet. */
    public static final Totals NONE = new Totals(0, 0, 0, 0, 0, 0, 0, 0);

    /** The sum of these and others. */
    public Totals plus(Totals other) {
        return new Totals(
                messages + other.messages,
                deliveries + other.deliveries,
                subscriptions + other.subscriptions,
                resumes + other.resumes,
                presenceEvents + other.presenceEvents,
                faults + other.faults,
                gaps + other.gaps,
                drops + other.drops);
    }
}
