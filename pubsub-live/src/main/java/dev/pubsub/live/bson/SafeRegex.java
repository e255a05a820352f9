package dev.pubsub.live.bson;

import dev.pubsub.live.bson.Matcher.Verdict;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.bson.BsonRegularExpression;

/**
 * The part of the server's regular expressions (PCRE) that Java can run with the same result: literals, classes,
 * anchors, alternatives, repeated characters and optional groups, with the options i, m and s.
 */
final class SafeRegex {
    private static final int MAX_LENGTH = 512;
    /** Each group or alternative can double the paths that match nothing, which no count of reads would notice. */
    private static final int MAX_GROUPS = 8;
    /** Far below the server's own limit on backtracking. */
    private static final int MAX_READS = 100_000;

    private static final String ESCAPE = "\\\\[dDwWsSnrt\\p{Punct} ]";
    private static final String RANGE = "[a-z]-[a-z]|[A-Z]-[A-Z]|[0-9]-[0-9]";
    private static final String CLASS =
            "\\[\\^?+(?![:.=])(?:" + RANGE + "|" + ESCAPE + "|[^\\[\\]\\\\&\\-\\x00])++-?\\]";
    private static final String CHARACTER = CLASS + "|" + ESCAPE + "|[^\\\\\\[\\](){}|^$*+?\\x00]";
    private static final String REPEAT = "(?:[*+?]|\\{\\d{1,3}(?:,\\d{0,3})?\\})\\??";
    private static final Pattern TOKEN =
            Pattern.compile("(?:" + CHARACTER + ")(?:" + REPEAT + ")?|\\((?:\\?:)?|\\)\\??|[|^$]|\\\\[Azb]");

    /** Java's own word boundary counts letters beyond ASCII. */
    private static final String WORD_BOUNDARY = "(?:(?<=\\w)(?!\\w)|(?<!\\w)(?=\\w))";
    /** Java's own start of line does not match in an empty text. */
    private static final String LINE_START = "(?:\\A|(?<=\\n)(?!\\z))";

    private final Pattern pattern;
    private final boolean ignoresCase;

    private SafeRegex(Pattern pattern, boolean ignoresCase) {
        this.pattern = pattern;
        this.ignoresCase = ignoresCase;
    }

    /** Throws {@link Unsure} on any other syntax. */
    static SafeRegex compile(BsonRegularExpression regex) {
        String source = regex.getPattern();
        String options = regex.getOptions();
        boolean ignoresCase = options.contains("i");
        Unsure.unless(options.matches("i?m?s?") && source.length() <= MAX_LENGTH);
        Unsure.unless(!ignoresCase || source.chars().allMatch(c -> c < 128));
        Unsure.unless(source.chars().filter(c -> c == '(').count() <= MAX_GROUPS);
        try {
            String java = "(?d" + options + ")" + translate(source, options.contains("m"));
            return new SafeRegex(Pattern.compile(java), ignoresCase);
        } catch (PatternSyntaxException e) {
            throw new Unsure();
        }
    }

    private static String translate(String source, boolean multiline) {
        StringBuilder java = new StringBuilder();
        var token = TOKEN.matcher(source);
        for (int at = 0; at < source.length(); at = token.end()) {
            Unsure.unless(token.region(at, source.length()).lookingAt());
            java.append(
                    switch (token.group()) {
                        case "\\b" -> WORD_BOUNDARY;
                        case "^" -> multiline ? LINE_START : "^";
                        default -> token.group();
                    });
        }
        return java.toString();
    }

    Verdict find(String text) {
        // The Kelvin sign and the long s are the only other characters that PCRE folds to ASCII letters.
        if (ignoresCase && (text.indexOf(0x212A) >= 0 || text.indexOf(0x17F) >= 0)) {
            return Verdict.UNKNOWN;
        }
        try {
            return Verdict.of(pattern.matcher(new MeteredText(text)).find());
        } catch (Unsure e) {
            return Verdict.UNKNOWN;
        }
    }

    /** Ends a search that backtracks too much, so that one filter cannot hold up every query. */
    private static final class MeteredText implements CharSequence {
        private final String text;
        private int reads;

        MeteredText(String text) {
            this.text = text;
        }

        @Override
        public char charAt(int index) {
            Unsure.unless(++reads <= MAX_READS);
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return text.subSequence(start, end);
        }

        @Override
        public String toString() {
            return text;
        }
    }
}
