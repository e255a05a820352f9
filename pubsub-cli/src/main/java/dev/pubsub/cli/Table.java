package dev.pubsub.cli;

import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Aligned columns, a row a line, whatever the cells hold. */
final class Table {
    /** One very long name should not push every other row's columns off the screen. */
    private static final int WIDEST = 48;

    private final List<List<String>> rows = new ArrayList<>();
    private final int[] widths;

    Table(String... headings) {
        widths = new int[headings.length];
        add(headings);
    }

    static String cell(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    static String cell(Map<String, String> metadata) {
        return new TreeMap<>(metadata)
                .entrySet().stream()
                        .map(entry -> entry.getKey() + "=" + entry.getValue())
                        .collect(joining(", "));
    }

    void add(String... cells) {
        List<String> row = Arrays.stream(cells).map(Text::visible).toList();
        Arrays.setAll(widths, column -> Math.max(widths[column], Math.min(WIDEST, width(row.get(column)))));
        rows.add(row);
    }

    void print(Console console) {
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < widths.length; column++) {
                String cell = row.get(column);
                line.append(cell).append(" ".repeat(2 + Math.max(0, widths[column] - width(cell))));
            }
            console.line(line.toString().stripTrailing());
        }
    }

    private static int width(String cell) {
        return cell.codePointCount(0, cell.length());
    }
}
