package dev.pubsub.local;

import dev.pubsub.PubSubException;
import dev.pubsub.spi.Adapter;
import dev.pubsub.spi.Host;
import dev.pubsub.spi.Link;
import dev.pubsub.spi.Receiver;
import java.util.Set;
import java.util.concurrent.CompletionStage;

/** One node's way into a {@link LocalNetwork}. */
final class LocalAdapter implements Adapter {
    private final Server server;
    private volatile String nodeId = "";

    LocalAdapter(Server server) {
        this.server = server;
    }

    @Override
    public void attach(Host host) {
        if (!nodeId.isEmpty()) {
            throw new PubSubException("This adapter already serves a node: call LocalNetwork.adapter() for each");
        }
        nodeId = host.nodeId();
    }

    @Override
    public CompletionStage<Link> connect(int partition, Receiver receiver) {
        Connection connection = server.open(nodeId, partition, receiver);
        return server.ask(connection, () -> new LocalLink(server, connection));
    }

    @Override
    public String server() {
        return "local";
    }

    @Override
    public Set<Capability> capabilities() {
        return Set.of(Capability.LOG, Capability.REGISTRY);
    }

    @Override
    public int partitions() {
        return server.partitions();
    }

    @Override
    public int partitionOf(String topic) {
        return Math.floorMod(topic.hashCode(), partitions());
    }

    @Override
    public int maxPayload() {
        return server.maxPayload();
    }

    @Override
    public void close() {
        server.forget(nodeId);
    }
}
