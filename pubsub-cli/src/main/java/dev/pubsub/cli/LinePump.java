package dev.pubsub.cli;

import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.spi.Adapter;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/**
 * Broadcasts each line of a stream. It waits for storage after every few mebibytes and whenever the input goes quiet,
 * so a failure shows promptly even under {@code tail -f}, and its error can say how far the input is safe.
 */
final class LinePump {
    /** Enough that the waits cost little, and little enough for a slow link to store within the timeout. */
    private static final int WINDOW_BYTES = 4 << 20;

    private static final int BYTES_AROUND_A_LINE = 16;
    /** A pipe is often empty for an instant while its writer is busy. Only after these looks is it quiet. */
    private static final int LOOKS = 20;

    private static final int NANOS_BETWEEN_LOOKS = 100_000;

    private final InputStream in;
    private final PubSub pubsub;
    private final String topic;
    private final Console console;
    private final List<CompletableFuture<Void>> inFlight = new ArrayList<>();
    private long sent;
    private long bytesInFlight;
    private boolean warned;

    LinePump(InputStream in, PubSub pubsub, String topic, Console console) {
        this.in = in;
        this.pubsub = pubsub;
        this.topic = topic;
        this.console = console;
    }

    void run() {
        Lines lines = new Lines(in, Adapter.MAX_PAYLOAD, this::storeIfDue);
        try {
            for (byte[] line = lines.next(); line != null; line = lines.next()) {
                send(line);
            }
        } catch (IOException e) {
            throw stopAtThisLine(e);
        }
        store();
    }

    private void send(byte[] line) {
        try {
            inFlight.add(pubsub.broadcast(topic, line));
        } catch (PubSubException e) {
            throw stopAtThisLine(e);
        }
        sent++;
        bytesInFlight += line.length + BYTES_AROUND_A_LINE;
        if (!warned && !Text.isUtf8(line)) {
            warned = true;
            console.note("warning: line " + sent + " is not UTF-8; its bytes, and those of any others, go as they are");
        }
    }

    private PubSubException stopAtThisLine(Exception cause) {
        store();
        return new PubSubException(
                "Stopped at line " + (sent + 1) + ", with every line before it stored: " + cause.getMessage(), cause);
    }

    private void storeIfDue() {
        if (bytesInFlight >= WINDOW_BYTES || (!inFlight.isEmpty() && isQuiet())) {
            store();
        }
    }

    private void store() {
        try {
            pubsub.flush();
        } catch (PubSubException e) {
            long stored = sent
                    - inFlight.size()
                    + inFlight.stream()
                            .takeWhile(line -> line.isDone() && !line.isCompletedExceptionally())
                            .count();
            throw new PubSubException("Lines from " + (stored + 1) + " on may not be stored: " + e.getMessage(), e);
        }
        inFlight.clear();
        bytesInFlight = 0;
    }

    private boolean isQuiet() {
        try {
            for (int look = 0; look < LOOKS; look++) {
                if (in.available() > 0) {
                    return false;
                }
                LockSupport.parkNanos(NANOS_BETWEEN_LOOKS);
            }
            return true;
        } catch (IOException e) {
            return true; // The read that follows reports it.
        }
    }
}
