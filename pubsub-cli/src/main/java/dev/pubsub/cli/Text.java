package dev.pubsub.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.regex.Pattern;

/** Keeps other people's text from driving a terminal or forging a line. The escapes are also JSON's. */
final class Text {
    /** Control characters, line separators, and those that reorder what follows them. */
    private static final String UNSAFE = "\\p{Cc}\\u2028-\\u202E\\u2066-\\u2069";

    private static final Pattern ALL = Pattern.compile("[" + UNSAFE + "]");
    private static final Pattern ALL_BUT_TAB = Pattern.compile("[" + UNSAFE + "&&[^\\t]]");

    private Text() {}

    static String visible(String text) {
        return escape(ALL, text);
    }

    static String visibleButTabs(String text) {
        return escape(ALL_BUT_TAB, text);
    }

    static boolean isUtf8(byte[] bytes) {
        for (byte b : bytes) {
            if (b < 0) {
                return Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes);
            }
        }
        return true;
    }

    private static String escape(Pattern unsafe, String text) {
        return unsafe.matcher(text)
                .replaceAll(found -> String.format("\\\\u%04x", found.group().codePointAt(0)));
    }
}
