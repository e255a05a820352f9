package dev.pubsub.testkit;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A Redis Cluster of three primaries, tuned to fail over within seconds. */
public final class RedisCluster implements AutoCloseable {
    private static final int PRIMARIES = 3;
    private static final int SLOTS = 16_384;
    private static final List<String> TUNING = List.of(
            "cluster-node-timeout 2000",
            "cluster-replica-validity-factor 0",
            "cluster-allow-replica-migration no",
            "repl-ping-replica-period 1");

    private final List<RedisServer> nodes;

    private RedisCluster(List<RedisServer> nodes) {
        this.nodes = List.copyOf(nodes);
    }

    /** Starts three primaries with these extra lines of redis.conf. */
    public static RedisCluster start(String... config) {
        return start(PRIMARIES, config);
    }

    /** Starts three primaries with a replica each. */
    public static RedisCluster startWithReplicas(String... config) {
        return start(2 * PRIMARIES, config);
    }

    private static RedisCluster start(int size, String... config) {
        String[] lines = Stream.concat(TUNING.stream(), Stream.of(config)).toArray(String[]::new);
        List<RedisServer> nodes = new ArrayList<>();
        return Server.setUp(nodes, () -> {
            while (nodes.size() < size) {
                nodes.add(RedisServer.startClusterNode(lines));
            }
            RedisCluster cluster = new RedisCluster(nodes);
            cluster.form();
            return cluster;
        });
    }

    /** {@code redis-cluster://host:port,host:port,...}, naming every node. */
    public String uri() {
        return nodes.stream().map(Server::address).collect(joining(",", "redis-cluster://", ""));
    }

    /** Every node, running or not. */
    public List<RedisServer> nodes() {
        return nodes;
    }

    /** The running primaries. */
    public List<RedisServer> primaries() {
        return running().stream().filter(RedisServer::isPrimary).toList();
    }

    /** The slot of a key or a sharded channel. */
    public int slotOf(String key) {
        return Integer.parseInt(running().get(0).text("CLUSTER", "KEYSLOT", key));
    }

    /** The primary that serves a slot. */
    public RedisServer ownerOf(int slot) {
        return ownerOf(slot, running().get(0));
    }

    /**
     * Moves a slot and its keys, whose names must be UTF-8, to another primary.
     *
     * @return the new owner
     */
    public RedisServer moveSlot(int slot) {
        List<RedisServer> primaries = primaries();
        RedisServer from = ownerOf(slot);
        RedisServer to = primaries.get((primaries.indexOf(from) + 1) % primaries.size());
        to.command("CLUSTER", "SETSLOT", slot, "IMPORTING", id(from));
        from.command("CLUSTER", "SETSLOT", slot, "MIGRATING", id(to));
        Wait.until("the keys of slot " + slot + " move", () -> {
            List<?> keys = from.list("CLUSTER", "GETKEYSINSLOT", slot, 1000);
            if (!keys.isEmpty()) {
                Stream<?> migrate = Stream.of("MIGRATE", Port.HOST, to.port(), "", 0, 30_000, "KEYS");
                from.command(Stream.concat(migrate, keys.stream()).toArray());
            }
            return keys.isEmpty();
        });
        Stream.concat(Stream.of(to, from), primaries.stream())
                .distinct()
                .forEach(node -> node.command("CLUSTER", "SETSLOT", slot, "NODE", id(to)));
        Wait.until(
                "every node knows that slot " + slot + " moved",
                () -> running().stream().allMatch(node -> ownerOf(slot, node).equals(to)));
        return to;
    }

    /**
     * Kills a slot's primary and, in a cluster with replicas, waits until its replica has taken over.
     *
     * @return the dead node, to restart
     */
    public RedisServer killPrimary(int slot) {
        awaitHealthy();
        RedisServer old = ownerOf(slot);
        old.kill();
        if (nodes.size() > PRIMARIES) {
            awaitHealthy();
        }
        return old;
    }

    /** Waits until the running nodes agree on running owners for all slots, and running replicas are in sync. */
    public void awaitHealthy() {
        Wait.until("the cluster is healthy", () -> {
            List<RedisServer> running = running();
            List<Range> ranges = ranges(running.get(0));
            return ranges.stream().allMatch(range -> range.owner().isRunning())
                    && primaries().size() == PRIMARIES
                    && running.stream()
                            .allMatch(node -> isHealthy(node) && ranges(node).equals(ranges));
        });
    }

    @Override
    public void close() {
        nodes.forEach(Server::close);
    }

    private void form() {
        for (int i = 0; i < nodes.size(); i++) {
            nodes.get(i).command("CLUSTER", "SET-CONFIG-EPOCH", i + 1);
        }
        for (int i = 0; i < PRIMARIES; i++) {
            nodes.get(i).command("CLUSTER", "ADDSLOTSRANGE", i * SLOTS / PRIMARIES, (i + 1) * SLOTS / PRIMARIES - 1);
        }
        for (int i = 0; i < nodes.size(); i++) {
            Object busPort = nodes.get(i).list("CONFIG", "GET", "cluster-port").get(1);
            for (RedisServer earlier : nodes.subList(0, i)) {
                earlier.command("CLUSTER", "MEET", Port.HOST, nodes.get(i).port(), busPort);
            }
        }
        for (RedisServer node : nodes) {
            awaitKnown(id(node));
        }
        for (int i = PRIMARIES; i < nodes.size(); i++) {
            String primary = id(nodes.get(i - PRIMARIES));
            nodes.get(i).command("CLUSTER", "REPLICATE", primary);
            awaitKnown("slave " + primary);
        }
        awaitHealthy();
    }

    private void awaitKnown(String fact) {
        Wait.until(
                "every node knows of " + fact,
                () -> nodes.stream()
                        .allMatch(node -> node.text("CLUSTER", "NODES").contains(fact)));
    }

    private static boolean isHealthy(RedisServer node) {
        return node.text("CLUSTER", "INFO").contains("cluster_state:ok")
                && (node.isPrimary() || node.isSyncedReplica());
    }

    private RedisServer ownerOf(int slot, RedisServer witness) {
        return ranges(witness).stream()
                .filter(range -> range.first() <= slot && slot <= range.last())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("No node serves slot " + slot))
                .owner();
    }

    private List<Range> ranges(RedisServer witness) {
        List<Range> ranges = new ArrayList<>();
        for (Object item : witness.list("CLUSTER", "SLOTS")) {
            List<?> range = (List<?>) item;
            long port = (Long) ((List<?>) range.get(2)).get(1);
            nodes.stream()
                    .filter(node -> node.port() == port)
                    .forEach(owner -> ranges.add(new Range((Long) range.get(0), (Long) range.get(1), owner)));
        }
        return ranges;
    }

    private List<RedisServer> running() {
        return nodes.stream().filter(Server::isRunning).toList();
    }

    private static String id(RedisServer node) {
        return node.text("CLUSTER", "MYID");
    }

    private record Range(long first, long last, RedisServer owner) {}
}
