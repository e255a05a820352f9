package dev.pubsub.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pubsub.Member;
import dev.pubsub.PubSub;
import dev.pubsub.Subscription;
import dev.pubsub.testkit.FaultProxy;
import dev.pubsub.testkit.RedisCluster;
import dev.pubsub.testkit.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ClusterTest extends Nodes {
    /** One topic of each partition. */
    private static final List<String> TOPICS = IntStream.range(0, Names.CLUSTER_PARTITIONS)
            .mapToObj(partition -> IntStream.range(0, 1000)
                    .mapToObj(i -> "t:" + i)
                    .filter(topic -> Names.partitionOf(topic, Names.CLUSTER_PARTITIONS) == partition)
                    .findFirst()
                    .orElseThrow())
            .toList();

    private int slot(int partition) {
        return new Names(namespace, 0, true, partition).slot();
    }

    @Test
    void topicsSpreadEvenlyOverShardsAndANodeHasOneConnectionToEach() {
        RedisCluster cluster = Servers.cluster();
        PubSub node = node(cluster.uri() + "?clientName=" + namespace);
        List<CompletableFuture<Subscription>> subscribed = IntStream.range(0, 3000)
                .mapToObj(i -> node.on("user:" + i).subscribeAsync(message -> {}))
                .toList();
        subscribed.forEach(future -> assertThat(future).succeedsWithin(LIMIT));

        for (RedisServer shard : cluster.primaries()) {
            assertThat((List<?>) shard.command("PUBSUB", "SHARDCHANNELS", namespace + ":*"))
                    .hasSizeBetween(900, 1100);
            await().untilAsserted(() ->
                    assertThat(shard.command("CLIENT", "LIST").toString()).containsOnlyOnce("name=" + namespace));
        }
    }

    @Test
    void rule12_thousandsOfTopicsComeAndGoAtOnceWithoutLookingLikeASlotMove() {
        RedisCluster cluster = Servers.cluster();
        PubSub node = node(cluster.uri());
        Heard staying = Heard.on(node.on("staying"));
        List<CompletableFuture<Subscription>> subscribed = IntStream.range(0, 30_000)
                .mapToObj(i -> node.on("user:" + i).subscribeAsync(message -> {}))
                .toList();
        subscribed.forEach(future -> assertThat(future).succeedsWithin(LIMIT));
        subscribed.forEach(future -> future.join().close());

        await().untilAsserted(() -> assertThat(cluster.primaries())
                .flatMap(shard -> (List<?>) shard.command("PUBSUB", "SHARDCHANNELS", namespace + ":*"))
                .hasSize(1));
        send(node(cluster.uri()), "staying", "still heard");
        staying.expect("still heard");
        assertThat(node.stats().reconnects()).isZero();
    }

    @Test
    void rule7_aSlotThatMovesUnderLoadLosesNothing() {
        RedisCluster cluster = closing(RedisCluster.start());
        PubSub reader = node(cluster.uri());
        PubSub writer = node(cluster.uri());
        List<Heard> exact = TOPICS.stream()
                .map(topic -> Heard.on(reader.on(topic).name("ada")))
                .toList();
        Heard pattern =
                Heard.on(node(cluster.uri()).onPattern("?" + TOPICS.get(0).substring(1)));
        Load load = closing(new Load(writer, TOPICS));

        for (int move = 0; move < 2; move++) {
            load.awaitMore();
            cluster.moveSlot(slot(0));
        }

        List<String> all = numbers(0, load.finish());
        exact.subList(1, exact.size()).forEach(heard -> heard.expect(all));
        for (Heard moved : List.of(exact.get(0), pattern)) {
            assertThat(moved.await(all.get(all.size() - 1)))
                    .filteredOn(text -> !text.equals(Heard.GAP))
                    .isEqualTo(all);
        }
        await().untilAsserted(() ->
                assertThat(writer.members(TOPICS.get(5))).map(Member::name).containsExactly("ada"));
    }

    @Test
    void rule7_deliveryResumesAfterAPrimaryIsKilledThoughItWasTheOnlySeed() {
        RedisCluster cluster = closing(RedisCluster.startWithReplicas());
        String uri = "redis-cluster://" + cluster.ownerOf(slot(0)).address();
        PubSub reader = node(uri);
        List<Heard> exact =
                TOPICS.stream().map(topic -> Heard.on(reader.on(topic))).toList();
        Heard pattern = Heard.on(reader.onPattern("?" + TOPICS.get(0).substring(1)));
        Load load = closing(new Load(node(uri), TOPICS));
        exact.forEach(heard -> heard.await("20"));

        cluster.killPrimary(slot(0));

        int sent = load.finish();
        exact.forEach(heard -> heard.expectNumbersOrGaps(sent));
        pattern.expectNumbersOrGaps(sent);
        assertThat(exact.get(0).gaps()).isNotEmpty();
        assertThat(exact.get(11).gaps()).isEmpty();
    }

    @Test
    void rule7_aSharedSocketThatGoesSilentIsReplaced() {
        RedisCluster cluster = closing(RedisCluster.start());
        RedisServer shard = cluster.ownerOf(slot(0));
        FaultProxy proxy = closing(FaultProxy.to(shard.port()));
        announce(cluster, shard, proxy.port());
        PubSub node = node(cluster.uri());
        List<Heard> heard = TOPICS.subList(0, 4).stream()
                .map(topic -> Heard.on(node.on(topic).fromNow()))
                .toList();
        int connections = proxy.accepted();

        proxy.silence();
        TOPICS.subList(0, 4).forEach(topic -> node.broadcast(topic, "during"));
        await().atMost(Duration.ofSeconds(10)).until(() -> proxy.accepted() > connections);
        heard.forEach(it -> it.expect("during"));
    }

    @Test
    void rule6_aSlowUploadGetsThroughThoughItHoldsUpOtherPartitions() throws IOException {
        RedisCluster cluster = closing(RedisCluster.start());
        RedisServer shard = cluster.ownerOf(slot(0));
        announce(cluster, shard, closing(new SlowUplink(shard.port(), 100_000)).port());
        PubSub node = node(cluster.uri());
        Heard own = Heard.on(node.on(TOPICS.get(0)));
        Heard sibling = Heard.on(node.on(TOPICS.get(1)));

        // 14 s: time for a sibling to give up, and for its next link to do so too.
        String large = "x".repeat(1_400_000);
        CompletableFuture<Void> stored = node.broadcast(TOPICS.get(0), large);
        assertThat(stored).succeedsWithin(LIMIT);
        send(node, TOPICS.get(1), "small");
        own.expect(large);
        sibling.expect("small");
    }

    private static void announce(RedisCluster cluster, RedisServer shard, int port) {
        shard.command("CONFIG", "SET", "cluster-announce-port", port);
        await().until(() -> cluster.nodes().stream()
                .allMatch(node -> node.command("CLUSTER", "SLOTS").toString().contains(", " + port + ",")));
    }

    @Test
    void plainChannelsReachAnyNode() {
        RedisCluster cluster = Servers.cluster();
        Heard heard = Heard.on(node(RedisAdapter.plain(cluster.uri())).onPattern(namespace + ".*"));
        cluster.nodes().forEach(node -> node.command("PUBLISH", namespace + ".x", "hello"));
        heard.expect("hello", "hello", "hello");
    }

    @Test
    void theWrongSchemeIsRefusedAndTheRightOneNamed() {
        for (RedisServer server : Servers.cluster().nodes()) {
            PubSub node = node(server.uri());
            assertThatThrownBy(() -> node.subscribe("t", message -> {})).hasMessageContaining("redis-cluster");
        }
        PubSub node = node("redis-cluster://" + Servers.standalone().address());
        assertThatThrownBy(() -> node.subscribe("t", message -> {})).hasMessageContaining("not part of a Cluster");
    }
}
