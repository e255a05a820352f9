import org.jspecify.annotations.NullMarked;

/** The MongoDB adapter, on a capped collection. */
@NullMarked
@SuppressWarnings("requires-transitive-automatic") // The driver's jars have fixed module names but no descriptors.
module dev.pubsub.mongo {
    requires transitive dev.pubsub;
    requires transitive org.mongodb.driver.sync.client;
    requires org.mongodb.bson;
    requires org.mongodb.driver.core;
    // The driver needs these for authentication and for mongodb+srv, and cannot say so itself.
    requires java.naming;
    requires java.security.sasl;

    exports dev.pubsub.mongo;

    provides dev.pubsub.spi.AdapterProvider with
            dev.pubsub.mongo.provider.MongoAdapterProvider;
}
