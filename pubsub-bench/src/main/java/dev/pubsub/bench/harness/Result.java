package dev.pubsub.bench.harness;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;

/**
 * What a comparison measured.
 *
 * @param title the case
 * @param metric what it is judged by
 * @param entries ours first
 */
public record Result(String title, Metric metric, List<Entry> entries) {

    /**
     * One contender's rounds.
     *
     * @param name the contender
     * @param target how many times as good as this the first entry should be
     * @param rounds the figures of each round
     */
    public record Entry(String name, OptionalDouble target, List<Map<Metric, Double>> rounds) {

        double[] sorted(Metric metric) {
            return rounds.stream()
                    .map(round -> round.get(metric))
                    .filter(Objects::nonNull)
                    .mapToDouble(Double::doubleValue)
                    .sorted()
                    .toArray();
        }

        /** NaN if it was not measured. */
        double median(Metric metric) {
            double[] values = sorted(metric);
            return values.length == 0 ? Double.NaN : (values[(values.length - 1) / 2] + values[values.length / 2]) / 2;
        }
    }

    /** How many times as good as this entry the first is. */
    double ratio(Entry other) {
        double ratio = entries.get(0).median(metric) / other.median(metric);
        return metric.higherIsBetter() ? ratio : 1 / ratio;
    }
}
