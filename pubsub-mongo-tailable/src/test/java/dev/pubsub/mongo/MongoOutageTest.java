package dev.pubsub.mongo;

import static dev.pubsub.mongo.Heard.TOPIC;
import static dev.pubsub.mongo.Probe.await;
import static dev.pubsub.mongo.Servers.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.model.Filters;
import dev.pubsub.Member;
import dev.pubsub.PubSub;
import dev.pubsub.testkit.FaultProxy;
import dev.pubsub.testkit.MongoServer;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Networks that fail and servers that stop. */
class MongoOutageTest {
    @RegisterExtension
    final Nodes nodes = new Nodes();

    @AutoClose
    private final FaultProxy proxy = FaultProxy.to(Servers.standalone().port());

    private final String namespace = Servers.freshNamespace();
    private final String direct = Servers.uri(namespace);
    private final String proxied = Servers.uri(proxy.address(), namespace);

    @Test
    void rule7_aFrozenLinkIsNoticedWithinTenSecondsAndCaughtUp() {
        PubSub reader = nodes.start(proxied);
        PubSub writer = nodes.start(direct);
        Heard heard = Heard.on(reader);

        proxy.freeze();
        writer.broadcast(TOPIC, "a");
        writer.broadcast(TOPIC, "b");
        patiently().atMost(Duration.ofSeconds(10)).until(() -> !reader.stats().connected());
        proxy.restore();

        assertThat(heard.through("b")).containsExactly("a", "b");
        assertThat(heard.gaps).isEmpty();
    }

    @Test
    void rule3_aSwallowedReplyGivesNoSecondCopyLiveOrOnAResume() {
        PubSub reader = nodes.start(direct);
        PubSub writer = nodes.start(proxied);
        Heard live = Heard.on(reader);
        await(writer.broadcast(TOPIC, "before"));

        proxy.swallowReplies();
        await(writer.broadcast(TOPIC, "swallowed"));
        await(writer.broadcast(TOPIC, "after"));
        Heard resumed = new Heard();
        reader.on(TOPIC).fromStart().subscribe(resumed);

        assertThat(live.through("after")).containsExactly("before", "swallowed", "after");
        assertThat(resumed.through("after")).isEqualTo(live.texts());
        assertThat(Servers.log(namespace).countDocuments(Filters.eq("slices.topic", TOPIC)))
                .isEqualTo(3);
    }

    @Test
    void rule7_theLogIsReadAfterACrashHasLeftItsCountWrong() {
        try (MongoServer server = MongoServer.start()) {
            List<String> sent =
                    IntStream.range(0, 300).mapToObj(Integer::toString).toList();
            try (PubSub writer = nodes.start(server.uri("crashed"))) {
                sent.forEach(text -> await(writer.broadcast(TOPIC, text)));
            }
            server.kill();
            server.restart();

            Heard resumed = new Heard();
            nodes.start(server.uri("crashed")).on(TOPIC).fromStart().subscribe(resumed);

            assertThat(resumed.through("299")).isEqualTo(sent);
            assertThat(resumed.gaps).isEmpty();
        }
    }

