package dev.pubsub.mongo;

import dev.pubsub.PubSub;
import dev.pubsub.spi.Adapter;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Starts nodes, and closes them after the test. */
final class Nodes implements AfterEachCallback {
    private final Queue<PubSub> started = new ConcurrentLinkedQueue<>();

    PubSub start(String uri) {
        return start(PubSub.builder().route("*", uri));
    }

    PubSub start(Adapter adapter) {
        return start(PubSub.builder().route("*", adapter));
    }

    PubSub start(PubSub.Builder builder) {
        PubSub node = builder.timeout(Duration.ofSeconds(30)).build();
        started.add(node);
        return node;
    }

    void closeAll() {
        started.parallelStream().forEach(PubSub::close);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        closeAll();
    }
}
