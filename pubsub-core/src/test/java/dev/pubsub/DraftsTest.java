package dev.pubsub;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Slice;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DraftsTest {
    private static final int TOPICS = 5_000;
    private static final int MAX_PAYLOAD = 1 << 20;

    private final Budget budget = new Budget();
    private final Drafts drafts = new Drafts("sender", budget, () -> MAX_PAYLOAD, false);
    private final Map<String, Integer> added = new HashMap<>();
    private final List<Batch> sent = new ArrayList<>();

    @Test
    void inTurnsABacklogHasEachTopicOnce() {
        drafts.takeTurns(true);
        addToEach(2);
        sendAll();

        assertThat(sent).hasSizeBetween(4, 32);
        assertThat(sent.stream().flatMap(batch -> batch.slices().stream()))
                .hasSize(TOPICS)
                .allSatisfy(slice -> assertThat(slice.payloads()).hasSize(2));
    }

    @Test
    void withoutTurnsABacklogGoesInFullBatches() {
        addToEach(1);
        sendAll();

        assertThat(sent).hasSize(1);
    }

    @Test
    void theBacklogOfAnOutageTakesFewMoreBatchesThanItFills() {
        drafts.takeTurns(true);
        IntStream.range(0, 25_000).forEach(topic -> add(topic, 1_000));
        sendAll();

        assertThat(sent).hasSizeLessThanOrEqualTo(26 + 24);
    }

    @Test
    void aSmallBacklogIsOneBatch() {
        drafts.takeTurns(true);
        IntStream.range(0, 1_000).forEach(topic -> add(topic, 100));
        sendAll();

        assertThat(sent).hasSize(1);
    }

    @Test
    void aHeldMessageJoinsNoEarlierBatch() {
        drafts.takeTurns(true);
        addToEach(1);
        CompletableFuture<Void> gate = drafts.holdLaterUntil(new CompletableFuture<>());
        add(0, 100);

        assertThat(drafts.last().gate).isSameAs(gate);
        assertThat(drafts.last().futures).hasSize(1);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void rule4_eachTopicKeepsItsOrderAndASentBatchNeverChanges(int seed) {
        Random random = new Random(seed);
        drafts.takeTurns(true);
        for (int step = 0; step < 50_000; step++) {
            int choice = random.nextInt(10_000);
            if (choice < 8) {
                sendFirst();
            } else if (choice < 9) {
                drafts.holdLaterUntil(CompletableFuture.completedFuture(null));
            } else {
                add((int) Math.pow(TOPICS, random.nextDouble()), choice < 20 ? 200_000 : 100);
            }
        }
        sendAll();

        Map<String, Integer> arrived = new HashMap<>();
        long sequence = 0;
        for (Batch batch : sent) {
            assertThat(batch.sequence()).isEqualTo(++sequence);
            assertThat(batch.slices().stream()
                            .mapToInt(it -> it.encode().length)
                            .sum())
                    .isBetween(1, MAX_PAYLOAD);
            for (Slice slice : batch.slices()) {
                for (byte[] payload : slice.payloads()) {
                    assertThat(ByteBuffer.wrap(payload).getInt())
                            .isEqualTo(arrived.merge(slice.topic(), 1, Integer::sum));
                }
            }
        }
        assertThat(arrived).isEqualTo(added);
        assertThat(budget.used()).isZero();
    }

    static IntStream seeds() {
        return IntStream.range(0, 5);
    }

    private void addToEach(int messages) {
        IntStream.range(0, messages * TOPICS).forEach(i -> add(i % TOPICS, 100));
    }

    private void add(int topic, int bytes) {
        int number = added.merge("t" + topic, 1, Integer::sum);
        drafts.addMessage("t" + topic, ByteBuffer.allocate(bytes).putInt(number).array());
    }

    private void sendAll() {
        while (drafts.first() != null) {
            sendFirst();
        }
    }

    /** Keeps a copy, so that a message that joined the batch too late counts as lost. */
    private void sendFirst() {
        Draft draft = drafts.first();
        if (draft != null) {
            Batch batch = drafts.seal(draft);
            List<Slice> slices = batch.slices().stream()
                    .map(slice -> Slice.decode(ByteBuffer.wrap(slice.encode())))
                    .toList();
            sent.add(new Batch(batch.sender(), batch.sequence(), slices));
            drafts.remove(draft);
        }
    }
}
