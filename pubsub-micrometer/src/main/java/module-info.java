import org.jspecify.annotations.NullMarked;

/** A node's statistics as Micrometer meters. */
@NullMarked
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"}) // Micrometer has no descriptor.
module dev.pubsub.micrometer {
    requires transitive dev.pubsub;
    requires transitive micrometer.core;

    exports dev.pubsub.micrometer;
}
