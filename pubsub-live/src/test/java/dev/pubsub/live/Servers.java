package dev.pubsub.live;

import dev.pubsub.testkit.MongoReplicaSet;
import dev.pubsub.testkit.MongoServer;
import dev.pubsub.testkit.RedisServer;

/** The servers that the tests share. Each starts when first used and ends with the JVM. */
final class Servers {
    private static MongoReplicaSet replicaSet;
    private static MongoServer standalone;
    private static RedisServer redis;

    private Servers() {}

    static synchronized MongoReplicaSet replicaSet() {
        if (replicaSet == null) {
            replicaSet = MongoReplicaSet.start(1);
            Runtime.getRuntime().addShutdownHook(new Thread(replicaSet::close));
        }
        return replicaSet;
    }

    static synchronized MongoServer standalone() {
        if (standalone == null) {
            standalone = MongoServer.start();
            Runtime.getRuntime().addShutdownHook(new Thread(standalone::close));
        }
        return standalone;
    }

    static synchronized RedisServer redis() {
        if (redis == null) {
            redis = RedisServer.start();
            Runtime.getRuntime().addShutdownHook(new Thread(redis::close));
        }
        return redis;
    }
}
