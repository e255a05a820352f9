package dev.pubsub;

import dev.pubsub.internal.Glob;
import java.util.Map;

/** Checks users' text against its limits, and shows it safely in errors. */
final class Text {
    private static final int MAX_NAME_BYTES = 1024;
    private static final int MAX_METADATA_BYTES = 64 << 10;
    private static final int MAX_QUOTED = 80;

    private Text() {}

    /** Checks a topic, a glob or a member's name. */
    static String checkName(String what, String text) {
        if (text.isEmpty()) {
            throw new PubSubException("A " + what + " must not be empty");
        }
        long bytes = utf8Length(what, text);
        if (bytes > MAX_NAME_BYTES) {
            throw new PubSubException(
                    "The " + what + " " + quote(text) + " has " + bytes + " bytes, and the limit is " + MAX_NAME_BYTES);
        }
        return text;
    }

    static Glob parseGlob(String text) {
        try {
            return Glob.parse(checkName("glob", text));
        } catch (IllegalArgumentException e) {
            throw new PubSubException("The glob " + quote(text) + " is malformed: " + e.getMessage());
        }
    }

    static Map<String, String> checkMetadata(Map<String, String> metadata) {
        Map<String, String> copy = Map.copyOf(metadata);
        long bytes = 0;
        for (Map.Entry<String, String> entry : copy.entrySet()) {
            bytes += utf8Length("metadata key", checkName("metadata key", entry.getKey()));
            bytes += utf8Length("metadata value", entry.getValue());
        }
        if (bytes > MAX_METADATA_BYTES) {
            throw new PubSubException("The metadata has " + bytes + " bytes, and the limit is " + MAX_METADATA_BYTES);
        }
        return copy;
    }

    /** Shortened, and with control characters escaped, so that it cannot forge a log line or drive a terminal. */
    static String quote(String text) {
        StringBuilder quoted = new StringBuilder("'");
        text.codePoints().limit(MAX_QUOTED).forEach(point -> {
            if (Character.isISOControl(point) || Character.getType(point) == Character.SURROGATE) {
                quoted.append(String.format("\\u%04x", point));
            } else {
                quoted.appendCodePoint(point);
            }
        });
        return quoted.append(text.codePointCount(0, text.length()) > MAX_QUOTED ? "...'" : "'")
                .toString();
    }

    /** Refuses half a surrogate pair, which UTF-8 would turn into {@code ?} and so into other text. */
    private static long utf8Length(String what, String text) {
        long bytes = 0;
        for (int i = 0; i < text.length(); ) {
            int point = text.codePointAt(i);
            if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
                throw new PubSubException(
                        "The " + what + " " + quote(text) + " is not Unicode: it has a lone surrogate");
            }
            bytes += point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
            i += Character.charCount(point);
        }
        return bytes;
    }
}
