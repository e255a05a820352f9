package dev.pubsub;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A subscription's waiting items, counted, and merged where they can be. Its {@link Mailbox} guards it. */
final class Backlog {
    private static final String DROPPED = "the subscription's queue was full and it drops its oldest messages";

    private final Deque<Item> items = new ArrayDeque<>(2);
    /** Follows the items. It may still grow, so it joins them, and the counts, only once sealed. */
    private @Nullable Run open;
    /** The lags that may still be extended: those that nothing but other partitions' messages follow. */
    private @Nullable Map<Tap, Lag> lags;

    private Item.@Nullable Changes folded;
    private long count;
    private long bytes;
    private int changes;

    long count() {
        return open == null ? count : count + open.count();
    }

    long bytes() {
        return open == null ? bytes : bytes + open.bytes();
    }

    boolean isEmpty() {
        return open == null && items.isEmpty();
    }

    boolean isOnlyOpenRun() {
        return items.isEmpty() && open != null && !open.isSealed();
    }

    @Nullable
    Lag leadingLag() {
        return items.peek() instanceof Lag lag ? lag : null;
    }

    /**
     * Moves what needs no backend ahead of a lag that cannot be read, and says whether there was any. It stops at this
     * node's own messages from the log, which its later ones must not overtake.
     */
    boolean letLocalOvertake(String nodeId) {
        settle();
        Deque<Item> ahead = new ArrayDeque<>();
        Deque<Item> behind = new ArrayDeque<>();
        boolean caughtUpBehind = false;
        while (!items.isEmpty() && !holdsOwnFromLog(items.element(), nodeId)) {
            Item item = items.remove();
            caughtUpBehind |= item instanceof Item.Stale notice && !notice.stale();
            boolean local = item instanceof Item.Messages messages
                    ? messages.array[messages.from].id().isEmpty()
                    : item instanceof Item.Barrier || (item instanceof Item.Stale && !caughtUpBehind);
            (local ? ahead : behind).push(item);
        }
        behind.forEach(items::push);
        ahead.forEach(items::push);
        return !ahead.isEmpty();
    }

    /** Adds a run, and keeps it within the given limits together with what is here. */
    void add(Run run, long maxCount, long maxBytes) {
        settle();
        lags = null;
        run.limit(maxCount - count, maxBytes - bytes);
        open = run;
    }

    /** Adds anything but remote messages. */
    void add(Item item) {
        settle();
        lags = null;
        Item last = items.peekLast();
        if (item instanceof Item.Missed next && last instanceof Item.Missed earlier) {
            items.removeLast();
            items.add(earlier.and(next));
        } else if (item instanceof Item.Stale next && next.stale() && last instanceof Item.Stale) {
            // It never heard that it had caught up, so two breaks are one, and their gaps can merge.
            items.removeLast();
        } else {
            append(item);
        }
    }

    void addRemote(Item.Messages messages) {
        settle();
        append(messages);
    }

    void addLag(Tap tap, Lag lag) {
        settle();
        if (lags == null) {
            lags = new HashMap<>();
        }
        lags.put(tap, lag);
        items.add(lag);
    }

    /** Takes the arrival into the tap's last lag, if that is still possible. */
    boolean extendLag(Tap tap, Arrival arrival) {
        Lag lag = lags == null ? null : lags.get(tap);
        return lag != null && lag.extend(arrival);
    }

    /** Past the limit, changes are folded by member, so they take room by members and not by events. */
    void addChange(String member, Item.Change change, int limit) {
        if (folded == null && changes < limit) {
            add(change);
            return;
        }
        if (folded == null) {
            folded = new Item.Changes();
            add(folded);
        }
        folded.byMember.merge(
                member,
                change,
                (first, last) -> Objects.equals(first.before(), last.after())
                        ? null
                        : new Item.Change(first.before(), last.after(), last.atMillis()));
    }

    /** A barrier after everything here. */
    Item.Barrier barrier(Item.Barrier fresh) {
        settle();
        if (items.peekLast() instanceof Item.Barrier last) {
            return last;
        }
        items.add(fresh);
        return fresh;
    }

    /** Replaces the oldest messages with a gap until the rest fit. The newest always stays. */
    void dropOldest(int maxCount, long maxBytes) {
        Deque<Item> notices = new ArrayDeque<>(2);
        while (count > maxCount || (bytes > maxBytes && count > 1)) {
            Item oldest = items.remove();
            if (oldest instanceof Item.Messages messages) {
                charge(messages, -1);
                int dropped = (int) Math.min(messages.count(), Math.max(1, count + messages.count() - maxCount));
                if (dropped < messages.count()) {
                    push(messages.without(dropped));
                }
                oldest = new Item.Missed(DROPPED, OptionalLong.of(dropped));
            }
            if (oldest instanceof Item.Missed next && notices.peek() instanceof Item.Missed earlier) {
                notices.pop();
                oldest = earlier.and(next);
            }
            notices.push(oldest);
        }
        notices.forEach(items::push);
    }

    @Nullable
    Item poll() {
        if (items.isEmpty()) {
            settle();
        }
        Item item = items.poll();
        if (item instanceof Item.Changes net) {
            folded = null;
            new ArrayDeque<>(net.byMember.values()).descendingIterator().forEachRemaining(this::push);
            return poll();
        }
        if (item != null) {
            charge(item, -1);
        }
        return item;
    }

    /** Puts an item in front. */
    void push(Item item) {
        charge(item, 1);
        items.push(item);
    }

    /** Releases those who wait on it. */
    void discard() {
        settle();
        for (Item item : items) {
            if (item instanceof Item.Barrier barrier) {
                barrier.passed().complete(null);
            }
        }
    }

    private static boolean holdsOwnFromLog(Item item, String nodeId) {
        if (item instanceof Item.Messages messages) {
            Message first = messages.array[messages.from];
            return first.id().isPresent() && first.sender().orElse("").equals(nodeId);
        }
        return item instanceof Lag lag && lag.holdsOwn();
    }

    private void settle() {
        if (open != null) {
            append(open.seal());
            open = null;
        }
    }

    private void append(Item item) {
        charge(item, 1);
        items.add(item);
    }

    private void charge(Item item, int sign) {
        if (item instanceof Item.Messages messages) {
            count += (long) sign * messages.count();
            bytes += sign * messages.bytes;
        } else if (item instanceof Item.Change) {
            changes += sign;
        }
    }
}
