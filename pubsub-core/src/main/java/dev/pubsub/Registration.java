package dev.pubsub;

import static java.util.Objects.requireNonNull;

import dev.pubsub.spi.Registry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Keeps this node's lease and members in one registry. Belongs to the presence thread.
 *
 * <p>On a new link, or when its lease has lapsed, the node cannot know what the registry kept. So it takes a new lease,
 * writes all its members under that, and only then releases the old one: nobody sees them part, and whatever the old
 * link left behind, or still has under way, goes with the old lease.
 */
final class Registration {
    private record Own(String topic, Member member) {}

    /** A member whose row is out of date. */
    private record Unwritten(String topic, List<CompletableFuture<Void>> waiters) {}

    private final Backend backend;
    private final Identity identity;
    private final Map<String, Own> members = new HashMap<>();
    private final Map<String, Unwritten> unwritten = new LinkedHashMap<>();
    private final Set<String> unannounced = new HashSet<>();
    private final List<String> oldLeases = new ArrayList<>();
    /** Parts that wait for the old leases to go, or a watcher could read such a member back in. */
    private final Map<String, String> heldParts = new LinkedHashMap<>();

    private @Nullable String lease;
    private @Nullable Session registeredOn;
    private Deadline renewal = Deadline.after(Duration.ZERO);
    private int terms;
    private boolean replaceLease;

    Registration(Backend backend, Identity identity) {
        this.backend = backend;
        this.identity = identity;
    }

    void put(String topic, Member member, CompletableFuture<Void> written) {
        members.put(member.id(), new Own(topic, member));
        List<CompletableFuture<Void>> waiters = outdate(member.id(), topic).waiters;
        waiters.removeIf(CompletableFuture::isDone);
        waiters.add(written);
    }

    void remove(String member) {
        Own own = members.remove(member);
        unannounced.remove(member);
        if (own != null && registeredOn != null && registeredOn.isOpen()) {
            outdate(member, own.topic);
        } else {
            // Its row, if it has one, goes with the lease. This keeps churn during an outage from piling up.
            unwritten.remove(member);
        }
    }

    /** A member whose hint was lost is announced again, or goes with the old lease if it has left. */
    void makeUpAtRenewal(Hint lost) {
        if (lost.lease() == null) {
            replaceLease = true;
        } else if (members.containsKey(lost.member())) {
            unannounced.add(lost.member());
        }
    }

    /** Renews or replaces the lease, and writes what changed. Returns how long other nodes may need to do the same. */
    Duration keepUp(RegistryCalls registry, Duration shortestBeat) {
        Duration grace = Duration.ZERO;
        boolean newLink = registeredOn != registry.session();
        if (newLink || renewal.isOver()) {
            boolean lapsed = lease != null && !renew(registry);
            if (lapsed || (newLink && lease != null)) {
                grace = lapsed ? identity.lease() : identity.graceAfterBreak(shortestBeat);
            }
            if (lapsed || newLink || replaceLease) {
                register(registry);
            }
            unannounced.forEach(id -> outdate(id, requireNonNull(members.get(id)).topic));
            unannounced.clear();
        }
        return grace;
    }

    /** Brings the rows up to date, under a lease that {@link #keepUp} has seen to. */
    void write(RegistryCalls registry) {
        for (List<String> chunk : RegistryCalls.chunks(List.copyOf(unwritten.keySet()))) {
            write(registry, chunk);
            if (renewal.isOver() && !renew(registry)) {
                return;
            }
        }
        releaseOldLeases(registry);
    }

    void refused(Throwable refusal) {
        renewal = Deadline.after(Duration.ZERO);
        unwritten.values().forEach(row -> row.waiters.forEach(waiter -> waiter.completeExceptionally(refusal)));
    }

    /** Deletes the lease and parts the members. */
    void leave(RegistryCalls registry) {
        retireLease();
        releaseOldLeases(registry);
        members.forEach((id, own) -> outdate(id, own.topic));
        unwritten.forEach((id, row) -> hint(row.topic, new Hint(id, null)));
    }

    /** A lapsed lease leaves the renewal due, so the next {@link #keepUp} replaces it. */
    private boolean renew(RegistryCalls registry) {
        String current = lease;
        Deadline next = Deadline.after(identity.beat());
        boolean live = current != null && registry.call(it -> it.renew(current, identity.ttl()));
        if (live) {
            renewal = next;
        }
        return live;
    }

    private void register(RegistryCalls registry) {
        String id = identity.leaseId(backend.sender, ++terms);
        Registry.Lease next =
                new Registry.Lease(id, backend.nodeId(), identity.metadata(), identity.since(), identity.since());
        Deadline due = Deadline.after(identity.beat());
        registeredOn = null;
        registry.call(it -> it.register(next, identity.ttl()));
        retireLease();
        lease = id;
        replaceLease = false;
        renewal = due;
        registeredOn = registry.session();
        members.forEach((member, own) -> outdate(member, own.topic));
    }

    private void write(RegistryCalls registry, List<String> ids) {
        String under = requireNonNull(lease);
        List<Registry.Row> put = new ArrayList<>();
        List<Registry.Key> remove = new ArrayList<>();
        for (String id : ids) {
            Registry.Key key = new Registry.Key(requireNonNull(unwritten.get(id)).topic, under, id);
            Own own = members.get(id);
            if (own == null) {
                remove.add(key);
            } else {
                put.add(new Registry.Row(key, own.member.name(), own.member.metadata(), own.member.since()));
            }
        }
        registry.call(it -> it.write(put, remove));
        for (String id : ids) {
            Unwritten row = requireNonNull(unwritten.remove(id));
            if (members.containsKey(id)) {
                hint(row.topic, new Hint(id, under));
            } else if (oldLeases.isEmpty()) {
                hint(row.topic, new Hint(id, null));
            } else {
                heldParts.put(id, row.topic);
            }
            row.waiters.forEach(waiter -> waiter.complete(null));
        }
    }

    private void retireLease() {
        if (lease != null) {
            oldLeases.add(lease);
            lease = null;
        }
    }

    private void releaseOldLeases(RegistryCalls registry) {
        while (!oldLeases.isEmpty()) {
            registry.call(it -> it.release(oldLeases.get(0)));
            oldLeases.remove(0);
        }
        heldParts.forEach((id, topic) -> hint(topic, new Hint(id, null)));
        heldParts.clear();
    }

    private Unwritten outdate(String member, String topic) {
        return unwritten.computeIfAbsent(member, unused -> new Unwritten(topic, new ArrayList<>(1)));
    }

    private void hint(String topic, Hint hint) {
        backend.partitionOf(topic).outbox.addHint(topic, hint.encode());
    }
}
