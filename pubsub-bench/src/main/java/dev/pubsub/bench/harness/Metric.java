package dev.pubsub.bench.harness;

/**
 * Something that a round measures.
 *
 * @param unit names it in the report
 * @param higherIsBetter which way ratios are taken, so that above 1 is always in our favour
 */
public record Metric(String unit, boolean higherIsBetter) {
    public static final Metric RATE = new Metric("per second", true);
    public static final Metric MILLIS = new Metric("ms", false);
    public static final Metric P50 = new Metric("µs p50", false);
    public static final Metric P99 = new Metric("µs p99", false);
    public static final Metric P999 = new Metric("µs p99.9", false);
    public static final Metric ALLOCATED = new Metric("B allocated each", false);
    public static final Metric SERVER_CPU = new Metric("µs server CPU each", false);
}
