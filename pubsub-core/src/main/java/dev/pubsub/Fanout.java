package dev.pubsub;

import dev.pubsub.internal.TopicIndex;
import dev.pubsub.spi.Slice;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Hands a partition's slices, which come in the log's order, to the taps that are listening, and drops repeats. Runs on
 * the partition's serial executor.
 */
final class Fanout implements Range.Sink {
    /** A repeat follows its first copy within one outage, so senders that this many others have overtaken can go. */
    private static final int MAX_SENDERS = 16_384;

    /**
     * A place up to which every wanted slice is in its mailboxes.
     *
     * @param position the place
     * @param step rises with each move
     */
    record Progress(Position position, long step) {}

    private final Partition partition;
    private final Reporter reporter;
    private final TopicIndex<Set<Tap>> taps = new TopicIndex<>();
    private final Map<String, Latest> senders = new LinkedHashMap<>(16, 0.75f, true) {
        @Override
        protected boolean removeEldestEntry(Map.Entry<String, Latest> eldest) {
            return size() > MAX_SENDERS;
        }
    };
    private volatile @Nullable Progress progress;
    private int tapCount;
    private long steps;
    private long repeats;
    private boolean stopped;

    Fanout(Partition partition, Reporter reporter) {
        this.partition = partition;
        this.reporter = reporter;
    }

    /** Null until the first mark, and always without a log. Any thread may ask. */
    @Nullable
    Progress progress() {
        return progress;
    }

    boolean hasTaps() {
        return tapCount > 0;
    }

    /** Any thread may ask. */
    boolean hasTapsOf(String topic) {
        return taps.exact(topic) != null || !taps.matching(topic).isEmpty();
    }

    void add(Tap tap) {
        tapCount++;
        taps.update(tap.selector(), group -> {
            Set<Tap> joined = group == null ? new LinkedHashSet<>(2) : group;
            joined.add(tap);
            return joined;
        });
        Progress reached = progress;
        if (reached != null && tap.mailbox.options.isLogFed()) {
            tap.mailbox.startAt(tap.start == null ? reached.position() : tap.start, tap, reached);
        }
    }

    void remove(Tap tap) {
        tapCount--;
        taps.update(tap.selector(), group -> group == null || (group.remove(tap) && group.isEmpty()) ? null : group);
    }

    /** Takes nothing more, so that queues can drain. */
    void stop() {
        stopped = true;
    }

    void advance(Position position) {
        if (!stopped) {
            progress = new Progress(position, ++steps);
        }
    }

    @Override
    public void gap(String reason) {
        if (!stopped) {
            taps.all().forEach(group -> group.forEach(tap -> tap.mailbox.addGap(reason)));
            partition.backend.hintsMayBeLost();
        }
    }

    @Override
    public void slice(Slice slice, String entry, int skip) {
        deliver(slice, entry);
    }

    void deliver(Slice slice, @Nullable String entry) {
        if (stopped) {
            return;
        }
        if (isRepeat(slice)) {
            repeats++;
        } else if (slice.kind() == Slice.Kind.PRESENCE) {
            if (taps.exact(slice.topic()) != null) {
                partition.backend.hinted(slice);
            }
        } else if (!slice.payloads().isEmpty()) {
            fanOut(slice, entry);
        }
        if (entry != null) {
            advance(Position.before(entry, slice.index() + 1));
        }
    }

    private void fanOut(Slice slice, @Nullable String entry) {
        Set<Tap> exact = taps.exact(slice.topic());
        List<Set<Tap>> patterns = taps.matching(slice.topic());
        if (exact == null && patterns.isEmpty()) {
            return;
        }
        Arrival arrival = new Arrival(slice, entry, partition.backend.maybeSent(slice), steps + 1, repeats);
        boolean taken = exact != null && offer(exact, slice, arrival);
        if (!patterns.isEmpty() && partition.carries(slice.topic())) {
            for (Set<Tap> group : patterns) {
                taken |= offer(group, slice, arrival);
            }
        }
        if (taken) {
            reporter.messagesIn.add(slice.payloads().size());
            reporter.bytesIn.add(arrival.messages().bytes);
        }
    }

    private static boolean offer(Set<Tap> group, Slice slice, Arrival arrival) {
        boolean taken = false;
        for (Tap tap : group) {
            if (tap.wants(slice)) {
                tap.mailbox.addRemote(tap, arrival);
                taken = true;
            }
        }
        return taken;
    }

    /** A log refuses repeats itself, but not once it has lost the first copy, which this node may have seen. */
    private boolean isRepeat(Slice slice) {
        if (slice.sequence() == 0) {
            return false;
        }
        Latest latest = senders.computeIfAbsent(slice.sender(), sender -> new Latest());
        if (slice.sequence() < latest.sequence
                || (slice.sequence() == latest.sequence && slice.index() <= latest.index)) {
            return true;
        }
        latest.sequence = slice.sequence();
        latest.index = slice.index();
        return false;
    }

    private static final class Latest {
        long sequence;
        int index;
    }
}
