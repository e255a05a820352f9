import org.jspecify.annotations.NullMarked;

/** Named, typed JSON events on a topic. */
@NullMarked
module dev.pubsub.json {
    requires transitive dev.pubsub;
    requires transitive tools.jackson.databind;
    requires org.slf4j;

    exports dev.pubsub.json;
}
