package dev.pubsub;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** A mailbox whose consumers are the threads that poll it. {@code bell} lets one at a time take, and wakes them. */
final class PolledMailbox extends Mailbox {
    private final Object bell = new Object();
    private long latestMillis;

    PolledMailbox(Context context, Subscriber owner, Options options) {
        super(context, owner, options);
    }

    /** Rung on another thread, because the waker may hold locks that a poller needs while it holds the bell. */
    @Override
    void wake() {
        context.onNoticePool(() -> {
            synchronized (bell) {
                bell.notifyAll();
            }
        });
    }

    Events poll(int max, Duration wait) {
        if (max < 1 || wait.isNegative()) {
            throw new PubSubException(
                    "poll needs a max of at least 1 and a wait of at least 0, but got " + max + " and " + wait);
        }
        if (closed) {
            throw new PubSubException("Cannot poll " + Text.quote(owner.topic()) + ": the inbox is closed");
        }
        Deadline deadline = Deadline.after(wait);
        List<Event> events = new ArrayList<>();
        synchronized (bell) {
            while (events.size() < max && !closed) {
                Item item = take(max - events.size());
                if (item != null) {
                    finish(collect(item, events));
                } else if (events.isEmpty() && !deadline.isOver()) {
                    deadline.waitOn(bell, Long.MAX_VALUE);
                } else {
                    break;
                }
            }
            // What is left rings no bell of its own, and another poller may be waiting.
            bell.notifyAll();
        }
        return new Events(events);
    }

    /** Returns how many messages the item had. */
    private int collect(Item item, List<Event> events) {
        if (item instanceof Item.Messages messages) {
            Instant at = time(messages.atMillis);
            for (int i = messages.from; i < messages.to; i++) {
                events.add(new Event.Received(at, messages.array[i]));
            }
            if (checkpoint != null) {
                checkpoint.passed(messages.array[messages.to - 1].end());
            }
            return messages.count();
        }
        if (item instanceof Item.Missed missed) {
            Gap gap = new Gap(owner.topic(), missed.reason(), missed.count());
            context.reporter.gap(gap);
            events.add(new Event.Missed(time(missed.atMillis()), gap));
        } else if (item instanceof Item.Change change) {
            Instant at = time(change.atMillis());
            change.tell(
                    member -> events.add(new Event.Joined(at, member)),
                    member -> events.add(new Event.Updated(at, member)),
                    member -> events.add(new Event.Parted(at, member)));
        }
        return 0;
    }

    /** Never earlier than the event before, which may have been read from the log after this one arrived. */
    private Instant time(long millis) {
        latestMillis = Math.max(latestMillis, millis);
        return Instant.ofEpochMilli(latestMillis);
    }
}
