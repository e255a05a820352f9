import org.jspecify.annotations.NullMarked;

/** Topic pub/sub: the API, and the SPI that adapters implement. */
@NullMarked
module dev.pubsub {
    requires transitive org.jspecify;
    requires org.slf4j;

    exports dev.pubsub;
    exports dev.pubsub.spi;
    exports dev.pubsub.spi.config;

    uses dev.pubsub.spi.AdapterProvider;
}
