import org.jspecify.annotations.NullMarked;

/** The pubsub command. It has no API. */
@NullMarked
module dev.pubsub.cli {
    requires dev.pubsub;
    requires dev.pubsub.live;
    requires dev.pubsub.local;
    requires info.picocli;
    requires org.slf4j;
    requires tools.jackson.core;

    opens dev.pubsub.cli to
            info.picocli,
            org.slf4j;

    uses dev.pubsub.spi.AdapterProvider;
}
