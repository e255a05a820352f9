package dev.pubsub;

import dev.pubsub.spi.Registry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * This node's view of the members of the topics that it watches in one registry. Belongs to the presence thread, so an
 * older read never overwrites a newer one.
 *
 * <p>A topic is read whole only at first, and when hints may have been lost. Otherwise a hint costs one row, and a quiet
 * beat one read of the leases. Nobody announces a death: members whose lease has gone are parted here.
 */
final class Roster {
    private static final Comparator<Member> OLDEST_FIRST =
            Comparator.comparing(Member::since).thenComparing(Member::id);

    private record Held(String lease, Member member) {}

    private static final class Watch {
        final Roll roll = new Roll();
        final Map<String, Held> held = new HashMap<>();
        /** At least the leases of the members held. */
        final Set<String> leases = new HashSet<>();
        /** Watchers that wait for the first read. */
        final List<CompletableFuture<Void>> waiters = new ArrayList<>();
    }

    private final Duration ownBeat;
    private final Map<String, Watch> watches = new HashMap<>();
    private final Set<String> unread = new LinkedHashSet<>();
    private final Set<Registry.Key> hinted = new LinkedHashSet<>();
    private Map<String, Registry.Lease> live = Map.of();
    private Duration beat;
    private long lookedAt = System.nanoTime();
    /** Until then only a hint parts anybody: an outage that took our lease may have taken those of the living too. */
    private @Nullable Deadline grace;

    Roster(Duration beat) {
        ownBeat = beat;
        this.beat = beat;
    }

    /** The time between two looks: the shortest beat of any node, as each is to be parted within its own lease. */
    Duration beat() {
        return watches.isEmpty() ? ownBeat : beat;
    }

    void watch(String topic, Mailbox watcher, CompletableFuture<Void> snapshotGiven) {
        Watch watch = watches.computeIfAbsent(topic, unused -> new Watch());
        if (!watch.roll.isWatched() || !watch.waiters.isEmpty()) {
            unread.add(topic);
            watch.waiters.add(snapshotGiven);
            watch.roll.watch(watcher);
        } else {
            watch.roll.watch(watcher);
            snapshotGiven.complete(null);
        }
    }

    void unwatch(String topic, Mailbox watcher) {
        Watch watch = watches.get(topic);
        if (watch != null) {
            watch.roll.unwatch(watcher);
            if (!watch.roll.isWatched()) {
                watches.remove(topic);
                unread.remove(topic);
            }
        }
    }

    void hint(String topic, Hint hint) {
        Watch watch = watches.get(topic);
        if (watch != null && hint.lease() == null) {
            part(watch, hint.member());
        } else if (watch != null && hint.lease() != null && !unread.contains(topic)) {
            hinted.add(new Registry.Key(topic, hint.lease(), hint.member()));
        }
    }

    void readAllAgain() {
        unread.addAll(watches.keySet());
    }

    void partNobodyFor(Duration time) {
        Deadline end = Deadline.after(time);
        if (grace == null || end.nanoTime() - grace.nanoTime() > 0) {
            grace = end;
        }
        readAllAgain();
    }

    void refused(Throwable refusal) {
        watches.values().forEach(watch -> watch.waiters.forEach(waiter -> waiter.completeExceptionally(refusal)));
    }

    /** Does what is due, with at most one whole topic, so that renewals are not held up. Returns whether more is due. */
    boolean keepUp(RegistryCalls registry) {
        if (grace != null && grace.isOver()) {
            grace = null;
            readAllAgain();
        }
        if (!watches.isEmpty() && System.nanoTime() - lookedAt >= beat.toNanos()) {
            look(registry);
            partTheDead(registry);
        }
        if (!hinted.isEmpty()) {
            readRows(registry, List.copyOf(hinted));
            hinted.clear();
        }
        if (!unread.isEmpty()) {
            String topic = unread.iterator().next();
            readWhole(registry, topic, watches.computeIfAbsent(topic, unused -> new Watch()));
            unread.remove(topic);
        }
        return !unread.isEmpty();
    }

    List<Member> members(RegistryCalls registry, String topic) {
        refreshLeases(registry);
        return valid(registry, registry.call(it -> it.rows(topic))).values().stream()
                .map(Held::member)
                .sorted(OLDEST_FIRST)
                .toList();
    }

    private void refreshLeases(RegistryCalls registry) {
        Map<String, Registry.Lease> now = new HashMap<>();
        registry.call(Registry::leases).forEach(lease -> now.put(lease.id(), lease));
        live = now;
        // A lease that has just gone sets the pace until its members have been parted.
        beat = shortestBeat(beat, now.keySet());
    }

