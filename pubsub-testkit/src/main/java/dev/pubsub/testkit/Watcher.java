package dev.pubsub.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.Dispatcher;
import dev.pubsub.Member;
import dev.pubsub.Message;
import dev.pubsub.PubSub;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Follows a topic's members by their events alone, as an application would. Its monitor guards every collection. */
final class Watcher implements Dispatcher {
    /** What a busy machine may add to a lease. */
    private static final Duration MARGIN = Duration.ofSeconds(3);

    private final PubSub bus;
    private final String topic;
    private final Map<String, Member> present = new HashMap<>();
    private final List<String> events = new ArrayList<>();
    private final List<String> wrong = new ArrayList<>();

    private Watcher(PubSub bus, String topic) {
        this.bus = bus;
        this.topic = topic;
    }

    static Watcher of(PubSub bus, String topic) {
        Watcher watcher = new Watcher(bus, topic);
        bus.on(topic).withPresence().subscribe(watcher);
        return watcher;
    }

    /** Runs a fault and the waiting for its parts, which together may take a lease. */
    static void withinLease(Duration lease, Runnable steps) {
        long start = System.nanoTime();
        steps.run();
        assertThat(Duration.ofNanos(System.nanoTime() - start))
                .as("the time until the dead were parted")
                .isLessThan(lease.plus(MARGIN));
    }

    @Override
    public synchronized void dispatch(Message message) {
        wrong.add("a message that nobody broadcast: " + message);
    }

    @Override
    public synchronized void onJoin(Member member) {
        note("join", member, present.put(member.id(), member) == null);
    }

    @Override
    public synchronized void onUpdate(Member member) {
        note("update", member, present.put(member.id(), member) != null);
    }

    @Override
    public synchronized void onPart(Member member) {
        note("part", member, present.remove(member.id()) != null);
    }

    synchronized List<Member> present() {
        return List.copyOf(present.values());
    }

    /** The events since the last call, such as {@code join ada}. */
    synchronized List<String> takeEvents() {
        List<String> taken = List.copyOf(events);
        events.clear();
        return taken;
    }

    /** Waits until the events and {@code members()} both give exactly these names. */
    void expect(String... names) {
        Wait.untilAsserted(() -> {
            assertThat(present()).extracting(Member::name).containsExactlyInAnyOrder(names);
            assertThat(bus.members(topic)).containsExactlyInAnyOrderElementsOf(present());
        });
        synchronized (this) {
            assertThat(wrong).as("events that cannot follow the earlier ones").isEmpty();
        }
    }

    private void note(String kind, Member member, boolean fits) {
        events.add(kind + " " + member.name());
        if (!fits) {
            wrong.add(kind + " " + member);
        }
    }
}
