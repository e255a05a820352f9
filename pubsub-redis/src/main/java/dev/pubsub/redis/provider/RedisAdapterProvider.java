package dev.pubsub.redis.provider;

import dev.pubsub.redis.RedisAdapter;
import dev.pubsub.spi.Adapter;
import dev.pubsub.spi.AdapterProvider;
import java.util.Set;

/** Makes a {@link RedisAdapter} for a route that is given as a URI. */
public final class RedisAdapterProvider implements AdapterProvider {

    /** For {@link java.util.ServiceLoader}. */
    public RedisAdapterProvider() {}

    @Override
    public Set<String> schemes() {
        return Set.of("redis", "rediss", "redis-sentinel", "rediss-sentinel", "redis-cluster", "rediss-cluster");
    }

    @Override
    public Adapter create(String uri) {
        return RedisAdapter.create(uri);
    }
}
