package dev.pubsub.live.bson;

import java.util.List;

/** Positions and counts as MongoDB gives them: a negative one counts from the end, and none is out of range. */
final class Lists {
    private Lists() {}

    static int offset(List<?> list, long position) {
        return (int) (position < 0 ? Math.max(0, list.size() + position) : Math.min(list.size(), position));
    }

    /** The first {@code count} elements, or the last ones if it is negative. */
    static <T> List<T> endOf(List<T> list, long count) {
        int offset = offset(list, count);
        return count < 0 ? list.subList(offset, list.size()) : list.subList(0, offset);
    }
}
