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

            RedisServer dead = group.killMaster();
            assertThat(group.master()).isNotSameAs(dead);
            assertThat(group.master().command("APPEND", "k", "w")).isEqualTo(2L);

            dead.restart();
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
