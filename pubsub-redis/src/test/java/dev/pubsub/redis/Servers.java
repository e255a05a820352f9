package dev.pubsub.redis;

import dev.pubsub.testkit.RedisCluster;
import dev.pubsub.testkit.RedisSentinel;
import dev.pubsub.testkit.RedisServer;
import java.util.UUID;

/** Servers that all tests share, each test in a namespace of its own. They start on first use and end with the JVM. */
final class Servers {
    private static RedisServer standalone;
    private static RedisSentinel sentinel;
    private static RedisCluster cluster;

    private Servers() {}

    static synchronized RedisServer standalone() {
        if (standalone == null) {
            standalone = RedisServer.start();
        }
        return standalone;
    }

    static synchronized RedisSentinel sentinel() {
        if (sentinel == null) {
            sentinel = RedisSentinel.start();
        }
        return sentinel;
    }

    static synchronized RedisCluster cluster() {
        if (cluster == null) {
            cluster = RedisCluster.start();
        }
        return cluster;
    }

    static String newNamespace() {
        return "t" + UUID.randomUUID().toString().substring(0, 8);
    }
}
