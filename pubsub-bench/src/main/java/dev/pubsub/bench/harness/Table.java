package dev.pubsub.bench.harness;

import java.math.BigDecimal;
import java.math.MathContext;
import java.text.NumberFormat;
import java.util.Locale;
import java.util.stream.Collectors;

/** Results as Markdown. */
final class Table {
    static final String HEADER =
            "| Case | Contender | Median | Range | Ratio | Target | Also |\n|---|---|--:|---|--:|---|---|\n";

    private Table() {}

    static String rows(Result result) {
        StringBuilder rows = new StringBuilder();
        for (Result.Entry entry : result.entries()) {
            boolean first = rows.isEmpty();
            double[] values = entry.sorted(result.metric());
            rows.append("| ")
                    .append(String.join(
                            " | ",
                            first ? result.title() + " (" + result.metric().unit() + ")" : "",
                            entry.name(),
                            number(entry.median(result.metric())),
                            number(values[0]) + " to " + number(values[values.length - 1]),
                            first ? "" : number(result.ratio(entry)),
                            verdict(result, entry),
                            extras(result, entry)))
                    .append(" |\n");
        }
        return rows.toString();
    }

    /** Three significant digits, which is more than two runs agree on. */
    static String number(double value) {
        if (!Double.isFinite(value)) {
            return "-";
        }
        if (value >= 1e6) {
            return number(value / 1e6) + " M";
        }
        return NumberFormat.getInstance(Locale.US)
                .format(BigDecimal.valueOf(value).round(new MathContext(3)));
    }

    private static String verdict(Result result, Result.Entry entry) {
        if (entry.target().isEmpty()) {
            return "";
        }
        double target = entry.target().getAsDouble();
        return number(target) + (result.ratio(entry) >= target ? " met" : " **missed**");
    }

    private static String extras(Result result, Result.Entry entry) {
        return entry.rounds().get(0).keySet().stream()
                .filter(metric ->
                        !metric.equals(result.metric()) && !metric.equals(Metric.RATE) && !metric.equals(Metric.MILLIS))
                .filter(metric -> entry.median(metric) > 0)
                .map(metric -> number(entry.median(metric)) + " " + metric.unit())
                .collect(Collectors.joining(", "));
    }
}
