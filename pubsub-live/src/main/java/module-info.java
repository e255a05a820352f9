import org.jspecify.annotations.NullMarked;

/** MongoDB queries that stay current. */
@NullMarked
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"}) // The driver has no descriptors.
module dev.pubsub.live {
    requires transitive dev.pubsub;
    requires transitive org.mongodb.bson;
    requires transitive org.mongodb.driver.core;
    requires transitive org.mongodb.driver.sync.client;
    requires org.slf4j;

    exports dev.pubsub.live;
}
