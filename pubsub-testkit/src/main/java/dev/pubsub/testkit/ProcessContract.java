package dev.pubsub.testkit;

import static dev.pubsub.testkit.ChildNode.LEASE;
import static dev.pubsub.testkit.ChildNode.TOPIC;
import static dev.pubsub.testkit.TestNode.numbers;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.Client;
import dev.pubsub.PubSub;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/**
 * The tests that kill, pause and restart real processes, for an adapter with a log, a registry and a URI scheme. Its
 * {@link dev.pubsub.spi.AdapterProvider} must be on the class path, and on Linux {@code faketime} on the PATH.
 */
public abstract class ProcessContract {
    private final String namespace = Testbed.newNamespace();
    private final List<ChildJvm> children = new ArrayList<>();
    private final List<PubSub> nodes = new ArrayList<>();

    /** For a test class. */
    protected ProcessContract() {}

    /**
     * The URI of a route.
     *
     * @param namespace lower-case letters and digits, new for each test
     */
    protected abstract String uri(String namespace);

    @AfterEach
    final void endNodes() {
        children.forEach(ChildJvm::close);
        nodes.forEach(PubSub::close);
    }

    @Test
    final void rule11_aConsumerKilledAndRestartedFromItsSavedIdGetsExactlyTheRest() {
        PubSub producer = node();
        List<String> done = new ArrayList<>();
        List<String> args = List.of("consume");

        for (int life = 0; life < 2; life++) {
            ChildJvm consumer = start(Map.of(), args);
            numbers(life * 500, life * 500 + 500).forEach(text -> producer.broadcast(TOPIC, text));
            consumer.awaitLine(line -> consumer.lines().size() >= 50);
            consumer.kill();
            List<String> lines = consumer.lines();
            done.addAll(column(lines, 0));
            args = List.of("consume", column(lines, 1).get(lines.size() - 1));
        }
        ChildJvm last = start(Map.of(), args);
        producer.broadcast(TOPIC, "1000");
        last.awaitLine(line -> line.startsWith("1000 "));
        done.addAll(column(last.lines(), 0));

        assertThat(done).isEqualTo(numbers(0, 1001));
    }

    @Test
    final void rule15_nodesKilledInTurnArePartedOnceOnEverySurvivor() {
        ChildJvm first = join("ada", "bob");
        ChildJvm second = join("cy");
        List<Watcher> watchers = List.of(Watcher.of(node(), TOPIC), Watcher.of(node(), TOPIC));
        awaitReady();
        watchers.forEach(watcher -> watcher.expect("ada", "bob", "cy"));
        watchers.forEach(Watcher::takeEvents);

        Watcher.withinLease(LEASE, () -> {
            first.kill();
            watchers.forEach(watcher -> watcher.expect("cy"));
        });
        Watcher.withinLease(LEASE, () -> {
            second.kill();
            watchers.forEach(watcher -> watcher.expect());
        });

        for (Watcher watcher : watchers) {
            assertThat(watcher.takeEvents()).containsExactlyInAnyOrder("part ada", "part bob", "part cy");
        }
    }

    @Test
    final void rule15_aNodePausedPastItsLeaseIsPartedAndJoinsAgain() {
        ChildJvm child = join("ada");
        Watcher watcher = Watcher.of(node(), TOPIC);
        awaitReady();
        watcher.expect("ada");
        watcher.takeEvents();

        child.pause();
        watcher.expect();
        child.resume();
        watcher.expect("ada");

        assertThat(watcher.takeEvents()).containsExactly("part ada", "join ada");
    }

    @Test
    final void rule15_aRollingRestartLeavesOnlyLiveMembers() {
        List<String> names = new ArrayList<>(List.of("old 0", "old 1", "old 2"));
        List<ChildJvm> old = names.stream().map(this::join).toList();
        PubSub observer = node();
        Watcher watcher = Watcher.of(observer, TOPIC);
        awaitReady();

        for (int i = 0; i < old.size(); i++) {
            if (i == 0) {
                old.get(i).kill();
            } else {
                old.get(i).send("close");
                assertThat(old.get(i).awaitExit())
                        .as("the JVM ends after close")
                        .isZero();
            }
            names.set(i, "new " + i);
            join(names.get(i)).awaitLine(ChildNode.READY::equals);
        }

        watcher.expect(names.toArray(String[]::new));
        Wait.untilAsserted(() -> assertThat(observer.clients()).hasSize(4));
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "only there can faketime set a JVM's clock")
    final void rule15_nodesWithWrongClocksStayWhileAliveAndArePartedWhenDead() throws IOException {
        ChildJvm fast = start(clock("+2d"), List.of("join", "fast"));
        start(clock("-2d"), List.of("join", "slow"));
        PubSub observer = node();
        Watcher watcher = Watcher.of(observer, TOPIC);
        awaitReady();
        watcher.expect("fast", "slow");
        Wait.untilAsserted(() -> assertThat(observer.clients())
                .extracting(client -> daysAhead(client.since()))
                .containsExactlyInAnyOrder(-2L, 0L, 2L));
        assertThat(observer.clients()).extracting(Client::lastSeen).allMatch(seen -> daysAhead(seen) == 0);
        watcher.takeEvents();

        Watcher.withinLease(LEASE, () -> {
            fast.kill();
            watcher.expect("slow");
        });

        assertThat(watcher.takeEvents()).containsExactly("part fast");
    }

    private PubSub node() {
        PubSub node = ChildNode.node(uri(namespace));
        nodes.add(node);
        return node;
    }

    private ChildJvm join(String... names) {
        return start(
                Map.of(), Stream.concat(Stream.of("join"), Stream.of(names)).toList());
    }

    private ChildJvm start(Map<String, String> environment, List<String> args) {
        String[] all = Stream.concat(Stream.of(uri(namespace)), args.stream()).toArray(String[]::new);
        ChildJvm child = ChildJvm.start(List.of(), environment, ChildNode.class, all);
        children.add(child);
        return child;
    }

    private void awaitReady() {
        children.forEach(child -> child.awaitLine(ChildNode.READY::equals));
    }

    /** The environment that shifts a JVM's wall clock. Under the faketime command, signals would miss the JVM. */
    private static Map<String, String> clock(String offset) throws IOException {
        Process query =
                new ProcessBuilder(Program.find("faketime"), "-m", "-f", "+0", "printenv", "LD_PRELOAD").start();
        return Map.of(
                "LD_PRELOAD",
                new String(query.getInputStream().readAllBytes(), UTF_8).strip(),
                "FAKETIME",
                offset,
                "FAKETIME_DONT_FAKE_MONOTONIC",
                "1",
                "FAKETIME_FORCE_MONOTONIC_FIX",
                "0");
    }

    private static long daysAhead(Instant time) {
        return Math.round(Duration.between(Instant.now(), time).toHours() / 24.0);
    }

    private static List<String> column(List<String> lines, int index) {
        return lines.stream().map(line -> line.split(" ", -1)[index]).toList();
    }
}
