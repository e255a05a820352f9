package dev.pubsub.testkit;

import static java.util.stream.Collectors.joining;

import com.mongodb.MongoException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.bson.Document;

/** A MongoDB replica set, tuned to elect within seconds. Needs {@code mongodb-driver-sync}. */
public final class MongoReplicaSet implements AutoCloseable {
    private static final String NAME = "rs0";

    private final List<MongoServer> members;

    private MongoReplicaSet(List<MongoServer> members) {
        this.members = List.copyOf(members);
    }

    /** Starts three members. */
    public static MongoReplicaSet start() {
        return start(3);
    }

    /** Starts so many members. One is enough for transactions and change streams. */
    public static MongoReplicaSet start(int size) {
        List<MongoServer> members = new ArrayList<>();
        return Server.setUp(members, () -> {
            while (members.size() < size) {
                members.add(new MongoServer(List.of("--replSet", NAME, "--oplogSize", "256"), ""));
            }
            members.forEach(Server::launch);
            members.forEach(Server::awaitReady);
            MongoReplicaSet set = new MongoReplicaSet(members);
            members.get(0).command(new Document("replSetInitiate", set.configuration()));
            set.awaitHealthy();
            return set;
        });
    }

    /** {@code mongodb://host:port,.../database?replicaSet=rs0}. */
    public String uri(String database) {
        return members.stream()
                .map(Server::address)
                .collect(joining(",", "mongodb://", "/" + database + "?replicaSet=" + NAME));
    }

    /** Every member, running or not. */
    public List<MongoServer> members() {
        return members;
    }

    /** Waits until a member takes writes, and gives it. No member may be paused. */
    public MongoServer primary() {
        return Wait.polling()
                .alias("a primary is elected")
                .pollInterval(Duration.ofMillis(100))
                .until(
                        () -> running().stream()
                                .filter(member -> is(member, "isWritablePrimary"))
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();
    }

    /**
     * Makes the primary hand over to a secondary, and waits until one takes writes.
     *
     * @return the old primary, which keeps running
     */
    public MongoServer stepDown() {
        awaitHealthy();
        MongoServer old = primary();
        old.command(new Document("replSetStepDown", 30).append("secondaryCatchUpPeriodSecs", 20));
        primary();
        old.command(new Document("replSetFreeze", 0));
        return old;
    }

    /**
     * Kills the primary and waits until another member takes writes.
     *
     * @return the dead member, to restart
     */
    public MongoServer killPrimary() {
        awaitHealthy();
        MongoServer old = primary();
        old.kill();
        primary();
        return old;
    }

    /** Waits until there is a primary and every other running member is a secondary. */
    public void awaitHealthy() {
        primary();
        for (MongoServer member : running()) {
            Wait.until(
                    member.address() + " joins the set",
                    () -> is(member, "secondary") || is(member, "isWritablePrimary"));
        }
    }

    @Override
    public void close() {
        members.forEach(Server::close);
    }

    private Document configuration() {
        List<Document> hosts = members.stream()
                .map(member -> new Document("_id", members.indexOf(member)).append("host", member.address()))
                .toList();
        Document settings = new Document("electionTimeoutMillis", 2500).append("heartbeatIntervalMillis", 500);
        return new Document("_id", NAME).append("members", hosts).append("settings", settings);
    }

    private static boolean is(MongoServer member, String state) {
        try {
            return member.command(new Document("hello", 1)).getBoolean(state, false);
        } catch (MongoException changingState) {
            return false;
        }
    }

    private List<MongoServer> running() {
        return members.stream().filter(Server::isRunning).toList();
    }
}
