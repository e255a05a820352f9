import org.jspecify.annotations.NullMarked;

/** The contract that every adapter passes, and fixtures for real servers. */
@NullMarked
module dev.pubsub.testkit {
    requires transitive dev.pubsub;
    requires transitive org.junit.jupiter.api;
    requires org.assertj.core;
    requires org.awaitility;
    requires static org.mongodb.bson;
    requires static org.mongodb.driver.core;
    requires static org.mongodb.driver.sync.client;

    exports dev.pubsub.testkit;
    exports dev.pubsub.testkit.history;

    opens dev.pubsub.testkit to
            org.junit.platform.commons;
}
