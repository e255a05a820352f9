package dev.pubsub.testkit;

import static dev.pubsub.spi.Adapter.Capability.REGISTRY;
import static dev.pubsub.testkit.TestNode.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.pubsub.Client;
import dev.pubsub.Events;
import dev.pubsub.Inbox;
import dev.pubsub.Member;
import dev.pubsub.Message;
import dev.pubsub.Subscription;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Members and clients: rule 15. */
@Needs(REGISTRY)
interface PresenceRules {

    @Test
    default void rule15_aWatcherGetsTheMembersAndThenOneEventForEachChange(Testbed bed) {
        TestNode a = bed.node();
        Subscription ada = join(a, "ada");
        a.bus().on("other room").name("elsewhere").subscribe(message -> {});
        a.listen("room");

        Watcher watcher = Watcher.of(bed.node().bus(), "room");
        watcher.expect("ada");
        join(a, "bob");
        watcher.expect("ada", "bob");
        ada.updateMetadata(Map.of("typing", "yes"));
        Wait.untilAsserted(() -> assertThat(watcher.present())
                .extracting(Member::name, Member::nodeId, Member::metadata)
                .contains(tuple("ada", a.bus().nodeId(), Map.of("typing", "yes"))));
        ada.close();
        watcher.expect("bob");
        a.bus().close();
        watcher.expect();

        assertThat(watcher.takeEvents()).containsExactly("join ada", "join bob", "update ada", "part ada", "part bob");
    }

    @Test
    default void rule15_namesAndMetadataMayHoldAnyCharacter(Testbed bed) {
        String topic = "$room.\0{*}\uD83D\uDE00";
        List<String> names = List.of("twin", "twin", "$a.b", "a\0b", " \n", "\uD83D\uDE00".repeat(256));
        Map<String, String> metadata = Map.of("a.b", "$c", "$set", "", "\0", "\0", "_id", "x".repeat(60_000));
        TestNode a = bed.node(builder -> builder.metadata(metadata));
        TestNode b = bed.node();
        Watcher watcher = Watcher.of(b.bus(), topic);

        names.forEach(name -> a.bus().on(topic).name(name).metadata(metadata).subscribe(message -> {}));

        watcher.expect(names.toArray(String[]::new));
        assertThat(watcher.present()).extracting(Member::metadata).containsOnly(metadata);
        assertThat(b.bus().clients()).extracting(Client::metadata).contains(metadata);
    }

    @Test
    default void rule15_joiningUpdatingAndLeavingInALoopEndsEmptyEverywhere(Testbed bed) {
        List<TestNode> nodes = List.of(bed.node(), bed.node());
        List<Watcher> watchers = new ArrayList<>();
        nodes.forEach(node -> watchers.add(Watcher.of(node.bus(), "room")));

        Testbed.inParallel(5, thread -> {
            for (String round : numbers(0, 8)) {
                if (thread == 0) {
                    watchers.add(Watcher.of(nodes.get(0).bus(), "room"));
                } else {
                    try (Subscription member = join(nodes.get(thread % 2), thread + "/" + round)) {
                        member.updateMetadata(Map.of("round", round));
                    }
                }
            }
        });
        List<Subscription> last = nodes.stream().map(node -> join(node, "last")).toList();

        watchers.forEach(watcher -> watcher.expect("last", "last"));
        last.forEach(Subscription::close);
        watchers.forEach(watcher -> watcher.expect());
    }

    @Test
    default void rule15_aRoomLargerThanOneRegistryWriteConverges(Testbed bed) {
        TestNode a = bed.node();
        Watcher watcher = Watcher.of(bed.node().bus(), "room");

        numbers(0, 1200).forEach(name -> a.bus().on("room").name(name).subscribeAsync(message -> {}));

        Wait.until("all have joined", () -> watcher.present().size() == 1200);
        assertThat(a.bus().members("room")).hasSize(1200);
        a.bus().close();
        Wait.until("all have parted", () -> watcher.present().isEmpty());
        watcher.expect();
    }

    @Test
    default void rule15_changesDuringAWatchersOutageAreSeenAfterIt(Testbed bed) {
        TestNode a = bed.node();
        TestNode b = bed.node();
        Subscription leaves = join(a, "leaves");
        join(a, "stays");
        Watcher watcher = Watcher.of(b.bus(), "room");
        watcher.expect("leaves", "stays");
        watcher.takeEvents();

        b.faults().disconnect();
        leaves.close();
        join(a, "arrives");
        b.faults().heal();

        watcher.expect("stays", "arrives");
        assertThat(watcher.takeEvents()).containsExactlyInAnyOrder("part leaves", "join arrives");
    }

