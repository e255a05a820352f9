package dev.pubsub.redis;

import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Slice;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Makes the calls of {@code append.lua} for one partition, which answer with the id of the log's newest entry. */
final class Appender {
    private static final Script APPEND = new Script("append.lua");
    private static final Script DENIED = new Script("denied.lua");
    private static final int SETTINGS = 9;

    /** What a stream spends on an entry and on each of its slices, beyond the frames, rounded up. */
    private static final int ENTRY_COST = 64;

    private static final int SLICE_COST = 16;

    private final Names names;
    private final List<byte[]> keys;
    private final byte[][] fixed;

    Appender(Names names, long logSize, Duration logAge) {
        this.names = names;
        keys = names.logKeys();
        fixed = new byte[][] {
            Request.bytes(names.isCluster() ? "SPUBLISH" : "PUBLISH"),
            names.wideChannel(),
            Request.bytes(logSize),
            Request.bytes(logAge.toMillis())
        };
    }

    /** Stores and publishes a batch, unless the log already took its sender's sequence. Sequence 0 is always taken. */
    Script.Call append(Batch batch) {
        return append(batch, 0);
    }

    /** The same, but it fails unless the log has taken the sender's sequence {@code after}, if that is not 0. */
    Script.Call append(Batch batch, long after) {
        List<Slice> slices = batch.slices();
        int count = slices.size();
        byte[][] arguments = Arrays.copyOf(fixed, SETTINGS + 2 * count);
        ByteBuffer sizes = ByteBuffer.allocate(count * Integer.BYTES);
        long cost = ENTRY_COST;
        for (int i = 0; i < count; i++) {
            byte[] frame = slices.get(i).encode();
            arguments[SETTINGS + i] = frame;
            arguments[SETTINGS + count + i] = names.channel(slices.get(i).topic());
            sizes.putInt(frame.length);
            cost += frame.length + SLICE_COST;
        }
        // Batches without a sequence share one field, so that they cannot overwrite what a sender has reached.
        arguments[4] = Request.bytes("sender:" + (batch.sequence() == 0 ? "" : batch.sender()));
        arguments[5] = Request.bytes(batch.sequence());
        arguments[6] = Request.bytes(cost);
        arguments[7] = sizes.array();
        arguments[8] = Request.bytes(after);
        return APPEND.call(keys, Arrays.asList(arguments));
    }

    /** Finds the topics of a batch to which the user may not publish. */
    CompletableFuture<Set<String>> denied(Batch batch, Connection connection) {
        List<Slice> slices = batch.slices();
        List<byte[]> arguments = new ArrayList<>(List.of(fixed[0]));
        slices.forEach(slice -> arguments.add(names.channel(slice.topic())));
        return DENIED.call(keys, arguments)
                .run(
                        connection,
                        places -> places.stream()
                                .map(place -> slices.get(Integer.parseInt(Request.text(place)))
                                        .topic())
                                .collect(Collectors.toSet()));
    }

    /** Checks that the server is still the log's primary, starts an epoch if it is a new one, and trims by age. */
    Script.Call mark() {
        return append(new Batch("", 0, List.of()));
    }

    /** A mark that also starts an epoch if a batch that was confirmed in another one is not in this log. */
    Script.Call mark(Confirmed last) {
        List<byte[]> arguments = mark().arguments();
        arguments.set(4, Request.bytes("sender:" + last.sender()));
        arguments.set(7, Request.bytes(last.epoch()));
        arguments.set(8, Request.bytes(last.sequence()));
        return APPEND.call(keys, arguments);
    }
}
