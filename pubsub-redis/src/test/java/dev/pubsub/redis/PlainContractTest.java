package dev.pubsub.redis;

import dev.pubsub.spi.Adapter;
import dev.pubsub.testkit.AdapterContract;

class PlainContractTest extends AdapterContract {
    @Override
    protected Adapter adapter(String namespace, long logSize) {
        return RedisAdapter.plain(Servers.standalone().uri());
    }
}
