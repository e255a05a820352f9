package dev.pubsub.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.Dispatcher;
import dev.pubsub.Gap;
import dev.pubsub.Message;
import dev.pubsub.PubSub;
import dev.pubsub.testkit.FaultProxy;
import dev.pubsub.testkit.FaultProxy.Direction;
import dev.pubsub.testkit.RedisServer;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A backlog on many topics, which goes out in batches that each have some of the topics. */
class BacklogTest extends Nodes {
    private static final int TOPICS = 3_000;

    private final RedisServer server = closing(RedisServer.start());
    private final FaultProxy proxy = closing(FaultProxy.to(server.port()));
    private final PubSub writer = node("redis://" + proxy.address());
    private final int[] sent = new int[TOPICS];

    @BeforeEach
    void connect() {
        send(writer, "other", "connected");
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(ints = {1, 2, 3})
    void rule4_eachTopicKeepsItsOrderThroughFullBatchesAndCuts(int seed) {
        Random random = new Random(seed);
        Counting arrived = listen();
        int rounds = 3;
        int each = 25_000;
        for (int round = 0; round < rounds; round++) {
            CompletableFuture<Void> cut = proxy.cutAfter(Direction.TO_SERVER, 1 + random.nextInt(2_000_000));
            for (int i = 0; i < each; i++) {
                // Low topics are far likelier, so they fill batches while the others are still gathering.
                int topic = (int) Math.pow(TOPICS + 1, random.nextDouble()) - 1;
                broadcast(topic, random.nextInt(1_000) == 0 ? 300_000 : 100);
            }
            assertThat(cut).succeedsWithin(LIMIT);
        }

        arrived.expect(rounds * each);
    }

    @Test
    void aRefusedBatchDoesNotEndTheLinkForTheOneBehindIt() {
        server.command("ACL", "SETUSER", "app", "on", ">secret", "~*", "resetchannels", "&*:t*", "+@all");
        PubSub limited = node("redis://app:secret@" + proxy.address());
        send(limited, "t", "connected");
        long before = proxy.bytes(Direction.TO_SERVER);
        server.command("CLIENT", "PAUSE", LIMIT.toMillis(), "WRITE");
        CompletableFuture<Void> denied = limited.broadcast("denied", new byte[2 << 20]);
        CompletableFuture<Void> behind = limited.broadcast("t", new byte[2 << 20]);
        await().until(() -> proxy.bytes(Direction.TO_SERVER) - before > 2 * (2 << 20));
        server.command("CLIENT", "UNPAUSE");

        assertThat(denied).failsWithin(LIMIT).withThrowableThat().withMessageContaining("ACL");
        assertThat(behind).succeedsWithin(LIMIT);
        assertThat(server.info("errorstat_TRYAGAIN")).isEqualTo("count=1");
        assertThat(limited.stats().reconnects()).isZero();
    }

    private void broadcast(int topic, int bytes) {
        writer.broadcast(
                "t" + topic, ByteBuffer.allocate(bytes).putInt(sent[topic]++).array());
    }

    private Counting listen() {
        Counting arrived = new Counting();
        node(server.uri()).onPattern("t*").subscribe(arrived);
        return arrived;
    }

    /** Expects the numbers of each topic to count up from 0. */
    private static final class Counting implements Dispatcher {
        private final int[] next = new int[TOPICS];
        private final AtomicInteger total = new AtomicInteger();
        private final Queue<String> faults = new ConcurrentLinkedQueue<>();

        @Override
        public void dispatch(Message message) {
            int topic = Integer.parseInt(message.topic().substring(1));
            int number = message.buffer().getInt();
            if (number != next[topic]++) {
                faults.add(number + " came out of turn on " + message.topic());
            }
            total.incrementAndGet();
        }

        @Override
        public void onGap(Gap gap) {
            faults.add(gap.toString());
        }

        void expect(int messages) {
            await().until(() -> total.get() >= messages || !faults.isEmpty());
            assertThat(faults).isEmpty();
            assertThat(total).hasValue(messages);
        }
    }
}
