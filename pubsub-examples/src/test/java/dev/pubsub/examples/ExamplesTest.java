package dev.pubsub.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.pubsub.PubSub;
import dev.pubsub.local.LocalNetwork;
import dev.pubsub.testkit.ChildJvm;
import dev.pubsub.testkit.MongoServer;
import dev.pubsub.testkit.RedisServer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Runs each example as a user would: in a JVM of its own, on a real server. */
class ExamplesTest {

    @Test
    void eventBus() {
        assertThat(run(EventBusExample.class)).containsExactlyInAnyOrder("profile: signed in", "audit: user:123");
    }

    @Test
    void cacheInvalidationOnRedis() {
        try (RedisServer redis = RedisServer.start()) {
            assertThat(run(CacheInvalidationExample.class, redis.uri()))
                    .containsExactly(
                            "node B has tea at 3.00",
                            "the price changed, and node B still has 3.00",
                            "node A invalidated it, and node B has 3.50");
        }
    }

    @Test
    void theCacheIsBypassedWhileCutOffAndEmptiedByAGap() {
        LocalNetwork network = LocalNetwork.create();
        Map<String, String> source = new HashMap<>(Map.of("tea", "old"));
        try (PubSub node = PubSub.builder().route("*", network.adapter()).build()) {
            SharedCache cache = SharedCache.open(node, source::get);
            assertThat(cache.get("tea")).isEqualTo("old");

            network.cut(node);
            source.put("tea", "new");
            await().until(() -> cache.get("tea").equals("new"));

            network.wipe();
            network.heal(node);
            await("the cache is in use again").until(() -> {
                source.put("probe", "cached");
                cache.get("probe");
                source.put("probe", "read again");
                return cache.get("probe").equals("cached");
            });
            assertThat(cache.get("tea")).isEqualTo("new");
        }
    }

    @Test
    void theAuditConsumerResumesOnMongoWithinAProcessAndAcrossProcesses() {
        try (MongoServer mongo = MongoServer.start()) {
            run(AuditExample.class, mongo.uri("admin"));

            assertThat(run(AuditExample.class, mongo.uri("admin")))
                    .containsExactly(
                            "1 admin signed in",
                            "2 admin exported the orders",
                            "3 admin signed out",
                            "4 admin signed in",
                            "5 admin exported the orders",
                            "6 admin signed out");
        }
    }

    private static List<String> run(Class<?> example, String... args) {
        try (ChildJvm jvm = ChildJvm.start(example, args)) {
            assertThat(jvm.awaitExit()).as("exit status after %s", jvm.errors()).isZero();
            return jvm.lines();
        }
    }
}
