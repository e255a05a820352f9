package dev.pubsub.local;

import dev.pubsub.spi.Adapter;
import dev.pubsub.testkit.AdapterContract;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
class LocalContractTest extends AdapterContract {
    private final Map<String, LocalNetwork> namespaces = new ConcurrentHashMap<>();

    @Override
    protected Adapter adapter(String namespace, long logSize) {
        return namespaces
                .computeIfAbsent(
                        namespace,
                        name -> LocalNetwork.builder().logSize(logSize).build())
                .adapter();
    }
}
