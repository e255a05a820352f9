package dev.pubsub;

import dev.pubsub.spi.Log;
import dev.pubsub.spi.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A queue item that stands for messages left in the log: those before a resume, or those that did not fit. The consumer
 * expands it a page at a time, so a subscriber may be any distance behind in constant memory.
 *
 * <p>The feed extends it under the mailbox's monitor until the consumer {@link #claim}s it there.
 */
final class Lag implements Item {
    private static final long NEVER = -1;

    private final Tap tap;
    private final Range range;
    /** The feed's count of repeats at its start. A repeat is in the log too, so a lag must not reach across one. */
    private long repeats;

    private boolean holdsOwn;
    private volatile Log.@Nullable Page page;
    private volatile boolean reading;

    private Lag(Tap tap, Range range, long repeats) {
        this.tap = tap;
        this.range = range;
        this.repeats = repeats;
    }

    static Lag between(Tap tap, Position from, Position to) {
        return new Lag(tap, new Range(from, to), NEVER);
    }

    static Lag startingWith(Tap tap, Arrival arrival) {
        Lag lag = new Lag(tap, new Range(arrival.start(), arrival.end()), arrival.repeats);
        lag.holdsOwn = arrival.own;
        return lag;
    }

    boolean extend(Arrival arrival) {
        if (repeats == arrival.repeats) {
            range.extendTo(arrival.end());
            holdsOwn |= arrival.own;
        }
        return repeats == arrival.repeats;
    }

    void claim() {
        repeats = NEVER;
    }

    boolean holdsOwn() {
        return holdsOwn;
    }

    boolean hasPage() {
        return page != null;
    }

    /** Whether its log cannot be read for now. */
    boolean isCutOff() {
        return tap.partition.isBroken();
    }

    Position start() {
        return range.from();
    }

    /** The items of the page that was read, followed by this if more is left; null until a page has been read. */
    @Nullable
    List<Item> expand() {
        Log.Page read = page;
        if (read == null) {
            return range.isEmpty() ? List.of() : null;
        }
        page = null;
        reading = false;
        List<Item> items = new ArrayList<>();
        range.consume(read, new Range.Sink() {
            @Override
            public void gap(String reason) {
                items.add(new Item.Missed(reason, OptionalLong.empty()));
            }

            @Override
            public void slice(Slice slice, String entry, int skip) {
                if (skip < slice.payloads().size() && tap.wantsFromLog(slice)) {
                    items.add(Item.Messages.of(slice, entry).without(skip));
                }
            }
        });
        if (!range.isEmpty()) {
            items.add(this);
        }
        return items;
    }

    /** Has the next page read, unless that is under way. */
    void read(Runnable whenRead) {
        if (!reading) {
            reading = true;
            tap.partition.reader.read(range, () -> !tap.mailbox.closed, read -> {
                page = read;
                whenRead.run();
            });
        }
    }
}
