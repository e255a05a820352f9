package dev.pubsub.redis;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A log entry's id. Numbers are dense within an epoch, so a missing entry always shows.
 *
 * @param log the log's random name, which is new after a wipe
 * @param epoch the first half of the stream id, which is new after a restart or a failover
 * @param number the second half
 */
record EntryId(String log, long epoch, long number) {
    private static final Pattern SHAPE = Pattern.compile("([0-9a-f]{12})-(\\d{1,20})-(\\d{1,20})");

    /** Null if the text is not an id. */
    static @Nullable EntryId parse(String text) {
        Matcher parts = SHAPE.matcher(text);
        if (!parts.matches()) {
            return null;
        }
        try {
            return new EntryId(
                    parts.group(1), Long.parseUnsignedLong(parts.group(2)), Long.parseUnsignedLong(parts.group(3)));
        } catch (NumberFormatException tooLarge) {
            return null;
        }
    }

    /** For text that came from one of our scripts. */
    static EntryId of(String text) {
        EntryId id = parse(text);
        if (id == null) {
            throw new IllegalArgumentException("not the id of an entry in a Redis log: " + text);
        }
        return id;
    }

    EntryId next() {
        return new EntryId(log, epoch, number + 1);
    }

    String streamId() {
        return Long.toUnsignedString(epoch) + "-" + Long.toUnsignedString(number);
    }

    @Override
    public String toString() {
        return log + "-" + streamId();
    }
}
