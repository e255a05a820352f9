package dev.pubsub;

import dev.pubsub.spi.Adapter;
import dev.pubsub.spi.Host;
import dev.pubsub.spi.RefusedException;
import dev.pubsub.spi.Slice;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One adapter in one node: its partitions, its share of memory, its presence, and whether it is connected. */
final class Backend implements Host {
    private static final char ORDINAL = '+';

    final Adapter adapter;
    final Router router;
    final String server;
    /** The node's id, with a number after it for all but the first adapter, since two may share a log. */
    final String sender;

    final boolean logged;
    final boolean plain;
    final Budget budget = new Budget();
    final List<Partition> partitions;
    final @Nullable RegistryPresence presence;

    private final Context context;
    private final BitSet up = new BitSet();
    private @Nullable PubSubException problem;

    Backend(Adapter adapter, int ordinal, Router router, Context context, Identity identity) {
        this.adapter = adapter;
        this.router = router;
        this.context = context;
        server = adapter.server();
        sender = ordinal == 0 ? context.nodeId : context.nodeId + ORDINAL + ordinal;
        logged = adapter.capabilities().contains(Adapter.Capability.LOG);
        plain = adapter.capabilities().contains(Adapter.Capability.PLAIN);
        int count = adapter.partitions();
        partitions = IntStream.range(0, count)
                .mapToObj(index -> new Partition(this, context, index, count))
                .toList();
        presence = adapter.capabilities().contains(Adapter.Capability.REGISTRY)
                ? new RegistryPresence(this, identity)
                : null;
    }

    /** The node behind a slice's sender, if it has one. */
    static @Nullable String nodeOf(String sender) {
        int end = sender.indexOf(ORDINAL);
        return sender.isEmpty() ? null : end == Context.NODE_ID_LENGTH ? sender.substring(0, end) : sender;
    }

    /** A failure and its root cause in one line. */
    static String describe(Throwable failure) {
        Throwable root = failure;
        for (int depth = 0; root.getCause() != null && depth < 16; depth++) {
            root = root.getCause();
        }
        String text = words(Session.unwrap(failure));
        return text.contains(words(root)) || failure instanceof RefusedException
                ? text
                : text + " (" + words(root) + ")";
    }

    private static String words(Throwable failure) {
        String message = failure.getMessage();
        return message == null ? failure.getClass().getSimpleName() : message.replaceAll("\\R+", " ");
    }

    void start() {
        if (presence != null) {
            presence.start();
        }
        partitions.forEach(Partition::start);
        context.every(1_000, () -> partitions.forEach(Partition::tick));
    }

    Partition partitionOf(String topic) {
        return partitions.get(partitions.size() == 1 ? 0 : adapter.partitionOf(topic));
    }

    boolean sent(Slice slice) {
        return !plain && sender.equals(slice.sender());
    }

    /** Whether a flush should wait for its dispatch. What an adapter appends by itself has no number in its sender. */
    boolean maybeSent(Slice slice) {
        return plain || slice.sender().startsWith(context.nodeId);
    }

    int maxPayload() {
        return Math.min(Adapter.MAX_PAYLOAD, adapter.maxPayload());
    }

    void checkPayload(String topic, int length) {
        int maxPayload = maxPayload();
        if (length > maxPayload) {
            throw new PubSubException(
                    "Cannot broadcast to " + Text.quote(topic) + " on " + server + ": the payload has " + length
                            + " bytes, and the limit is " + maxPayload + " (8 MiB, or a quarter of logSize)");
        }
    }

    void awaitRoom(String topic, byte[] payload, Caller caller) {
        long cost = Draft.cost(payload);
        while (!budget.hasRoom(cost)) {
            Deadline deadline = caller.deadline(context.timeout);
            if (deadline.isOver()) {
                throw timedOut(
                        "broadcast to " + Text.quote(topic),
                        "the outbox (" + (Budget.LIMIT >> 20) + " MiB) is still full");
            }
            budget.awaitRelease(cost, deadline);
            context.checkMayBroadcast(topic, caller);
        }
    }

    /** The error for a wait on this backend that ended without success. */
    synchronized PubSubException timedOut(String action, String state) {
        String why = problem == null ? "" : ". " + problem.getMessage();
        return new PubSubException(
                "Cannot " + action + " on " + server + ": " + state + " " + Deadline.gaveUp(context.timeout) + why,
                problem);
    }

    PubSubException refused(String action, Throwable refusal) {
        Throwable cause = Session.unwrap(refusal);
        return new PubSubException("Cannot " + action + " on " + server + ": " + describe(cause), cause);
    }

    synchronized Stats.Connection connection() {
        boolean connected = up.cardinality() == partitions.size();
        return new Stats.Connection(
                server,
                connected,
                Optional.ofNullable(connected ? null : problem).map(Throwable::getMessage));
    }

    void linkJoined(int partition, Session link) {
        if (partition == 0 && presence != null) {
            presence.linkJoined(link);
        }
        synchronized (this) {
            up.set(partition);
            if (up.cardinality() == partitions.size()) {
                context.reporter.connected(server);
            }
        }
    }

    synchronized void linkEnded(int partition, Throwable cause) {
        boolean news = problem == null || up.cardinality() == partitions.size();
        String what = up.get(partition) ? "Lost the connection to " : "Cannot connect to ";
        problem = new PubSubException(what + server + ": " + describe(cause), cause);
        up.clear(partition);
        if (cause instanceof RefusedException && partition == 0 && presence != null) {
            presence.refusedConnection(cause);
        }
        if (news) {
            context.reporter.disconnected(server, problem);
        }
    }

    /** Forgets the last problem once it is clearly over; a link that keeps failing on one batch comes up in between. */
    synchronized void linkLasted() {
        if (up.cardinality() == partitions.size()) {
            problem = null;
        }
    }

    void hinted(Slice hints) {
        if (presence != null) {
            presence.hinted(hints);
        }
    }

    void hintsMayBeLost() {
        if (presence != null) {
            presence.hintsMayBeLost();
        }
    }

    @Override
    public String nodeId() {
        return context.nodeId;
    }

    @Override
    public Duration timeout() {
        return context.timeout;
    }

    @Override
    public void beforeAppend(String topic, int payloadLength) {
        context.checkMayBroadcast(topic, context.callers.current());
        Partition partition = router.partitionOf(Text.checkName("topic", topic));
        String action = "broadcast to " + Text.quote(topic);
        if (partition == null || partition.backend != this) {
            throw new PubSubException(
                    "Cannot " + action + " on " + server + ": the topic is not routed to this adapter");
        }
        checkPayload(topic, payloadLength);
        if (!context.deadline().await(partition.outbox.settled())) {
            throw timedOut(action, "earlier broadcasts are still not stored");
        }
    }

    @Override
    public void afterAppend(String topic) {
        Partition partition = partitionOf(topic);
        if (!partition.mayDeliver(topic) || context.phase != Context.Phase.OPEN) {
            return;
        }
        // On a plain route later broadcasts come by way of the server too, and cannot overtake it.
        if (!context.deadline().await(partition.catchUp()) && !plain) {
            context.deadline().await(partition.reportLate(topic));
        }
    }
}
