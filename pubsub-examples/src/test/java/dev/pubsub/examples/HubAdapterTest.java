package dev.pubsub.examples;

import dev.pubsub.spi.Adapter;
import dev.pubsub.testkit.AdapterContract;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

class HubAdapterTest extends AdapterContract {
    private final Map<String, HubAdapter.Hub> hubs = new ConcurrentHashMap<>();

    @Override
    protected Adapter adapter(String namespace, long logSize) {
        return new HubAdapter(hubs.computeIfAbsent(namespace, name -> new HubAdapter.Hub()));
    }
}
