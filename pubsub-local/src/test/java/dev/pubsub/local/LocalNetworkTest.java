package dev.pubsub.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pubsub.Events;
import dev.pubsub.Inbox;
import dev.pubsub.Message;
import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What each fault does, as a user's test would see it. */
class LocalNetworkTest {
    private static final Duration WAIT = Duration.ofSeconds(30);

    @Test
    void aNodeThatWasCutOffCatchesUp() {
        LocalNetwork network = LocalNetwork.create();
        try (PubSub a = PubSub.builder().route("*", network.adapter()).build();
                PubSub b = PubSub.builder().route("*", network.adapter()).build()) {
            Inbox orders = b.on("orders").inbox();

            network.cut(b);
            a.broadcast("orders", "while away").join();
            network.heal(b);

            Events events = orders.poll(10, Duration.ofSeconds(30));
            assertThat(events.messages().get(0).text()).isEqualTo("while away");
        }
    }

    @Test
    void aLostTailIsAGap() {
        LocalNetwork network = LocalNetwork.create();
        try (PubSub a = node(network);
                PubSub b = node(network)) {
            Inbox orders = b.on("orders").inbox();

            network.cut(b);
            a.broadcast("orders", "acknowledged, then lost").join();
            network.loseTail(1);
            network.heal(b);

            Events events = orders.poll(10, Duration.ofSeconds(30));
            assertThat(events.gaps()).hasSize(1);
            assertThat(events.messages()).isEmpty();
        }
    }

    @Test
    void aFreezeHoldsTrafficBackAndLetsItFlowOnHealing() {
        LocalNetwork network = LocalNetwork.create();
        try (PubSub a = node(network);
                PubSub b = node(network)) {
            Inbox inbox = b.on("t").inbox();
            network.freeze(b);
            a.broadcast("t", "held").join();
            assertThat(inbox.poll(1, Duration.ofMillis(100)).isEmpty()).isTrue();
            network.heal(b);
            assertThat(inbox.poll(1, WAIT).messages()).hasSize(1);
            assertThat(b.stats().reconnects()).isZero();
        }
    }

    @Test
    void aFrozenConnectionHoldsNoMoreThanTheLog() {
        LocalNetwork network = LocalNetwork.builder().logSize(4096).build();
        try (PubSub a = node(network);
                PubSub b = node(network)) {
            Inbox inbox = b.on("t").inbox();
            network.freeze(b);
            IntStream.range(0, 10).forEach(i -> a.broadcast("t", new byte[1000]).join());
            network.heal(b);
            assertThat(inbox.poll(1, WAIT).gaps()).hasSize(1);
        }
    }

    @Test
    void theLogIsBoundedInBytesEvenForEmptyPayloads() {
        LocalNetwork network = LocalNetwork.builder().logSize(4096).build();
        try (PubSub node = node(network)) {
            IntStream.range(0, 10_000).forEach(i -> node.broadcast("t", ""));
            node.broadcast("t", "last").join();
            Inbox inbox = node.on("t").fromStart().inbox();
            List<Message> held = new ArrayList<>();
            while (held.isEmpty() || held.get(held.size() - 1).text().isEmpty()) {
                held.addAll(inbox.poll(10_000, WAIT).messages());
            }
            assertThat(held).hasSizeLessThan(4096 / 16);
        }
    }

    @Test
    void aBadSettingIsRefusedAtOnce() {
        assertThatThrownBy(() -> LocalNetwork.builder().logSize(1))
                .isInstanceOf(PubSubException.class)
                .hasMessageContaining("logSize");
        assertThatThrownBy(() -> LocalNetwork.builder().partitions(0))
                .isInstanceOf(PubSubException.class)
                .hasMessageContaining("partitions");
        assertThatThrownBy(() -> LocalNetwork.create().loseTail(-1))
                .isInstanceOf(PubSubException.class)
                .hasMessageContaining("batches");
    }

    @Test
    void anAdapterServesOneNode() {
        PubSub.Builder builder =
                PubSub.builder().route("*", LocalNetwork.create().adapter());
        builder.build().close();
        assertThatThrownBy(builder::build).isInstanceOf(PubSubException.class).hasMessageContaining("adapter");
    }

    private static PubSub node(LocalNetwork network) {
        return PubSub.builder().route("*", network.adapter()).timeout(WAIT).build();
    }
}
