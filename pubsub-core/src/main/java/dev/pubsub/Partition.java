package dev.pubsub;

import dev.pubsub.internal.Serial;
import dev.pubsub.spi.RefusedException;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One ordered stream of a backend. It keeps a link open, replacing it after any fault, and connects the link to the
 * {@link Outbox}, the {@link Feed} and the taps. Its state, and that of its feed, belongs to {@code serial}.
 */
final class Partition {
    private static final long FIRST_RETRY_MILLIS = 5;
    private static final long MAX_RETRY_MILLIS = 1_000;
    private static final long CACHE_BYTES = 16 << 20;
    private static final String LATE =
            "a message of this node's transaction has not come back from the server, and may follow later ones";

    final Backend backend;
    final Outbox outbox;
    final LogReader reader;
    final Fanout fanout;

    private final Context context;
    private final int index;
    private final Serial serial;
    private final Feed feed;
    private final Interests interests;
    private final Set<Tap> taps = new LinkedHashSet<>();
    private @Nullable Session session;
    private long retryMillis = FIRST_RETRY_MILLIS;
    private int stalls;
    private boolean everJoined;
    private volatile boolean broken;
    private boolean closed;
    private volatile int tapsNeedingEcho;
    private volatile long echoedUpTo;
    private final AtomicInteger tapsStarting = new AtomicInteger();

    Partition(Backend backend, Context context, int index, int partitions) {
        this.backend = backend;
        this.context = context;
        this.index = index;
        serial = context.newSerial();
        outbox = new Outbox(backend, context);
        reader = new LogReader(backend, context.newSerial(), CACHE_BYTES / partitions);
        fanout = new Fanout(this, context.reporter);
        feed = new Feed(fanout, serial, backend.logged);
        interests = new Interests(serial, feed, this::joined, this::startListening);
    }

    void start() {
        serial.execute(this::connect);
    }

    /** Whether this is the topic's route. */
    boolean carries(String topic) {
        return backend.router.partitionOf(topic) == this;
    }

    /** True from a fault until the feed has caught up. */
    boolean isBroken() {
        return broken;
    }

    /** Whether what is stored by now may reach a subscription here. A tap joins the fanout before it stops counting. */
    boolean mayDeliver(String topic) {
        return tapsStarting.get() > 0 || fanout.hasTapsOf(topic);
    }

    void add(Tap tap) {
        if (tap.placed != null) {
            // What is broadcast after subscribeAsync must be stored after the place that "now" turns out to be.
            outbox.holdLaterMessagesUntil(tap.placed);
        }
        serial.execute(() -> {
            if (closed) {
                tap.subscriber.nodeClosed();
            } else if (!tap.removed) {
                taps.add(tap);
                countEcho(tap, 1);
                tapsStarting.incrementAndGet();
                tap.setStale(broken);
                interests.add(tap);
            }
        });
    }

    void remove(Tap tap) {
        serial.execute(() -> {
            tap.removed = true;
            tap.placeAt(null);
            if (taps.remove(tap)) {
                countEcho(tap, -1);
                interests.remove(tap);
                if (tap.listening) {
                    fanout.remove(tap);
                } else {
                    tapsStarting.decrementAndGet();
                }
            }
        });
    }

    /** Completes once this node's stored broadcasts have reached those that get them only by way of the backend. */
    CompletableFuture<Void> echoed() {
        long sent = outbox.storedBatches();
        return tapsNeedingEcho == 0 || sent <= echoedUpTo
                ? CompletableFuture.completedFuture(null)
                : catchUp().thenRun(() -> echoedUpTo = sent);
    }

    /** Completes once all that was stored before this call is in the mailboxes. */
    CompletableFuture<Void> catchUp() {
        return CompletableFuture.supplyAsync(interests::mark, serial).thenCompose(mark -> mark);
    }

    /** Tells those who get this node's broadcasts directly that later ones may overtake a message that is stored. */
    CompletableFuture<Void> reportLate(String topic) {
        return CompletableFuture.runAsync(
                () -> taps.stream()
                        .filter(tap -> tap.isHeard()
                                && !tap.mailbox.options.isLogFed()
                                && tap.selector().matches(topic))
                        .forEach(tap -> tap.mailbox.addGap(LATE)),
                serial);
    }

    /** Called once a second. */
    void tick() {
        reader.tick();
        serial.execute(() -> {
            Session current = session;
            if (current != null) {
                current.tick();
                if (current.age() % 2 == 0) {
                    interests.mark();
                    backend.linkLasted();
                }
            }
        });
    }

    /** Completes once nothing more can enter the mailboxes from here. */
    CompletableFuture<Void> stopReceiving() {
        return CompletableFuture.runAsync(fanout::stop, serial);
    }

    /** Completes when the link has been told to close. */
    CompletableFuture<Void> close() {
        return CompletableFuture.runAsync(
                () -> {
                    closed = true;
                    if (session != null) {
                        session.end(Context.closed("use " + backend.server));
                    }
                    taps.forEach(tap -> tap.subscriber.nodeClosed());
                },
                serial);
    }

    private void connect() {
        if (closed) {
            return;
        }
        Session next = new Session(stalls >= 2, (ended, cause) -> serial.execute(() -> ended(ended, cause)));
        session = next;
        next.open(() -> backend.adapter.connect(
                        index,
                        new Inbound(next, feed, serial, reason -> context.reporter.skipped(backend.server, reason))))
                .thenRunAsync(
                        () -> {
                            if (next.isOpen()) {
                                interests.linkOpened(next);
                            }
                        },
                        serial);
    }

    private void joined(Session link) {
        if (everJoined) {
            context.reporter.reconnects.increment();
        }
        everJoined = true;
        // Sending resumes only now, so that this node's own subscribers on a plain route are listening again first.
        outbox.linkJoined(link);
        reader.linkJoined(link);
        backend.linkJoined(index, link);
        feed.joined(link);
        feed.whenLive(this::caughtUp);
    }

    private void caughtUp() {
        if (broken) {
            broken = false;
            taps.stream().filter(tap -> tap.listening).forEach(tap -> tap.setStale(false));
        }
    }

    private void startListening(Tap tap) {
        if (!tap.removed) {
            tap.subscriber.joinAudience();
            fanout.add(tap);
            tap.setStale(false);
            tap.listening = true;
            tapsStarting.decrementAndGet();
            tap.subscriber.tapIsListening();
        }
    }

    private void ended(Session link, Throwable cause) {
        session = null;
        interests.linkEnded();
        feed.linkEnded();
        if (closed) {
            return;
        }
        backend.linkEnded(index, cause);
        if (!broken) {
            broken = true;
            taps.forEach(tap -> tap.setStale(true));
        }
        if (cause instanceof RefusedException) {
            outbox.fail(Backend.describe(cause), cause);
            taps.stream().filter(tap -> !tap.listening).forEach(tap -> tap.subscriber.refused(backend, cause));
        }
        stalls = link.stalledInTransfer() ? stalls + 1 : 0;
        // Only a link that lasted resets the back-off, or one that always fails at the same call would be a busy loop.
        retryMillis = link.age() >= 2 ? FIRST_RETRY_MILLIS : Math.min(MAX_RETRY_MILLIS, retryMillis * 3 / 2);
        context.after(ThreadLocalRandom.current().nextLong(retryMillis / 2, retryMillis + 1), this::start);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the serial executor writes it.
    private void countEcho(Tap tap, int change) {
        if (backend.plain || tap.mailbox.options.isLogFed()) {
            tapsNeedingEcho += change;
        }
    }
}
