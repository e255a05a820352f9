package dev.pubsub;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.internal.Race;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Broadcasting, subscribing and closing from many threads at once, within one process. */
class ContentionTest {
    private static final int SENDERS = 4;

    private final PubSub bus = PubSub.builder().timeout(Duration.ofSeconds(60)).build();
    private final Queue<String> faults = new ConcurrentLinkedQueue<>();

    @AfterEach
    void close() {
        bus.close();
        assertThat(faults).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"256, true", "65536, true", "256, false", "65536, false"})
    void rule4_everybodyGetsEachThreadsMessagesOnceAndInOrderWhileOthersComeAndGo(int queueLimit, boolean patterns)
            throws Exception {
        int each = 20_000;
        List<Checker> steady = Stream.generate(Checker::new).limit(6).toList();
        for (int i = 0; i < steady.size(); i++) {
            (i % 2 == 0 || !patterns ? bus.on("t") : bus.onPattern("t*"))
                    .queueLimit(queueLimit, 1 << 20)
                    .subscribe(steady.get(i));
        }
        CountDownLatch sending = new CountDownLatch(SENDERS);

        Race.run(SENDERS + 2, thread -> {
            if (thread < SENDERS) {
                for (int i = 0; i < each; i++) {
                    bus.broadcastLocal("t", payload(thread, i));
                }
                sending.countDown();
            }
            for (int i = 0; thread >= SENDERS && sending.getCount() > 0 && i < 2_000; i++) {
                Checker passing = new Checker();
                passing.close((thread == SENDERS ? bus.on("t") : bus.onPattern("?")).subscribe(passing));
            }
        });
        bus.flush();

        assertThat(steady).allSatisfy(checker -> assertThat(checker.count).hasValue(SENDERS * each));
    }

    @Test
    void rule2_aNewSubscriberGetsTheVeryNextBroadcast() throws Exception {
        bus.subscribe("t", message -> {});

        Race.run(SENDERS, thread -> {
            for (int i = 0; i < 300; i++) {
                String text = thread + ":" + i;
                CountDownLatch arrived = new CountDownLatch(1);
                Subscription subscription = bus.subscribe("t", message -> {
                    if (message.text().equals(text)) {
                        arrived.countDown();
                    }
                });
                bus.broadcastLocal("t", text);
                Race.await(arrived);
                subscription.close();
            }
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 8})
    void rule2_noInlineCallbackRunsOnceCloseHasReturned(int neighbours) throws Exception {
        AtomicBoolean over = new AtomicBoolean();
        for (int i = 0; i < neighbours; i++) {
            bus.on("t").inline().subscribe(message -> {});
        }

        Race.run(3, thread -> {
            while (thread > 0 && !over.get()) {
                bus.broadcastLocal("t", "");
            }
            try {
                for (int i = 0; thread == 0 && i < 300; i++) {
                    closeWhileCalled();
                }
            } finally {
                over.set(true);
            }
        });
    }

    @RepeatedTest(40)
    void rule14_aBroadcastThatRacesCloseIsDeliveredOrRefused(RepetitionInfo repetition) throws Exception {
        Checker queued = new Checker();
        AtomicInteger inline = new AtomicInteger();
        AtomicInteger accepted = new AtomicInteger();
        CountDownLatch underWay = new CountDownLatch(200);
        bus.subscribe("t", queued);
        // With queues alone a broadcast takes a shorter way.
        boolean withInline = repetition.getCurrentRepetition() % 2 == 0;
        if (withInline) {
            bus.on("t").inline().subscribe(message -> inline.incrementAndGet());
        }

        Race.run(SENDERS + 1, thread -> {
            if (thread == SENDERS) {
                Race.await(underWay);
                bus.close();
                queued.closed = true;
                return;
            }
            try {
                for (int i = 0; ; i++) {
                    bus.broadcastLocal("t", payload(thread, i));
                    accepted.incrementAndGet();
                    underWay.countDown();
                }
            } catch (PubSubException e) {
                assertThat(e).hasMessageContaining("closed");
            }
        });

        assertThat(queued.count).hasValue(accepted.get());
        assertThat(inline).hasValue(withInline ? accepted.get() : 0);
    }

    private void closeWhileCalled() {
        AtomicBoolean closed = new AtomicBoolean();
        CountDownLatch called = new CountDownLatch(1);
        Subscription subscription = bus.on("t").inline().subscribe(message -> {
            called.countDown();
            if (closed.get()) {
                faults.add("an inline callback ran after close");
            }
        });
        Race.await(called);
        subscription.close();
        closed.set(true);
    }

    private static byte[] payload(int sender, int number) {
        return ByteBuffer.allocate(8).putInt(sender).putInt(number).array();
    }

    /** From its first message of each sender, it expects every later one. */
    private final class Checker implements Dispatcher {
        final AtomicInteger count = new AtomicInteger();
        volatile boolean closed;
        private final AtomicBoolean running = new AtomicBoolean();
        private final int[] last = new int[SENDERS];

        Checker() {
            Arrays.fill(last, -1);
        }

        void close(Subscription subscription) {
            subscription.close();
            closed = true;
        }

        @Override
        public void dispatch(Message message) {
            if (running.getAndSet(true)) {
                faults.add("callbacks overlapped");
            }
            ByteBuffer fields = message.buffer();
            int sender = fields.getInt();
            int number = fields.getInt();
            if (last[sender] >= 0 && number != last[sender] + 1) {
                faults.add(number + " followed " + last[sender]);
            }
            last[sender] = number;
            count.incrementAndGet();
            if (closed) {
                faults.add("a callback ran after close");
            }
            running.set(false);
        }
    }
}
