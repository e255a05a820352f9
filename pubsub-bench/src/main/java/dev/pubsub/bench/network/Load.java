package dev.pubsub.bench.network;

import dev.pubsub.bench.harness.Comparison;
import dev.pubsub.bench.harness.Meter;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/**
 * The traffic of a case, the same for every contender.
 *
 * @param topicCount how many topics
 * @param payloadBytes the size of each message
 * @param skewed whether a topic's share falls with its rank, as 1/rank does, or all have the same
 */
record Load(int topicCount, int payloadBytes, boolean skewed) {
    private static final int MAX_OUTSTANDING = 32_768;
    /** Well below the 32 MB at which Redis drops a subscriber, which the peers would not survive. */
    private static final int MAX_OUTSTANDING_BYTES = 8 << 20;
    /** What a hand-written pipeline sends at once. */
    private static final int CHUNK = 1_000;

    private static final int CHOICES = 1 << 17;

    Load(int topicCount, int payloadBytes) {
        this(topicCount, payloadBytes, false);
    }

    /** As fast as it goes, within the bound on messages outstanding. */
    Comparison.Round flatOut(Pipe.Opener opener) {
        return flatOut(opener, MAX_OUTSTANDING);
    }

    /** The same with a lower bound, for a contender so slow that draining the usual one would take many seconds. */
    Comparison.Round flatOut(Pipe.Opener opener, int maxOutstanding) {
        return meter -> {
            int window = Math.min(maxOutstanding, MAX_OUTSTANDING_BYTES / Math.max(1, payloadBytes));
            int chunk = Math.min(CHUNK, window / 4);
            int[] choices = choices();
            byte[] payload = payload();
            LongAdder received = new LongAdder();
            try (Pipe pipe =
                    opener.open(topics(), message -> received.add(message.remaining() == payloadBytes ? 1 : 0))) {
                long sent = 0;
                meter.start();
                while (meter.running()) {
                    Meter.awaitAtLeast(sent + chunk - window, received::sum);
                    for (int i = 0; i < chunk; i++) {
                        pipe.publish(choices[(int) (sent++ % CHOICES)], payload);
                    }
                    pipe.flush();
                }
                Meter.awaitExactly(sent, received::sum);
                meter.stop(sent);
            }
        };
    }

    /** Each message is sent when the one before has arrived and is confirmed, as a blocking insert is. */
    Comparison.Round oneAtATime(Pipe.Opener opener) {
        return timed(opener, 0);
    }

    /** Latency counts from when a message was due, so a stall is not hidden by sending less. */
    Comparison.Round atRate(Pipe.Opener opener, int perSecond) {
        return timed(opener, TimeUnit.SECONDS.toNanos(1) / perSecond);
    }

    private Comparison.Round timed(Pipe.Opener opener, long intervalNanos) {
        return meter -> {
            Histogram latency = new ConcurrentHistogram(TimeUnit.MINUTES.toNanos(1), 3);
            Semaphore arrived = new Semaphore(0);
            byte[] template = payload();
            try (Pipe pipe = opener.open(topics(), message -> {
                latency.recordValue(System.nanoTime() - message.getLong(message.position()));
                arrived.release();
            })) {
                int sent = 0;
                meter.start();
                for (long due = System.nanoTime(); meter.running(); due += intervalNanos) {
                    while (due - System.nanoTime() > 0) {
                        LockSupport.parkNanos(due - System.nanoTime());
                    }
                    byte[] payload = template.clone();
                    ByteBuffer.wrap(payload).putLong(intervalNanos == 0 ? System.nanoTime() : due);
                    pipe.publish(sent++ % topicCount, payload);
                    pipe.flush();
                    if (intervalNanos == 0) {
                        if (!arrived.tryAcquire(20, TimeUnit.SECONDS)) {
                            throw new IllegalStateException("A message was lost");
                        }
                        pipe.awaitConfirmation();
                    }
                }
                Meter.awaitExactly(sent, latency::getTotalCount);
                meter.stop(sent);
                meter.latency(latency);
            }
        };
    }

    private List<String> topics() {
        return IntStream.range(0, topicCount).mapToObj(i -> "user:" + i).toList();
    }

    /** Random, so that no compression flatters anyone. */
    private byte[] payload() {
        byte[] payload = new byte[payloadBytes];
        new Random(1).nextBytes(payload);
        return payload;
    }

    private int[] choices() {
        Random random = new Random(2);
        return IntStream.range(0, CHOICES)
                .map(i -> skewed ? (int) Math.pow(topicCount + 1, random.nextDouble()) - 1 : random.nextInt(topicCount))
                .toArray();
    }
}
