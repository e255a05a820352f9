package dev.pubsub.cli;

import dev.pubsub.spi.Adapter;
import dev.pubsub.spi.Host;
import dev.pubsub.spi.Link;
import dev.pubsub.spi.Receiver;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;

/** Lets the demo take one node off any backend, a real server too, without disturbing that server. */
final class Cable {
    private final List<Receiver> receivers = new CopyOnWriteArrayList<>();
    private volatile boolean pulled;

    /** Ends the links of every adapter behind this cable, and fails each new attempt. */
    void pull() {
        pulled = true;
        receivers.forEach(receiver -> receiver.broken(outage()));
    }

    void plugIn() {
        pulled = false;
    }

    Adapter to(Adapter backend) {
        return new Adapter() {
            @Override
            public CompletionStage<Link> connect(int partition, Receiver receiver) {
                receivers.add(receiver);
                return pulled ? CompletableFuture.failedFuture(outage()) : backend.connect(partition, receiver);
            }

            @Override
            public String server() {
                return backend.server();
            }

            @Override
            public Set<Capability> capabilities() {
                return backend.capabilities();
            }

            @Override
            public int partitions() {
                return backend.partitions();
            }

            @Override
            public int partitionOf(String topic) {
                return backend.partitionOf(topic);
            }

            @Override
            public int maxPayload() {
                return backend.maxPayload();
            }

            @Override
            public void attach(Host host) {
                backend.attach(host);
            }

            @Override
            public void close() {
                backend.close();
            }
        };
    }

    private static IOException outage() {
        return new IOException("the demo pulled the cable");
    }
}
