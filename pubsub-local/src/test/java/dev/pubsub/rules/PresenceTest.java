package dev.pubsub.rules;

import static dev.pubsub.rules.Recorder.GAP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.Client;
import dev.pubsub.Member;
import dev.pubsub.PubSub;
import dev.pubsub.Subscription;
import dev.pubsub.local.LocalNetwork;
import dev.pubsub.spi.Adapter.Capability;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PresenceTest extends Rig {
    private static final Duration LEASE = Duration.ofSeconds(6);

    private PubSub leased() {
        return node(builder -> builder.lease(LEASE));
    }

    private static void awaitMembers(PubSub node, String... names) {
        await().untilAsserted(() ->
                assertThat(node.members("t")).extracting(Member::name).containsExactlyInAnyOrder(names));
    }

    /** Waits until the node has renewed, and so looked, this many times more. */
    private void awaitLooks(PubSub node, int count) {
        int before = spy(node).calls("leases");
        await().until(() -> spy(node).calls("leases") >= before + count);
    }

    @Test
    void rule15_withNoRoutesPresenceWorksWithinTheProcess() {
        PubSub node = build(builder().metadata(Map.of("role", "api")));
        Subscription ada = join(node, "ada");
        Recorder watcher = watch(node);
        watcher.expect("join ada");
        join(node, "bob");
        assertThat(node.members("t")).extracting(Member::name).containsExactly("ada", "bob");
        watcher.expect("join ada", "join bob");
        ada.updateMetadata(Map.of("a.b$", "c"));
        watcher.awaitLine("update ada{a.b$=c}");
        ada.close();
        watcher.expect("join ada", "join bob", "update ada{a.b$=c}", "part ada");
        assertThat(node.clients()).singleElement().satisfies(client -> {
            assertThat(client.nodeId()).isEqualTo(node.nodeId());
            assertThat(client.metadata()).isEqualTo(Map.of("role", "api"));
        });
    }

    @Test
    void rule15_withoutARegistryAskingForPresenceIsAClearError() {
        PubSub node = node(new Spy(network.adapter(), Set.of(Capability.LOG)), builder -> builder);
        Stream.<Runnable>of(() -> node.members("t"), node::clients, () -> watch(node), () -> join(node, "ada"))
                .forEach(asking -> refusal(asking::run).hasMessageContaining("registry"));
    }

    @Test
    void rule15_whenSubscribeReturnsEveryNodeListsTheMember() {
        PubSub node = node();
        PubSub other = node();
        for (String name : numbers(0, 50)) {
            join(node, name);
            assertThat(other.members("t")).extracting(Member::name).contains(name);
        }
    }

    @Test
    void rule15_aWatcherThatIsAMemberSeesItselfAndNamesNeedNotBeUnique() {
        PubSub node = node();
        join(node(), "ada");
        Recorder watcher = recorder();
        node.on("t").name("ada").withPresence().subscribe(watcher);
        watcher.expect("join ada", "join ada");
        assertThat(node.members("t")).extracting(Member::id).doesNotHaveDuplicates();
    }

    @Test
    void rule15_aNodeThatIsCutOffIsPartedWithinItsLeaseAndJoinsAgain() {
        PubSub node = leased();
        Recorder watcher = watch(leased());
        join(node, "ada");
        watcher.expect("join ada");
        network.cut(node);
        assertThat(timed(() -> watcher.expect("join ada", "part ada"))).isLessThan(LEASE.plusSeconds(1));
        network.heal(node);
        watcher.expect("join ada", "part ada", "join ada");
    }

    @Test
    void rule15_aDeadNodeIsPartedWithinItsOwnLeaseByAWatcherWithALongerOne() {
        PubSub node = leased();
        Recorder watcher = watch(node(builder -> builder.lease(Duration.ofMinutes(10))));
        join(node, "ada");
        watcher.expect("join ada");
        network.cut(node);
        watcher.expect("join ada", "part ada");
    }

    @Test
    void rule15_aWatcherLearnsOfAMemberThatDiesAsSoonAsSubscribeReturns() {
        PubSub node = leased();
        Recorder watcher = watch(node());
        Executor slowNetwork = CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS);
        spy(node)
                .bend(
                        "broadcast",
                        call -> CompletableFuture.supplyAsync(call, slowNetwork).thenCompose(it -> it));
        join(node, "ada");
        network.cut(node);
        watcher.expect("join ada", "part ada");
    }

    @Test
    void rule15_aBacklogDoesNotFailAJoinThatWasSlowAlready() {
        PubSub node = node(builder -> builder.timeout(Duration.ofSeconds(12)));
        awaitConnected(node);
        Executor slowNetwork = CompletableFuture.delayedExecutor(3_100, TimeUnit.MILLISECONDS);
        for (String step : List.of("subscribe", "mark", "write")) {
            spy(node)
                    .bendOnce(
                            step,
                            call -> CompletableFuture.supplyAsync(call, slowNetwork)
                                    .thenCompose(it -> it));
        }
        CompletableFuture<Void> backlog = new CompletableFuture<>();
        spy(node).bendOnce("broadcast", call -> backlog.thenCompose(unused -> call.get()));
        join(node, "ada");
        awaitMembers(node(), "ada");
        backlog.complete(null);
    }

    @Test
    void rule15_aShortBreakPartsNobodyAndChangesDuringItArrive() {
        PubSub node = node(builder -> builder.lease(Duration.ofMinutes(10)));
        Recorder watcher = watch(node());
        join(node, "staying");
        watcher.expect("join staying");
        Subscription leaving = join(node, "leaving");
        watcher.awaitLine("join leaving");
        cut(node);
        leaving.close();
        network.heal(node);
        watcher.expect("join staying", "join leaving", "part leaving");
    }

    @Test
    void rule15_anOutageLongerThanTheLeasePartsTheDeadAndNotTheLiving() {
        Duration lease = Duration.ofSeconds(5);
        PubSub living = node(builder -> builder.lease(lease));
        PubSub dead = node(builder -> builder.lease(lease));
        PubSub node = node(builder -> builder.lease(lease));
        Recorder watcher = watch(node);
        join(living, "living");
        watcher.expect("join living");
        join(dead, "dead");
        watcher.expect("join living", "join dead");
        network.stop();
        network.cut(dead);
        network.cut(living);
        await().during(lease).until(() -> watcher.lines().size() == 2);
        int registrations = spy(node).calls("register");
        network.start();
        await().until(() -> spy(node).calls("register") > registrations);
        network.heal(living);
        watcher.expect("join living", "join dead", "part dead");
        awaitLooks(node, 2);
        watcher.expect("join living", "join dead", "part dead");
        awaitMembers(node, "living");
    }

    @Test
    void rule15_afterAWipeEveryoneIsPresentAgainAndNobodyWasParted() {
        PubSub member = node();
        PubSub node = node();
        Recorder watcher = watch(node);
        join(member, "ada");
        watcher.expect("join ada");
        network.wipe();
        awaitMembers(node(), "ada");
        await().until(() -> node.clients().size() == 3);
        send(member, "t", "last");
        watcher.expect("join ada", GAP, "last");
    }

    @Test
    void rule15_aWatcherConvergesWhenTheLogLostTheHints() {
        useLogOf(16_384);
        PubSub node = node();
        PubSub other = node();
        Recorder watcher = watch(node);
        Subscription ada = join(other, "ada");
        watcher.expect("join ada");
        cut(node);
        ada.close();
        join(other, "bob");
        awaitMembers(other, "bob");
        other.flush();
        roll(other, 16_384);
        network.heal(node);
        await().untilAsserted(() ->
                assertThat(watcher.lines()).containsExactlyInAnyOrder("join ada", GAP, "part ada", "join bob"));
    }

    @Test
    void rule15_rowsThatAFailoverLostUnderALiveLeaseAreWrittenAgain() {
        PubSub node = node();
        PubSub other = node();
        awaitConnected(node);
        spy(node).bendOnce("write", call -> CompletableFuture.completedFuture(null));
        join(node, "ada");
        await().until(() -> spy(node).calls("write") == 1);
        network.loseTail(1);
        awaitMembers(other, "ada");
    }

    @Test
    void rule15_aRowWhoseRemovalAFailoverLostIsRemovedAgain() {
        PubSub node = node();
        PubSub other = node();
        Subscription ada = join(node, "ada");
        awaitMembers(other, "ada");
        int writes = spy(node).calls("write");
        spy(node).bendOnce("write", call -> CompletableFuture.completedFuture(null));
        ada.close();
        await().until(() -> spy(node).calls("write") > writes);
        network.loseTail(1);
        awaitMembers(other);
    }

    @ParameterizedTest
    @ValueSource(strings = {"register", "write", "rows", "leases"})
    void rule15_aLostReplyOfTheRegistryLeavesOneMemberAndOneClient(String method) {
        Spy spy = new Spy(network.adapter());
        spy.bendOnce(
                method,
                call -> call.get()
                        .thenCompose(result -> CompletableFuture.failedFuture(new IOException("reply lost"))));
        PubSub node = node(spy, builder -> builder);
        Recorder own = watch(node);
        Recorder remote = watch(node());
        Subscription ada = join(node, "ada");
        Stream.of(own, remote).forEach(watcher -> watcher.expect("join ada"));
        awaitMembers(node, "ada");
        assertThat(node.clients()).hasSize(2);
        ada.close();
        Stream.of(own, remote).forEach(watcher -> watcher.expect("join ada", "part ada"));
    }

    @Test
    void rule15_aJoinAndIdlenessCostNoReadOfTheWholeTopic() {
        PubSub crowd = node();
        PubSub node = node(builder -> builder.lease(Duration.ofSeconds(6)));
        numbers(0, 2500).stream()
                .map(name -> crowd.on("t").name(name).subscribeAsync(message -> {}))
                .toList()
                .forEach(Rig::done);
        Recorder watcher = watch(node);
        await().until(() -> watcher.lines().size() == 2500);
        crowd.flush();
        awaitLooks(node, 1);
        AtomicInteger rowsRead = new AtomicInteger();
        spy(node)
                .bend(
                        "rows",
                        call -> call.get().thenApply(rows -> {
                            rowsRead.addAndGet(((List<?>) rows).size());
                            return rows;
                        }));
        join(crowd, "one more");
        watcher.awaitLine("join one more");
        join(node(), "from a new node");
        watcher.awaitLine("join from a new node");
        int writes = spy(crowd).calls("write");
        awaitLooks(node, 2);
        assertThat(rowsRead.get()).isLessThan(10);
        assertThat(spy(crowd).calls("write")).isEqualTo(writes);
    }

    @Test
    void rule15_clientsListsEachNodeOnceOverSeveralRegistriesAndPartitions() {
        network = LocalNetwork.builder().partitions(3).build();
        LocalNetwork second = LocalNetwork.create();
        PubSub both = node(builder -> builder.route("other:*", second.adapter()));
        PubSub onFirst = node();
        PubSub onSecond = build(builder().route("*", second.adapter()));
        await().untilAsserted(() -> assertThat(both.clients())
                .extracting(Client::nodeId)
                .containsExactlyInAnyOrder(both.nodeId(), onFirst.nodeId(), onSecond.nodeId()));
        onSecond.close();
        assertThat(both.clients()).extracting(Client::nodeId).doesNotContain(onSecond.nodeId());
    }

    @Test
    void rule15_presenceChangesDoNotPileUpBehindABlockedWatcher() {
        PubSub node = build(builder());
        Recorder watcher = recorder().blocking();
        node.on("t").withPresence().queueLimit(100, 1 << 20).subscribe(watcher);
        send(node, "t", "stuck");
        watcher.expect("stuck");
        numbers(0, 5000).forEach(name -> join(node, name).close());
        join(node, "last");
        watcher.release();
        watcher.awaitLine("join last");
        assertThat(watcher.lines()).hasSizeLessThan(500);
    }

    @Test
    void rule15_inAnOutageMembersThrowsAfterTheTimeout() {
        PubSub node = impatientNode();
        cut(node);
        refusal(() -> node.members("t")).hasMessageContaining("local");
        refusal(node::clients).hasMessageContaining("local");
    }
}
