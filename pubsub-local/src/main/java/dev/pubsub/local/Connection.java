package dev.pubsub.local;

import dev.pubsub.spi.Interest;
import dev.pubsub.spi.Log;
import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The server's end of a link, guarded by the server's lock. Pushes and replies share one lane, as on a socket. */
final class Connection {
    private final String nodeId;
    private final MemoryLog log;
    private final Receiver receiver;
    private final Executor lane;
    private final Set<String> topics = new HashSet<>();
    private final Set<String> prefixes = new HashSet<>();
    private final List<Runnable> held = new ArrayList<>();
    private long heldBytes;
    private boolean frozen;
    private @Nullable IOException ending;

    Connection(String nodeId, MemoryLog log, Receiver receiver, Executor lane) {
        this.nodeId = nodeId;
        this.log = log;
        this.receiver = receiver;
        this.lane = lane;
    }

    String nodeId() {
        return nodeId;
    }

    MemoryLog log() {
        return log;
    }

    void want(Interest interest) {
        (interest.prefix() ? prefixes : topics).add(interest.text());
    }

    void unwant(Interest interest) {
        (interest.prefix() ? prefixes : topics).remove(interest.text());
    }

    /** Hands over the wanted slices, unless there are several and {@code tears} says to break after the first. */
    void push(Log.Entry entry, BooleanSupplier tears) {
        int pushed = 0;
        for (Slice slice : entry.slices()) {
            int copies = interestsIn(slice.topic());
            if (copies == 0) {
                continue;
            }
            if (pushed++ == 1 && tears.getAsBoolean()) {
                sever("the connection broke within a batch");
                return;
            }
            // A copy for each interest, as Redis sends, so that tests on this network meet the same repeats.
            for (int copy = 0; copy < copies; copy++) {
                send(() -> receiver.receive(slice, entry.id()));
            }
            heldBytes += frozen ? MemoryLog.sizeOf(slice) : 0;
        }
        if (heldBytes > log.capacity()) {
            sever("the frozen connection fell too far behind");
        }
    }

    void mark() {
        String newest = log.newest();
        send(() -> receiver.progress(newest));
    }

    <T> void answer(Supplier<T> request, CompletableFuture<T> reply) {
        if (!ended()) {
            T result = request.get();
            if (!ended()) {
                send(() -> reply.complete(result));
            }
        }
        IOException cause = ending;
        if (cause != null) {
            send(() -> reply.completeExceptionally(cause));
        }
    }

    void send(Runnable delivery) {
        if (frozen) {
            held.add(delivery);
        } else {
            lane.execute(delivery);
        }
    }

    boolean frozen() {
        return frozen;
    }

    void freeze() {
        frozen = true;
    }

    void thaw() {
        frozen = false;
        held.forEach(lane::execute);
        held.clear();
        heldBytes = 0;
    }

    boolean ended() {
        return ending != null;
    }

    /** Ends it without telling the node. What was held back is lost. */
    IOException end(String why) {
        held.clear();
        thaw();
        IOException cause = new IOException(why);
        ending = cause;
        return cause;
    }

    void sever(String why) {
        if (!ended()) {
            IOException cause = end(why);
            send(() -> receiver.broken(cause));
        }
    }

    private int interestsIn(String topic) {
        int count = topics.contains(topic) ? 1 : 0;
        for (String prefix : prefixes) {
            count += topic.startsWith(prefix) ? 1 : 0;
        }
        return count;
    }
}
