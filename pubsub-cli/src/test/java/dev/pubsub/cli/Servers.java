package dev.pubsub.cli;

import dev.pubsub.PubSub;
import dev.pubsub.testkit.MongoReplicaSet;
import dev.pubsub.testkit.RedisServer;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** The servers that the tests share. They end with the JVM. */
enum Servers {
    REDIS,
    MONGO;

    static final RedisServer REDIS_SERVER = RedisServer.start();
    static final MongoReplicaSet MONGO_SET = MongoReplicaSet.start(1);

    private static final AtomicInteger NAMESPACES = new AtomicInteger();

    /** The URI of a bus that no other test uses. */
    String freshBus() {
        return (this == REDIS ? REDIS_SERVER.uri() + "?" : MONGO_SET.uri("bus") + "&") + "namespace=n"
                + NAMESPACES.incrementAndGet();
    }

    /** An application's node. */
    static PubSub.Builder node(String uri) {
        return PubSub.builder().timeout(Duration.ofMinutes(1)).route("*", uri);
    }
}
