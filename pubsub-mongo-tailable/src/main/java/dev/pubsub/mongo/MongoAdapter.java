package dev.pubsub.mongo;

import com.mongodb.client.MongoDatabase;
import dev.pubsub.spi.Adapter;
import dev.pubsub.spi.Link;
import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.config.AdapterUri;
import dev.pubsub.spi.config.Settings;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/**
 * Carries a bus over MongoDB 6 or later, standalone or a replica set. The log is the capped collection
 * {@code ns_<namespace>}, created on demand; presence is kept in {@code pubsub_clients} and {@code pubsub_members}.
 * Writes and reads go to the primary, with majority concern.
 *
 * <p>An adapter serves one {@code PubSub}, which closes it. Making one never waits for a server or for DNS.
 */
public final class MongoAdapter implements Adapter {
    private final String server;
    private final Connections connections;
    private final Settings settings;
    private final Workers workers = new Workers();
    private final Trail trail = new Trail();
    private final Patience patience = new Patience();
    private volatile int maxPayload;

    private MongoAdapter(Builder builder) {
        server = builder.server;
        connections = new Connections(builder.connections, workers);
        settings = builder.settings;
        maxPayload = settings.maxPayload();
    }

    /**
     * An adapter for a {@code mongodb://} or {@code mongodb+srv://} URI, which may also have the parameters
     * {@code namespace} and {@code logSize}. If it names no database, that is {@code pubsub}.
     *
     * @param uri the connection string
     * @return the adapter
     * @throws dev.pubsub.PubSubException if the URI is malformed
     */
    public static MongoAdapter create(String uri) {
        return builder(uri).build();
    }

    /**
     * Starts an adapter with a client of its own.
     *
     * @param uri as for {@link #create}; the builder's settings replace its parameters
     * @return the builder
     * @throws dev.pubsub.PubSubException if the URI is malformed
     */
    public static Builder builder(String uri) {
        AdapterUri parsed = AdapterUri.parse(uri);
        Settings settings = parsed.takeSettings();
        MongoUri checked = new MongoUri(parsed);
        return new Builder(parsed.toString(), checked::connect, settings);
    }

    /**
     * Starts an adapter on the application's own client, which it never closes.
     *
     * @param database where the collections are; its codecs, read preference, concerns and timeout do not matter
     * @return the builder
     */
    public static Builder builder(MongoDatabase database) {
        return new Builder(
                "MongoDB database " + database.getName(), () -> new Connection(database, () -> {}), Settings.DEFAULT);
    }

    @Override
    public CompletionStage<Link> connect(int partition, Receiver receiver) {
        return workers.call(() -> {
            Connection connection = connections.take();
            try {
                Patience.Allowance allowance = patience.forNextLink();
                CappedLog log = LogSetup.open(connection.database(), settings).withTimeout(allowance.seconds());
                maxPayload = (int) Math.min(settings.maxPayload(), log.capacity() / 4);
                return new MongoLink(connection, log, allowance, trail, settings.namespace(), receiver, workers);
            } catch (RuntimeException e) {
                connections.giveBack(connection);
                throw e;
            }
        });
    }

    @Override
    public String server() {
        return server;
    }

    @Override
    public Set<Capability> capabilities() {
        return Set.of(Capability.LOG, Capability.REGISTRY);
    }

    /** A quarter of {@code logSize}, or of the collection if that turns out to be smaller, and at most 8 MiB. */
    @Override
    public int maxPayload() {
        return maxPayload;
    }

    @Override
    public void close() {
        connections.close();
        workers.close();
    }

    /** Sets up an adapter. A bad setting fails at once. */
    public static final class Builder {
        private final String server;
        private final Supplier<Connection> connections;
        private Settings settings;

        private Builder(String server, Supplier<Connection> connections, Settings settings) {
            this.server = server;
            this.connections = connections;
            this.settings = settings;
        }

        /**
         * Keeps this bus apart from others in the same database. The default is {@code pubsub}.
         *
         * @param namespace 1 to 48 letters, digits or {@code _ . : -}
         * @return this builder
         */
        public Builder namespace(String namespace) {
            settings = settings.withNamespace(namespace);
            return this;
        }

        /**
         * The size to create the capped collection with; one that exists keeps its size. The default is 64 MiB.
         *
         * @param bytes at least 4,096
         * @return this builder
         */
        public Builder logSize(long bytes) {
            settings = settings.withLogSize(bytes);
            return this;
        }

        /**
         * Makes the adapter, without contacting the server.
         *
         * @return the adapter
         */
        public MongoAdapter build() {
            return new MongoAdapter(this);
        }
    }
}
