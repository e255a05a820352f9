package dev.pubsub.bench.inprocess;

import java.util.concurrent.atomic.AtomicLongArray;
import net.engio.mbassy.listener.Handler;
import net.engio.mbassy.listener.Listener;
import net.engio.mbassy.listener.References;
import org.greenrobot.eventbus.Subscribe;

/** A subscriber that counts, for one thread at a time, on a cache line of its own. */
@Listener(references = References.Strong)
public final class Counter {
    private static final int MIDDLE = 8;

    private final AtomicLongArray padded = new AtomicLongArray(2 * MIDDLE);

    /** Found by the peers that look for annotations. */
    @Subscribe
    @Handler(rejectSubtypes = true)
    public void on(Event event) {
        count(event);
    }

    /** It looks at the message, so that making it is not dead code. The report shows what was allocated. */
    void count(Object message) {
        padded.setOpaque(MIDDLE, padded.getPlain(MIDDLE) + (message == this ? 0 : 1));
    }

    long total() {
        return padded.get(MIDDLE);
    }
}
