package dev.pubsub;

import dev.pubsub.spi.Log;
import dev.pubsub.spi.Slice;

/** The part of a log between two places, which shrinks from the front as pages of it are consumed. */
final class Range {
    /** Takes what a range holds, in order. */
    interface Sink {
        void gap(String reason);

        /** The first {@code skip} of its messages lie before the range. */
        void slice(Slice slice, String entry, int skip);
    }

    private Position from;
    private Position to;

    /** {@code to} lies between two slices. */
    Range(Position from, Position to) {
        this.from = from;
        this.to = to;
    }

    Position from() {
        return from;
    }

    Position to() {
        return to;
    }

    /** Allowed only while no page is being read for it. */
    void extendTo(Position later) {
        to = later;
    }

    boolean isEmpty() {
        return from.entry().equals(to.entry()) && from.slice() >= to.slice();
    }

    /** Hands over the part of the next page that lies within the range. */
    void consume(Log.Page page, Sink sink) {
        if (page.gap() != null) {
            sink.gap(page.gap());
        }
        for (Log.Entry entry : page.entries()) {
            boolean first = entry.id().equals(from.entry());
            boolean last = entry.id().equals(to.entry());
            for (Slice slice : entry.slices()) {
                if ((!first || slice.index() >= from.slice()) && (!last || slice.index() < to.slice())) {
                    sink.slice(slice, entry.id(), first && slice.index() == from.slice() ? from.offset() : 0);
                }
            }
            if (last) {
                from = to;
                return;
            }
            from = Position.endOf(entry.id());
        }
        if (page.entries().isEmpty()) {
            from = to;
        }
    }
}
