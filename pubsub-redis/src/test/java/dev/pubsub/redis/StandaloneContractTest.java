package dev.pubsub.redis;

import dev.pubsub.spi.Adapter;
import dev.pubsub.testkit.AdapterContract;

class StandaloneContractTest extends AdapterContract {
    @Override
    protected Adapter adapter(String namespace, long logSize) {
        return RedisAdapter.builder(Servers.standalone().uri())
                .namespace(namespace)
                .logSize(logSize)
                .build();
    }
}
