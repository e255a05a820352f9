package dev.pubsub.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.PubSub;
import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Link;
import dev.pubsub.spi.RefusedException;
import dev.pubsub.spi.Slice;
import dev.pubsub.testkit.FaultProxy;
import dev.pubsub.testkit.FaultProxy.Direction;
import dev.pubsub.testkit.RedisServer;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Batches in a flood: large ones, and those that are sent while the one before is unanswered. */
class PipeliningTest extends Nodes {
    private static final int MESSAGE_BYTES = 64 << 10;

    /** 8 MiB, or sixteen batches that are large enough to go behind another. */
    private static final int FLOOD = 128;

    private final RedisServer shared = Servers.standalone();

    @Test
    void aBatchIsStoredAfterTheOneBeforeIt() {
        Link link = link();
        for (int sequence = 1; sequence < 100; sequence += 2) {
            CompletionStage<Void> first = link.broadcast(batch(sequence));
            assertThat(link.broadcastBehind(batch(sequence + 1))).succeedsWithin(LIMIT);
            assertThat(first).succeedsWithin(LIMIT);
        }
        assertLogHolds(numbers(1, 101));
    }

    @ParameterizedTest
    @ValueSource(ints = {3_500, 3_501, 16_384})
    void aBatchMayHaveMoreSlicesThanLuaCanPassAtOnce(int count) {
        List<Slice> slices = IntStream.range(0, count)
                .mapToObj(i -> new Slice("sender", 1, i, "t", Slice.Kind.LOG_ONLY, List.of(Request.bytes(i))))
                .toList();
        assertThat(link().broadcast(new Batch("sender", 1, slices))).succeedsWithin(LIMIT);
        Heard.on(node(shared.uri()).on("t").fromStart()).expect(numbers(0, count));
    }

    @Test
    void itIsRefusedAndStoresNothingIfTheOneBeforeItIsMissing() {
        Link link = link();
        assertThat(link.broadcast(batch(1))).succeedsWithin(LIMIT);
        assertThat(link.broadcastBehind(batch(3)))
                .failsWithin(LIMIT)
                .withThrowableThat()
                .havingRootCause()
                .isInstanceOf(RefusedException.class)
                .withMessageContaining("was not stored");
        assertLogHolds(List.of("1"));

        assertThat(link.broadcast(batch(2))).succeedsWithin(LIMIT);
        assertThat(link.broadcastBehind(batch(3))).succeedsWithin(LIMIT);
        assertLogHolds(List.of("1", "2", "3"));
    }

    @Test
    void rule3_sentAgainOnAnotherLinkItIsStoredOnce() {
        for (Link link : List.of(link(), link())) {
            assertThat(link.broadcast(batch(1))).succeedsWithin(LIMIT);
            assertThat(link.broadcastBehind(batch(2))).succeedsWithin(LIMIT);
        }
        assertThat(link().broadcast(batch(2))).succeedsWithin(LIMIT);
        assertLogHolds(List.of("1", "2"));
    }

    @Test
    void rule3_aFloodThroughCutsArrivesOnceAndInOrder() {
        FaultProxy proxy = closing(FaultProxy.to(shared.port()));
        List<String> arrived = listen(shared);
        PubSub writer = node("redis://" + proxy.address());
        send(writer, "other", "connected");

        proxy.swallowReplies();
        long entries = (Long) shared.command("XLEN", key("log"));
        flood(writer, 0);
        await().alias("two batches are stored, and neither is answered")
                .until(() -> shared.command("XLEN", key("log")).equals(entries + 2));
        proxy.restore();

        for (int round = 1; round <= 4; round++) {
            CompletableFuture<Void> cut = proxy.cutAfter(Direction.TO_SERVER, round * 700_000L);
            flood(writer, round);
            assertThat(cut).succeedsWithin(LIMIT);
            writer.flush();
        }
        assertArrived(writer, arrived, 5);
    }

    @Test
    void rule6_aFloodThroughMaxmemoryArrivesOnceAndInOrder() {
        RedisServer server = closing(RedisServer.start());
        List<String> arrived = listen(server);
        PubSub writer = node(server.uri());
        send(writer, "other", "connected");

        for (int round = 0; round < 3; round++) {
            server.command("CONFIG", "SET", "maxmemory", Long.parseLong(server.info("used_memory")) + (4 << 20));
            flood(writer, round);
            awaitProblem(writer, "maxmemory");
            server.command("CONFIG", "SET", "maxmemory", 0);
            // What the server still holds for the reader would count as used, and so raise the next limit.
            int sent = (round + 1) * FLOOD;
            await().until(() -> arrived.size() >= sent);
        }
        assertArrived(writer, arrived, 3);
    }

    private Link link() {
        RedisAdapter adapter = closing(adapter(shared.uri()).build());
        return closing(adapter.connect(0, new Deaf()).toCompletableFuture().join());
    }

    private static Batch batch(long sequence) {
        Slice slice = new Slice("sender", sequence, 0, "t", Slice.Kind.LOG_ONLY, List.of(Request.bytes(sequence)));
        return new Batch("sender", sequence, List.of(slice));
    }

    /** Counts the entries too, since a reader would drop a repeat. The log's first entry is empty. */
    private void assertLogHolds(List<String> texts) {
        assertThat(shared.command("XLEN", key("log"))).isEqualTo(texts.size() + 1L);
        Heard.on(node(shared.uri()).on("t").fromStart()).expect(texts);
    }

    private List<String> listen(RedisServer server) {
        List<String> arrived = new CopyOnWriteArrayList<>();
        node(server.uri())
                .subscribe(
                        "t",
                        message -> arrived.add(Integer.toString(message.buffer().getInt())));
        return arrived;
    }

    private static void flood(PubSub writer, int round) {
        for (int i = round * FLOOD; i < (round + 1) * FLOOD; i++) {
            writer.broadcast("t", ByteBuffer.allocate(MESSAGE_BYTES).putInt(i).array());
        }
    }

    private static void assertArrived(PubSub writer, List<String> arrived, int floods) {
        int last = floods * FLOOD;
        writer.broadcast("t", ByteBuffer.allocate(Integer.BYTES).putInt(last).array());
        await().until(() -> arrived.contains(Integer.toString(last)));
        assertThat(arrived).isEqualTo(numbers(0, last + 1));
    }
}
