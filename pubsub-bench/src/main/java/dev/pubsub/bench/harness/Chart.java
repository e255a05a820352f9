package dev.pubsub.bench.harness;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** Draws, as SVG, ours beside the fastest peer in each case of throughput that has a target. */
final class Chart {
    private static final int ROW = 58;
    private static final int BAR = 400;

    private Chart() {}

    static String draw(List<Result> results) {
        List<Result> shown = results.stream()
                .filter(result -> result.metric().equals(Metric.RATE)
                        && result.entries().get(0).name().equals(Bench.OURS))
                .filter(result -> result.entries().stream()
                        .anyMatch(entry -> entry.target().isPresent()))
                .toList();
        int height = 40 + ROW * shown.size();
        StringBuilder svg = new StringBuilder(String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="720" height="%d" font-family="sans-serif" font-size="12">
                <rect width="100%%" height="100%%" fill="white"/>
                <text x="12" y="22" font-size="14">Deliveries per second, beside the fastest peer. Each case has its own scale.</text>
                """, height));
        int y = 46;
        for (Result result : shown) {
            Result.Entry ours = result.entries().get(0);
            Result.Entry peer = result.entries().stream()
                    .filter(entry -> !entry.name().startsWith(Bench.OURS))
                    .min(Comparator.comparingDouble(result::ratio))
                    .orElseThrow();
            double full = Math.max(ours.median(Metric.RATE), peer.median(Metric.RATE));
            svg.append(text(
                    12, y, " font-weight=\"bold\"", result.title() + ": " + Table.number(result.ratio(peer)) + "×"));
            svg.append(bar(y + 5, ours, full, "#1f6feb")).append(bar(y + 22, peer, full, "#9aa4af"));
            y += ROW;
        }
        return svg.append("</svg>\n").toString();
    }

    private static String bar(int y, Result.Entry entry, double full, String colour) {
        double rate = entry.median(Metric.RATE);
        int width = (int) Math.max(1, BAR * rate / full);
        return String.format(
                        Locale.ROOT,
                        "<rect x=\"12\" y=\"%d\" width=\"%d\" height=\"14\" fill=\"%s\"/>\n",
                        y,
                        width,
                        colour)
                + text(18 + width, y + 11, "", Table.number(rate) + ", " + entry.name());
    }

    private static String text(int x, int y, String attributes, String text) {
        String escaped = text.replace("&", "&amp;").replace("<", "&lt;");
        return String.format(Locale.ROOT, "<text x=\"%d\" y=\"%d\"%s>%s</text>\n", x, y, attributes, escaped);
    }
}
