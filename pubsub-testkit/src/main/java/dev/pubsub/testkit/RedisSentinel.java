package dev.pubsub.testkit;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;

/** A Redis master, its replica and three sentinels, tuned to fail over within seconds. */
public final class RedisSentinel implements AutoCloseable {
    /** The name under which the sentinels know the master. */
    public static final String MASTER_NAME = "main";

    private final List<RedisServer> all;

    private RedisSentinel(List<RedisServer> all) {
        this.all = List.copyOf(all);
    }

    /** Starts them, with these extra lines of redis.conf for the master and the replica. */
    public static RedisSentinel start(String... config) {
        List<RedisServer> all = new ArrayList<>();
        return Server.setUp(all, () -> {
            all.add(RedisServer.start(config));
            all.add(RedisServer.start(config));
            follow(all.get(1), all.get(0));
            for (int i = 0; i < 3; i++) {
                all.add(startSentinel(all.get(0)));
            }
            RedisSentinel group = new RedisSentinel(all);
            group.awaitHealthy();
            return group;
        });
    }

    /** {@code redis-sentinel://host:port,host:port,host:port?sentinelMasterId=main}. */
    public String uri() {
        return sentinels().stream()
                .map(Server::address)
                .collect(joining(",", "redis-sentinel://", "?sentinelMasterId=" + MASTER_NAME));
    }

    /** The sentinels. */
    public List<RedisServer> sentinels() {
        return all.subList(2, all.size());
    }

    /** The server that the first running sentinel calls the master. */
    public RedisServer master() {
        return masterFor(runningSentinels().get(0));
    }

    /** The other server. */
    public RedisServer replica() {
        return otherThan(master());
    }

    /**
     * Kills the master and waits until the replica has taken over.
     *
     * @return the dead server; to fail over again, restart it
     */
    public RedisServer killMaster() {
        awaitHealthy();
        RedisServer old = master();
        old.kill();
        awaitMaster(otherThan(old));
        return old;
    }

    /**
     * Promotes the replica and waits until the sentinels agree. The old master keeps running, and takes writes for some
     * seconds more, until a sentinel demotes it.
     *
     * @return the old master
     */
    public RedisServer failOver() {
        awaitHealthy();
        RedisServer old = master();
        runningSentinels().get(0).command("SENTINEL", "FAILOVER", MASTER_NAME);
        awaitMaster(otherThan(old));
        return old;
    }

    /** Waits until the replica is in sync and the sentinels could promote it. Both servers must be running. */
    public void awaitHealthy() {
        Wait.until("the replica is in sync", () -> replica().isSyncedReplica());
        for (RedisServer sentinel : runningSentinels()) {
            Wait.until("sentinel " + sentinel.address() + " is ready to fail over", () -> {
                String master = sentinel.text("SENTINEL", "MASTER", MASTER_NAME);
                String replicas = sentinel.text("SENTINEL", "REPLICAS", MASTER_NAME);
                return master.contains("num-other-sentinels, 2,")
                        && master.contains("flags, master, link")
                        && replicas.contains("flags, slave, link")
                        && replicas.contains("master-link-status, ok");
            });
        }
    }

    @Override
    public void close() {
        all.forEach(Server::close);
    }

    private static void follow(RedisServer replica, RedisServer master) {
        replica.command("REPLICAOF", Port.HOST, master.port());
        Wait.until("the replica is in sync", replica::isSyncedReplica);
    }

    private static RedisServer startSentinel(RedisServer master) {
        RedisServer sentinel = RedisServer.startSentinel(
                "sentinel monitor " + MASTER_NAME + " " + Port.HOST + " " + master.port() + " 2",
                "sentinel down-after-milliseconds " + MASTER_NAME + " 2000",
                "sentinel failover-timeout " + MASTER_NAME + " 3000");
        // By default sentinels meet after 2 s and look at their servers every 10 s.
        sentinel.command("SENTINEL", "DEBUG", "info-period", 500, "publish-period", 500);
        return sentinel;
    }

    private void awaitMaster(RedisServer next) {
        Wait.until(
                "the sentinels promote " + next.address(),
                () -> runningSentinels().stream()
                        .allMatch(sentinel -> masterFor(sentinel).equals(next)));
    }

    private RedisServer masterFor(RedisServer sentinel) {
        List<?> address = sentinel.list("SENTINEL", "GET-MASTER-ADDR-BY-NAME", MASTER_NAME);
        return all.get(address.contains(Integer.toString(all.get(0).port())) ? 0 : 1);
    }

    private RedisServer otherThan(RedisServer server) {
        return all.get(1 - all.indexOf(server));
    }

    private List<RedisServer> runningSentinels() {
        return sentinels().stream().filter(Server::isRunning).toList();
    }
}