    @Test
    void rule14_threadsStopAtCloseThoughTheServerIsFrozen() {
        Servers.database().listCollectionNames().first();
        try (MongoClient client = MongoClients.create("mongodb://" + proxy.address())) {
            client.listDatabaseNames().first();
            Set<Thread> before = Thread.getAllStackTraces().keySet();
            List<Probe> probes = List.of(
                    new Probe(proxied),
                    new Probe(MongoAdapter.builder(client.getDatabase(Servers.DATABASE))
                            .namespace(namespace)
                            .build()));
            for (Probe probe : probes) {
                String start = probe.listen("").mark();
                probe.send(TOPIC, "a");
                probe.read(start, probe.mark(), 1);
            }
            proxy.freeze();
            for (Probe probe : probes) {
                probe.link.broadcast(probe.batch(TOPIC, "b"));
                probe.link.mark();
                probe.link.registry().leases();
            }
            long start = System.nanoTime();
            probes.parallelStream().forEach(Probe::close);

            try {
                assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(5));
                patiently().atMost(Duration.ofSeconds(12)).untilAsserted(() -> {
                    Set<Thread> left = new HashSet<>(Thread.getAllStackTraces().keySet());
                    left.removeAll(before);
                    assertThat(left).map(Thread::getName).noneMatch(name -> name.matches("(pubsub-mongo|cluster)-.*"));
                });
            } finally {
                proxy.restore();
            }
        }
    }

    @Test
    void anUnreachableServerIsNamedWithTheCause() {
        proxy.refuse();
        PubSub node = nodes.start("mongodb://app:hunter2@" + proxy.address());
        patiently()
                .untilAsserted(
                        () -> assertThat(node.stats().connections().get(0).problem())
                                .get()
                                .asString()
                                .contains(proxy.address(), "no primary is reachable", "Connection refused")
                                .doesNotContain("hunter2", "ServerSelector"));
    }

    @Test
    void rule15_afterAStopLongerThanTheLeaseTheDeadArePartedAndTheLivingPresent() {
        Duration lease = Duration.ofSeconds(4);
        try (MongoServer server = MongoServer.start();
                FaultProxy lifeline = FaultProxy.to(server.port())) {
            PubSub watcher = nodes.start(PubSub.builder().lease(lease).route("*", server.uri("test")));
            PubSub living = nodes.start(PubSub.builder().lease(lease).route("*", server.uri("test")));
            try (PubSub dying = PubSub.builder()
                    .lease(lease)
                    .route("*", "mongodb://" + lifeline.address() + "/test")
                    .build()) {
                Heard heard = new Heard();
                watcher.on(TOPIC).withPresence().subscribe(heard);
                living.on(TOPIC).name("living").subscribe(new Heard());
                dying.on(TOPIC).name("dying").subscribe(new Heard());
                patiently().untilAsserted(() -> assertThat(heard.present).containsExactlyInAnyOrder("living", "dying"));

                server.stop();
                lifeline.refuse();
                living.broadcast(TOPIC, "kept");
                patiently().during(lease).until(() -> !watcher.stats().connected());
                server.restart();

                assertThat(heard.through("kept")).containsExactly("kept");
                patiently().ignoreExceptions().untilAsserted(() -> {
                    assertThat(heard.present).containsExactly("living");
                    assertThat(watcher.members(TOPIC)).map(Member::name).containsExactly("living");
                    assertThat(watcher.clients()).hasSize(2);
                });
                assertThat(heard.gaps).isEmpty();
                lifeline.restore();
                nodes.closeAll();
            }
        }
    }

    /**
     * A standalone server shows an entry before its journal has it, so a crash can take back what a node has read. No
     * kill can be timed into that moment, so the entry is deleted.
     */
    @Test
    void rule3_losingTheEndOfTheLogDoesNotReplayTheRestOfIt() {
        await(nodes.start(direct).broadcast(TOPIC, "too early"));
        PubSub writer = nodes.start(direct);
        Heard heard = Heard.on(nodes.start(proxied));
        await(writer.broadcast(TOPIC, "durable"));
        await(writer.broadcast(TOPIC, "volatile"));
        heard.through("volatile");

        proxy.refuse();
        Servers.log(namespace).deleteOne(Filters.eq("slices.messages", "volatile"));
        await(writer.broadcast(TOPIC, "after"));
        proxy.restore();

        assertThat(heard.through("after")).containsExactly("durable", "volatile", "after");
        assertThat(heard.gaps).hasSize(1);
    }

    @Test
    void aClosedClientOfTheApplicationIsAnErrorNotAHang() {
        MongoClient client = MongoClients.create(Servers.standalone().uri("test"));
        client.close();
        assertThatThrownBy(() -> new Probe(
                        MongoAdapter.builder(client.getDatabase("test")).build()))
                .hasMessageContaining("open");
    }
}
