package dev.pubsub.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import org.bson.Document;
import org.junit.jupiter.api.Test;

class TopologiesTest {

    @Test
    void sentinelFailsOverWithTheOldMasterDeadOrRunning() {
        try (RedisSentinel group = RedisSentinel.start()) {
            group.master().command("SET", "k", "v");
            Wait.until("the replica has it", () -> "v".equals(group.replica().command("GET", "k")));

            RedisServer dead = group.killMaster();
            assertThat(group.master()).isNotSameAs(dead);
            assertThat(group.master().command("APPEND", "k", "w")).isEqualTo(2L);

            dead.restart();
            Wait.until("the old master has it", () -> dead.isSyncedReplica() && "vw".equals(dead.command("GET", "k")));
            RedisServer old = group.failOver();
            assertThat(old.isRunning()).isTrue();
            assertThat(group.master()).isSameAs(dead);
            assertThat(dead.command("APPEND", "k", "x")).isEqualTo(3L);
        }
    }

    @Test
    void clusterMovesASlotAndReplacesAKilledPrimary() {
        try (RedisCluster cluster = RedisCluster.startWithReplicas()) {
            int slot = cluster.slotOf("k");
            RedisServer first = cluster.ownerOf(slot);
            first.command("SET", "k", "v");

            RedisServer second = cluster.moveSlot(slot);
            assertThat(second).isNotSameAs(first);
            assertThat(second.command("GET", "k")).isEqualTo("v");
            Wait.until(
                    "its replica has the key",
                    () -> cluster.nodes().stream()
                            .filter(node -> node.info("master_port").equals(Integer.toString(second.port())))
                            .anyMatch(replica -> replica.text("DBSIZE").equals("1")));

            assertThat(cluster.killPrimary(slot)).isSameAs(second);
            assertThat(cluster.ownerOf(slot).command("APPEND", "k", "w")).isEqualTo(2L);
            second.restart();
            cluster.awaitHealthy();
            assertThat(cluster.primaries()).hasSize(3).doesNotContain(second);
        }
    }

    @Test
    void replicaSetElectsAfterAStepDownAndAKill() {
        try (MongoReplicaSet set = MongoReplicaSet.start();
                MongoClient client = MongoClients.create(set.uri("app"))) {
            MongoCollection<Document> things = client.getDatabase("app").getCollection("things");
            things.insertOne(new Document());

            assertThat(set.stepDown()).isNotSameAs(set.primary());
            things.insertOne(new Document());
            MongoServer dead = set.killPrimary();
            things.insertOne(new Document());
            dead.restart();
            set.awaitHealthy();

            assertThat(things.countDocuments()).isEqualTo(3);
        }
    }
}