    private static Duration shortestBeat(Duration atMost, Set<String> leases) {
        return leases.stream()
                .flatMap(lease -> Identity.beatOf(lease).stream())
                .reduce(atMost, BinaryOperator.minBy(Comparator.naturalOrder()));
    }

    private void look(RegistryCalls registry) {
        long now = System.nanoTime();
        refreshLeases(registry);
        lookedAt = now;
    }

    /** A member whose lease has gone is parted, unless its node has moved it to a newer one. */
    private void partTheDead(RegistryCalls registry) {
        if (grace != null) {
            return;
        }
        Set<String> leases = live.keySet();
        Map<Watch, List<Held>> orphans = new LinkedHashMap<>();
        List<Registry.Key> moved = new ArrayList<>();
        watches.forEach((topic, watch) -> {
            if (!leases.containsAll(watch.leases)) {
                List<Held> gone = watch.held.values().stream()
                        .filter(held -> !leases.contains(held.lease))
                        .toList();
                orphans.put(watch, gone);
                gone.forEach(held -> live.values().stream()
                        .filter(lease -> lease.nodeId().equals(held.member.nodeId()))
                        .forEach(lease -> moved.add(new Registry.Key(topic, lease.id(), held.member.id()))));
            }
        });
        readRows(registry, moved);
        if (!moved.isEmpty()) {
            refreshLeases(registry);
        }
        // A node may have moved its rows once more since the look. The next one finds them.
        Set<String> moving = new HashSet<>();
        live.values().stream().filter(lease -> !leases.contains(lease.id())).forEach(it -> moving.add(it.nodeId()));
        orphans.forEach((watch, gone) -> {
            gone.stream()
                    .filter(held -> !moving.contains(held.member.nodeId()))
                    .filter(held -> held.equals(watch.held.get(held.member.id())))
                    .forEach(held -> part(watch, held.member.id()));
            watch.leases.clear();
            watch.held.values().forEach(held -> watch.leases.add(held.lease));
        });
        beat = shortestBeat(shortestBeat(ownBeat, leases), live.keySet());
    }

    private void readRows(RegistryCalls registry, List<Registry.Key> keys) {
        valid(registry, registry.rows(keys)).forEach((key, held) -> {
            Watch watch = watches.get(key.topic());
            Held before = watch == null ? null : watch.held.get(key.member());
            if (watch != null && (before == null || before.lease.compareTo(held.lease) <= 0)) {
                hold(watch, held);
            }
        });
    }

    private void readWhole(RegistryCalls registry, String topic, Watch watch) {
        if (watch.held.isEmpty()) {
            // The last look may be long ago, and a node that has died since must not be shown as joining.
            refreshLeases(registry);
        }
        Collection<Held> present =
                valid(registry, registry.call(it -> it.rows(topic))).values();
        if (grace == null) {
            Set<String> absent = new HashSet<>(watch.held.keySet());
            present.forEach(held -> absent.remove(held.member.id()));
            absent.forEach(id -> part(watch, id));
        }
        present.stream()
                .sorted(Comparator.comparing(Held::member, OLDEST_FIRST))
                .forEach(held -> hold(watch, held));
        watch.waiters.forEach(waiter -> waiter.complete(null));
        watch.waiters.clear();
    }

    /** The newest row of each member among those of live leases, under a key without the lease. */
    private Map<Registry.Key, Held> valid(RegistryCalls registry, List<Registry.Row> rows) {
        Map<String, Registry.Lease> before = live;
        if (!rows.stream().allMatch(row -> before.containsKey(row.key().lease()))) {
            refreshLeases(registry);
        }
        Map<Registry.Key, Held> newest = new LinkedHashMap<>();
        for (Registry.Row row : rows) {
            Registry.Key key = row.key();
            // A lease that went between the two reads still counts, or a node that is moving its rows would flicker.
            Registry.Lease lease = live.getOrDefault(key.lease(), before.get(key.lease()));
            if (lease != null) {
                Member member = new Member(key.member(), row.name(), lease.nodeId(), row.metadata(), row.since());
                newest.merge(
                        new Registry.Key(key.topic(), "", key.member()),
                        new Held(key.lease(), member),
                        (a, b) -> a.lease.compareTo(b.lease) > 0 ? a : b);
            }
        }
        return newest;
    }

    private static void hold(Watch watch, Held held) {
        watch.held.put(held.member.id(), held);
        watch.leases.add(held.lease);
        watch.roll.set(held.member.id(), held.member);
    }

    private static void part(Watch watch, String member) {
        watch.held.remove(member);
        watch.roll.set(member, null);
    }
}
