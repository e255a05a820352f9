package dev.pubsub.internal;

import java.util.Arrays;

/** A pattern of {@code *} (any run), {@code ?} (one code point) and literals, which {@code \} escapes. */
public final class Glob {
    private static final int RUN = -1;
    private static final int ONE = -2;

    private final int[] tokens;
    private final String prefix;
    private final boolean literal;
    private final boolean prefixThenAnything;

    private Glob(int[] tokens) {
        this.tokens = tokens;
        int literals =
                (int) Arrays.stream(tokens).takeWhile(token -> token >= 0).count();
        prefix = new String(tokens, 0, literals);
        literal = literals == tokens.length;
        prefixThenAnything = literals == tokens.length - 1 && tokens[literals] == RUN;
    }

    /** Any text is a glob, unless it ends in a backslash that escapes nothing. */
    public static boolean isWellFormed(String text) {
        int end = text.length();
        while (end > 0 && text.charAt(end - 1) == '\\') {
            end--;
        }
        return (text.length() - end) % 2 == 0;
    }

    /** Throws an {@link IllegalArgumentException} that gives the reason if the text is no glob. */
    public static Glob parse(String text) {
        if (!isWellFormed(text)) {
            throw new IllegalArgumentException("it ends in a \\ that escapes nothing");
        }
        int[] points = text.codePoints().toArray();
        int length = 0;
        int next = 0;
        while (next < points.length) {
            int point = points[next++];
            points[length++] = switch (point) {
                case '\\' -> points[next++];
                case '*' -> RUN;
                case '?' -> ONE;
                default -> point;
            };
        }
        return new Glob(Arrays.copyOf(points, length));
    }

    /** The literal text that every match starts with. */
    public String prefix() {
        return prefix;
    }

    /** Whether its only match is its prefix. */
    public boolean isLiteral() {
        return literal;
    }

    public boolean matches(String topic) {
        return topic.startsWith(prefix)
                && (prefixThenAnything || accepts(topic.codePoints().toArray()));
    }

    /** Whether it plainly matches all that the other does. A false answer proves nothing. */
    public boolean covers(Glob other) {
        return accepts(other.tokens);
    }

    /** Whether some topic matches both. */
    public boolean overlaps(Glob other) {
        int[] theirs = other.tokens;
        // below[j] and row[j]: whether our tokens from i + 1, and from i, overlap theirs from j.
        boolean[] below = new boolean[theirs.length + 1];
        for (int i = tokens.length; i >= 0; i--) {
            boolean[] row = new boolean[theirs.length + 1];
            for (int j = theirs.length; j >= 0; j--) {
                boolean weGoOn = i < tokens.length;
                boolean theyGoOn = j < theirs.length;
                if ((weGoOn && tokens[i] == RUN) || (theyGoOn && theirs[j] == RUN)) {
                    row[j] = (weGoOn && below[j]) || (theyGoOn && row[j + 1]);
                } else if (weGoOn && theyGoOn) {
                    row[j] = (tokens[i] == ONE || theirs[j] == ONE || tokens[i] == theirs[j]) && below[j + 1];
                } else {
                    row[j] = !weGoOn && !theyGoOn;
                }
            }
            below = row;
        }
        return below[0];
    }

    /** Only the latest run is ever widened, so the cost is at most the product of the two lengths. */
    private boolean accepts(int[] text) {
        int token = 0;
        int at = 0;
        int afterRun = -1;
        int runEnd = 0;
        while (at < text.length) {
            if (token < tokens.length && tokens[token] == RUN) {
                afterRun = ++token;
                runEnd = at;
            } else if (token < tokens.length
                    && (tokens[token] == text[at] || (tokens[token] == ONE && text[at] != RUN))) {
                token++;
                at++;
            } else if (afterRun >= 0) {
                token = afterRun;
                at = ++runEnd;
            } else {
                return false;
            }
        }
        while (token < tokens.length && tokens[token] == RUN) {
            token++;
        }
        return token == tokens.length;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Glob glob && Arrays.equals(tokens, glob.tokens);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(tokens);
    }
}
