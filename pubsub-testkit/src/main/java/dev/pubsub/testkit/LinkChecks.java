package dev.pubsub.testkit;

import static dev.pubsub.spi.Adapter.Capability.LOG;
import static dev.pubsub.spi.Adapter.Capability.PLAIN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.spi.Adapter;
import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Interest;
import dev.pubsub.spi.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** {@link Adapter} and {@link dev.pubsub.spi.Link} with no core, which would hide some of their faults. */
interface LinkChecks {

    @Test
    default void link_adaptersAgreeOnPartitionsWithoutAServer(Testbed bed) {
        try (Adapter adapter = bed.adapter()) {
            assertThat(adapter.server()).isNotBlank();
            assertThat(adapter.maxPayload()).isBetween(1, Adapter.MAX_PAYLOAD);
            assertThat(adapter.partitions()).isPositive().isEqualTo(bed.partitions());
            for (String topic : TestNode.numbers(0, 1000)) {
                assertThat(adapter.partitionOf(topic))
                        .isBetween(0, bed.partitions() - 1)
                        .isEqualTo(bed.partitionOf(topic));
            }
        }
    }

    @Test
    default void link_slicesReachEveryInterestedLinkWholeAndInOrder(Testbed bed) {
        BareLink sender = bed.link("t");
        List<BareLink> links = List.of(sender, bed.link("t"));
        for (BareLink link : links) {
            Wait.result(link.link().subscribe(Set.of(new Interest("s:", true))));
        }
        List<Slice> slices = new ArrayList<>();
        for (Slice.Kind kind : bed.has(PLAIN) ? List.of(Slice.Kind.MESSAGES) : List.of(Slice.Kind.values())) {
            List<byte[]> payloads = List.of(kind.name().getBytes(UTF_8), new byte[0]);
            slices.add(new Slice(sender.nodeId(), 1, slices.size(), bed.beside("t", "s:" + kind), kind, payloads));
        }

        Wait.result(sender.link().broadcast(new Batch(sender.nodeId(), 1, slices)));

        for (BareLink link : links) {
            Wait.untilAsserted(() -> assertThat(BareLink.texts(link.slices())).isEqualTo(BareLink.texts(slices)));
            assertThat(link.pushes()).allMatch(push -> (push.entry() != null) == bed.has(LOG), "an id with a log");
            if (!bed.has(PLAIN)) {
                assertSame(link.slices(), slices);
            }
        }
        if (bed.has(LOG)) {
            String entry = String.valueOf(sender.pushes().get(0).entry());
            assertSame(sender.read(entry, true, entry, 1).get(0).slices(), slices);
        }
    }

    @Test
    default void link_closingOneLeavesTheOthersWorking(Testbed bed) {
        BareLink closed = bed.link("t").listen("t");
        BareLink open = bed.link("t").listen("t");

        closed.close();
        open.send("t", "one");

        Wait.untilAsserted(() -> assertThat(BareLink.texts(open.slices())).containsExactly("one"));
    }

    private static void assertSame(List<Slice> actual, List<Slice> expected) {
        assertThat(actual.stream().map(Slice::encode))
                .as("the slices %s", actual)
                .containsExactlyElementsOf(expected.stream().map(Slice::encode).toList());
    }
}
