package dev.pubsub.live;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;

/** Plays streams of events to the policy, on a clock of its own. A read takes no time. */
class PaceTest {
    private static final long MILLI = 1_000_000;

    private final Pace pace = new Pace();
    private long now = -5 * MILLI; // The clock's origin is arbitrary.
    private int reads;

    /** Gives each event's wait. */
    private List<Long> stream(int events, LongSupplier gap) {
        List<Long> waits = new ArrayList<>();
        long arrival = now + gap.getAsLong();
        while (waits.size() < events) {
            now = arrival + Math.max(0, pace.delay(arrival));
            int before = waits.size();
            for (; arrival <= now && waits.size() < events; arrival += gap.getAsLong()) {
                waits.add(now - arrival);
            }
            pace.read(now, waits.size() - before);
            reads++;
        }
        return waits;
    }

    @Test
    void aModestRateNeverWaitsHoweverUneven() {
        Random random = new Random(1);

        assertThat(stream(10_000, () -> 2 * MILLI + 1)).containsOnly(0L);
        assertThat(stream(10_000, () -> (long) (-Math.log(random.nextDouble()) * 5 * MILLI)))
                .containsOnly(0L);
    }

    @Test
    void aBurstNeverWaits() {
        for (int burst = 0; burst < 10; burst++) {
            assertThat(stream(Pace.SHORTEST_RUN, () -> 1000)).containsOnly(0L);
            now += 100 * MILLI;
        }
    }

    @Test
    void aHeavyStreamIsReadOnceAnIntervalAndNoEventWaitsLonger() {
        List<Long> waits = stream(5_000, () -> MILLI / 5);

        assertThat(reads).isBetween(100, 100 + Pace.SHORTEST_RUN);
        assertThat(waits).allMatch(wait -> wait <= Pace.INTERVAL.toNanos());
    }

    @Test
    void theWaitingEndsWithTheHeavyStream() {
        stream(1_000, () -> MILLI / 5);
        stream(5, () -> 5 * MILLI);

        assertThat(stream(100, () -> 5 * MILLI)).containsOnly(0L);
    }

    @Test
    void aWriterThatWaitsForEachChangeToShowIsHardlyEverHeldUp() {
        int held = 0;
        for (int write = 0; write < 20_000; write++) {
            held += stream(1, () -> MILLI / 2).get(0) > 0 ? 1 : 0;
        }

        assertThat(held).isLessThan(25);
        stream(2_000, () -> MILLI / 5);
        reads = 0;
        stream(5_000, () -> MILLI / 5);
        assertThat(reads).as("a heavy stream is paced all the same").isLessThan(105);
    }
}
