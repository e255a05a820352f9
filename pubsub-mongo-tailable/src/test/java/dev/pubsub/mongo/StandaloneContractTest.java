package dev.pubsub.mongo;

import dev.pubsub.spi.Adapter;
import dev.pubsub.testkit.AdapterContract;

class StandaloneContractTest extends AdapterContract {
    private static final String URI = Servers.standalone().uri(Servers.DATABASE);

    @Override
    protected Adapter adapter(String namespace, long logSize) {
        return MongoAdapter.builder(URI).namespace(namespace).logSize(logSize).build();
    }
}
