package dev.pubsub;

import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Slice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A batch while it gathers messages and until it is stored. Its {@link Outbox} guards it. */
final class Draft {
    /** Room for a payload's length, and a slice's sender, numbers and field names, in any adapter's format. */
    private static final int MESSAGE_FRAMING = 12;

    private static final int SLICE_FRAMING = 64;

    private static final long RIPE_BYTES = 512 << 10;
    private static final long RIPE_SLICE_BYTES = 2 << 10;

    final List<Receipt> futures = new ArrayList<>();
    /** Completes, always normally, when it is stored or has failed. Users never see it. */
    final CompletableFuture<Void> settled = new CompletableFuture<>();

    /** It is not sent before this completes. */
    final CompletableFuture<Void> gate;

    /** The link on which it is unanswered. */
    @Nullable
    Session sentOn;

    private final Totals totals;
    private Batch batch;
    private @Nullable Map<String, Part> hints;
    private long bytes;
    private long cost;
    private boolean sealed;

    Draft(String sender, long sequence, CompletableFuture<Void> gate, Totals totals) {
        this.gate = gate;
        this.totals = totals;
        batch = new Batch(sender, sequence, new ArrayList<>());
    }

    /** What a message counts against the outbox's limit: an empty payload still has its future and its slots. */
    static long cost(byte[] payload) {
        return (long) payload.length + LogCache.OVERHEAD;
    }

    boolean hasRoom(String topic, byte[] payload, int maxBytes) {
        return !sealed && bytes + framing(topic) + payload.length + MESSAGE_FRAMING <= maxBytes;
    }

    Part newPart(String topic, Slice.Kind kind) {
        List<byte[]> payloads = new ArrayList<>(4);
        batch.slices().add(new Slice(batch.sender(), batch.sequence(), slices(), topic, kind, payloads));
        totals.slices++;
        grow(framing(topic), framing(topic) + LogCache.OVERHEAD);
        return new Part(this, payloads);
    }

    Part hintsOf(String topic) {
        if (hints == null) {
            hints = new HashMap<>();
        }
        return hints.computeIfAbsent(topic, unused -> newPart(topic, Slice.Kind.PRESENCE));
    }

    /** The hints that it still has for these topics. */
    List<Hint> hints(Predicate<String> topics) {
        return batch.slices().stream()
                .filter(slice -> slice.kind() == Slice.Kind.PRESENCE && topics.test(slice.topic()))
                .flatMap(slice -> slice.payloads().stream())
                .flatMap(payload -> Hint.decode(payload).stream())
                .toList();
    }

    int slices() {
        return batch.slices().size();
    }

    void release() {
        totals.bytes -= bytes;
        totals.slices -= slices();
        totals.budget.release(cost);
    }

    /** Whether waiting for more would save little: it is large, and so are its slices, which each cost a push. */
    boolean isRipe() {
        return bytes >= RIPE_BYTES && bytes >= RIPE_SLICE_BYTES * slices();
    }

    boolean isSealed() {
        return sealed;
    }

    Batch seal() {
        sealed = true;
        return batch;
    }

    /** Its topics, in the order of their first slices. */
    List<String> topics() {
        return batch.slices().stream().map(Slice::topic).distinct().toList();
    }

    /**
     * Takes these topics out of a sealed draft that was not stored, and returns the futures of their messages. The other
     * slices keep their indexes, by which a node that saw the start of an earlier attempt knows the repeats.
     */
    List<Receipt> takeOut(Set<String> topics) {
        List<Slice> kept = batch.slices().stream()
                .filter(slice -> !topics.contains(slice.topic()))
                .toList();
        totals.slices -= slices() - kept.size();
        batch = new Batch(batch.sender(), batch.sequence(), kept);
        Predicate<Receipt> isOut = future -> topics.contains(future.topic);
        List<Receipt> out = futures.stream().filter(isOut).toList();
        futures.removeIf(isOut);
        return out;
    }

    private static long framing(String topic) {
        return SLICE_FRAMING + 3L * topic.length();
    }

    private void grow(long moreBytes, long moreCost) {
        bytes += moreBytes;
        cost += moreCost;
        totals.bytes += moreBytes;
        totals.budget.charge(moreCost);
    }

    /** What the drafts of one outbox hold together. */
    static final class Totals {
        private final Budget budget;
        long bytes;
        int slices;

        Totals(Budget budget) {
            this.budget = budget;
        }
    }

    /** The future of one message. */
    static final class Receipt extends CompletableFuture<Void> {
        final String topic;

        Receipt(String topic) {
            this.topic = topic;
        }
    }

    /** A slice while it gathers messages. */
    record Part(Draft draft, List<byte[]> payloads) {
        void add(byte[] payload) {
            payloads.add(payload);
            draft.grow(payload.length + MESSAGE_FRAMING, cost(payload));
        }
    }
}
