package dev.pubsub.testkit;

import dev.pubsub.spi.Adapter;
import dev.pubsub.testkit.MemoryBackend.Flaw;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The contract passes the backend that {@link BrokenAdapterTest} gives flaws. */
class SoundAdapterTest extends AdapterContract {
    static Flaw flaw = Flaw.NONE;

    private final Map<String, MemoryBackend> backends = new ConcurrentHashMap<>();

    boolean logged() {
        return true;
    }

    @Override
    protected Adapter adapter(String namespace, long logSize) {
        return backends.computeIfAbsent(namespace, name -> new MemoryBackend(flaw, logSize))
                .adapter(logged());
    }
}
