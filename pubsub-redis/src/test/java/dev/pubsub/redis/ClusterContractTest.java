package dev.pubsub.redis;

import dev.pubsub.spi.Adapter;
import dev.pubsub.testkit.AdapterContract;

class ClusterContractTest extends AdapterContract {
    @Override
    protected Adapter adapter(String namespace, long logSize) {
        return RedisAdapter.builder(Servers.cluster().uri())
                .namespace(namespace)
                .logSize(logSize)
                .build();
    }
}
