import org.jspecify.annotations.NullMarked;

/** A cluster in one JVM, with a log, a registry and faults. */
@NullMarked
module dev.pubsub.local {
    requires transitive dev.pubsub;

    exports dev.pubsub.local;
}