    @Test
    default void rule15_aNodeCutOffPastItsLeaseIsPartedOnceAndJoinsAgain(Testbed bed) {
        TestNode lost = shortLived(bed);
        TestNode survivor = shortLived(bed);
        join(lost, "ada");
        join(lost, "bob");
        Watcher watcher = Watcher.of(survivor.bus(), "room");
        watcher.expect("ada", "bob");

        watcher.takeEvents();
        Watcher.withinLease(shortLease(), () -> {
            lost.faults().disconnect();
            watcher.expect();
        });
        assertThat(watcher.takeEvents()).containsExactlyInAnyOrder("part ada", "part bob");
        expectClients(survivor, survivor);

        lost.faults().heal();
        watcher.expect("ada", "bob");
        expectClients(survivor, survivor, lost);
    }

    @Test
    default void rule15_afterAnOutageOfAllTheDeadArePartedAndTheLivingPresent(Testbed bed) {
        List<TestNode> living = List.of(shortLived(bed), shortLived(bed));
        TestNode dead = shortLived(bed);
        living.forEach(node -> join(node, "living"));
        join(dead, "dead");
        List<Watcher> watchers =
                living.stream().map(node -> Watcher.of(node.bus(), "room")).toList();
        watchers.forEach(watcher -> watcher.expect("living", "living", "dead"));
        BareLink probe = bed.link(0);

        dead.faults().disconnect();
        living.forEach(node -> node.faults().disconnect());
        Wait.until(
                "every lease expires",
                () -> Wait.result(probe.link().registry().leases()).isEmpty());
        living.forEach(node -> node.faults().heal());

        watchers.forEach(watcher -> watcher.expect("living", "living"));
        expectClients(living.get(0), living.get(0), living.get(1));
    }

    @Test
    default void rule15_everyNodeIsAClientUntilItCloses(Testbed bed) {
        TestNode idle = bed.node(builder -> builder.lease(shortLease()).metadata(Map.of("role", "idle")));
        TestNode asks = bed.node();
        bed.elsewhere().node().bus().clients();
        expectClients(asks, asks, idle);

        Instant now = asks.bus().clients().stream()
                .map(Client::lastSeen)
                .max(Instant::compareTo)
                .orElseThrow();
        Wait.untilAsserted(() -> assertThat(asks.bus().clients()).anySatisfy(client -> {
            assertThat(client.metadata()).isEqualTo(Map.of("role", "idle"));
            assertThat(client.lastSeen()).isAfter(now);
        }));

        idle.bus().close();
        expectClients(asks, asks);
    }

    @Test
    default void rule15_anInboxGivesJoinsMessagesAndParts(Testbed bed) {
        TestNode a = bed.node();
        Inbox inbox = bed.node().bus().on("room").withPresence().inbox();

        Subscription ada = join(a, "ada");
        Events joined = inbox.poll(10, Wait.LIMIT);
        a.send("room", "hello");
        Events said = inbox.poll(10, Wait.LIMIT);
        ada.close();
        Events parted = inbox.poll(10, Wait.LIMIT);

        assertThat(joined.joins()).extracting(Member::name).containsExactly("ada");
        assertThat(said.messages()).extracting(Message::text).containsExactly("hello");
        assertThat(parted.parts()).isEqualTo(joined.joins());
        assertThat(joined.first().orElseThrow()).isBeforeOrEqualTo(parted.last().orElseThrow());
        assertThat(inbox.poll(10, Duration.ZERO).all()).isEmpty();
    }

    private static Duration shortLease() {
        return Duration.ofSeconds(2);
    }

    private static TestNode shortLived(Testbed bed) {
        return bed.node(builder -> builder.lease(shortLease()));
    }

    private static Subscription join(TestNode node, String name) {
        return node.bus().on("room").name(name).subscribe(message -> {});
    }

    private static void expectClients(TestNode asks, TestNode... live) {
        List<String> ids = Stream.of(live).map(node -> node.bus().nodeId()).toList();
        Wait.untilAsserted(() ->
                assertThat(asks.bus().clients()).extracting(Client::nodeId).containsExactlyInAnyOrderElementsOf(ids));
    }
}
