import org.jspecify.annotations.NullMarked;

/** The Redis adapter, plain channels and transactions. */
@NullMarked
@SuppressWarnings("requires-transitive-automatic") // The builder takes Lettuce's clients.
module dev.pubsub.redis {
    requires transitive dev.pubsub;
    requires transitive lettuce.core;

    // Lettuce is an automatic module, so it cannot ask for what it needs itself.
    requires io.netty.buffer;
    requires io.netty.codec;
    requires io.netty.common;
    requires io.netty.handler;
    requires io.netty.resolver;
    requires io.netty.resolver.dns;
    requires io.netty.transport;
    requires org.reactivestreams;
    requires reactor.core;

    exports dev.pubsub.redis;

    provides dev.pubsub.spi.AdapterProvider with
            dev.pubsub.redis.provider.RedisAdapterProvider;
}
