package dev.pubsub;

import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.Slice;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Passes what a link says to the {@link Feed}, on the partition's serial executor, while that link is open. */
final class Inbound implements Receiver {
    /**
     * While another thread runs the executor, nothing slows the link down. Past this it is ended, as a server ends a slow
     * subscriber's, and the rest waits in the log.
     */
    private static final long MAX_WAITING_BYTES = 32 << 20;

    private final Session link;
    private final Feed feed;
    private final Executor serial;
    private final Consumer<String> onSkipped;
    private final AtomicLong waitingBytes = new AtomicLong();

    Inbound(Session link, Feed feed, Executor serial, Consumer<String> onSkipped) {
        this.link = link;
        this.feed = feed;
        this.serial = serial;
        this.onSkipped = onSkipped;
    }

    @Override
    public void receive(Slice slice, @Nullable String entry) {
        pass(LogCache.weight(slice), () -> feed.receive(slice, entry));
    }

    @Override
    public void progress(String entry) {
        pass(LogCache.OVERHEAD, () -> feed.progress(entry));
    }

    @Override
    public void gap(String reason) {
        pass(LogCache.OVERHEAD, () -> feed.gap(reason));
    }

    @Override
    public void skipped(String reason) {
        onSkipped.accept(reason);
    }

    @Override
    public void broken(Throwable cause) {
        link.end(cause);
    }

    private void pass(long bytes, Runnable step) {
        if (waitingBytes.getAndAdd(bytes) > MAX_WAITING_BYTES) {
            link.end(new IllegalStateException("messages came faster than this node could queue them"));
            return;
        }
        serial.execute(() -> {
            waitingBytes.addAndGet(-bytes);
            try {
                if (link.isOpen()) {
                    step.run();
                }
            } catch (RuntimeException | Error e) {
                // Going on would pass over this slice in silence; the next link replays it.
                link.end(e);
                throw e;
            }
        });
    }
}
