package dev.pubsub.redis;

import dev.pubsub.PubSubException;
import dev.pubsub.spi.Adapter;
import dev.pubsub.spi.Host;
import dev.pubsub.spi.Link;
import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.config.AdapterUri;
import dev.pubsub.spi.config.Settings;
import io.lettuce.core.RedisClient;
import io.lettuce.core.cluster.RedisClusterClient;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Carries a node's topics over Redis 7 or later, or Valkey: a channel for each topic, a stream as the log, and keys for
 * presence. Making one does not contact the server.
 *
 * <p>The schemes are {@code redis}, {@code redis-sentinel} and {@code redis-cluster}, with {@code rediss} in place of
 * {@code redis} for TLS. An adapter serves one {@code PubSub}, which closes it.
 */
public final class RedisAdapter implements Adapter {
    private final Deployment deployment;
    private final Map<Integer, AtomicReference<@Nullable Confirmed>> confirmed = new ConcurrentHashMap<>();
    private final Settings settings;
    private final Duration logAge;
    private final boolean plain;
    private final Connections connections;
    private final TransactionPool transactions;
    private volatile @Nullable Host host;

    private RedisAdapter(Builder builder) {
        deployment = builder.deployment;
        settings = builder.settings;
        logAge = builder.logAge;
        plain = builder.plain;
        connections = new Connections(deployment);
        transactions = new TransactionPool(connections);
    }

    /** An adapter for a URI such as {@code redis://:password@host:6379/0?namespace=shop}. */
    public static RedisAdapter create(String uri) {
        return builder(uri).build();
    }

    /**
     * An adapter that talks with other programs: the channel is the topic and the bytes are untouched. It has no log and
     * no presence, and each break is a {@link dev.pubsub.Gap}.
     */
    public static RedisAdapter plain(String uri) {
        return builder(uri).plain().build();
    }

    /** Starts an adapter for a URI, whose parameters are the builder's first settings. */
    public static Builder builder(String uri) {
        AdapterUri parsed = AdapterUri.parse(uri);
        int parameters = parsed.parameterNames().size();
        Settings settings = parsed.takeSettings();
        Duration logAge = RedisUris.takeLogAge(parsed).orElse(Builder.DEFAULT_LOG_AGE);
        boolean hasLogSettings = parsed.parameterNames().size() < parameters;
        boolean plain = RedisUris.takePlain(parsed);
        Builder builder = new Builder(RedisUris.deployment(parsed));
        builder.settings = settings;
        builder.logAge(logAge);
        builder.hasLogSettings = hasLogSettings;
        builder.plain = plain;
        return builder;
    }

    /**
     * Starts an adapter for the server or the Sentinels that a client was created with. The adapter opens connections of
     * its own with the client's credentials, threads, and TLS and socket options. It neither changes nor closes it.
     */
    public static Builder builder(RedisClient client) {
        return new Builder(Deployment.of(client));
    }

    /** Starts an adapter for a client's Cluster, on the terms of {@link #builder(RedisClient)}. */
    public static Builder builder(RedisClusterClient client) {
        return new Builder(Deployment.of(client));
    }

    @Override
    public CompletionStage<Link> connect(int partition, Receiver receiver) {
        Names names = names(partition);
        return connections
                .to(names.slot())
                .thenCompose(connection -> plain
                        ? PlainLink.open(connection, receiver)
                        : LogLink.open(
                                connection,
                                names,
                                appender(partition),
                                confirmed.computeIfAbsent(partition, unused -> new AtomicReference<>()),
                                receiver));
    }

    @Override
    public String server() {
        return deployment.name();
    }

    @Override
    public Set<Capability> capabilities() {
        return plain ? Set.of(Capability.PLAIN) : Set.of(Capability.LOG, Capability.REGISTRY);
    }

    @Override
    public int partitions() {
        return isCluster() && !plain ? Names.CLUSTER_PARTITIONS : 1;
    }

    @Override
    public int partitionOf(String topic) {
        return Names.partitionOf(topic, partitions());
    }

    @Override
    public int maxPayload() {
        return settings.maxPayload();
    }

    @Override
    public void attach(Host host) {
        this.host = host;
    }

    @Override
    public void close() {
        connections.close();
    }

    @Override
    public String toString() {
        return "RedisAdapter[" + server() + "]";
    }

    /** The node that this adapter serves, or null before a node is built with it. */
    @Nullable
    Host host() {
        return host;
    }

    boolean isCluster() {
        return deployment.kind() == Deployment.Kind.CLUSTER;
    }

    TransactionPool transactions() {
        return transactions;
    }

    Connections connections() {
        return connections;
    }

    Names names(int partition) {
        return new Names(settings.namespace(), deployment.database(), isCluster(), partition);
    }

    Appender appender(int partition) {
        return new Appender(names(partition), settings.logSize(), logAge);
    }

    /** Sets up an adapter. A bad setting fails at once. */
    public static final class Builder {
        private static final Duration DEFAULT_LOG_AGE = Duration.ofHours(1);
        private static final Duration MAX_LOG_AGE = Duration.ofDays(36_500);

        private final Deployment deployment;
        private Settings settings = Settings.DEFAULT;
        private Duration logAge = DEFAULT_LOG_AGE;
        private boolean hasLogSettings;
        private boolean plain;

        private Builder(Deployment deployment) {
            this.deployment = deployment;
        }

        /** Keeps this bus apart from others in the server, and starts its keys and channels. The default is "pubsub". */
        public Builder namespace(String namespace) {
            settings = settings.withNamespace(namespace);
            hasLogSettings = true;
            return this;
        }

        /** The log's bound in bytes; on Cluster, that of each of the 12 partitions' logs. The default is 64 MiB. */
        public Builder logSize(long bytes) {
            settings = settings.withLogSize(bytes);
            hasLogSettings = true;
            return this;
        }

        /** How long the log keeps a message, unless it fills up first. The default is one hour. */
        public Builder logAge(Duration age) {
            if (age.compareTo(Duration.ofMillis(1)) < 0) {
                throw new PubSubException("logAge must be at least 1 ms, but is " + age);
            }
            logAge = age.compareTo(MAX_LOG_AGE) > 0 ? MAX_LOG_AGE : age;
            hasLogSettings = true;
            return this;
        }

        /** Uses plain channels, as {@link RedisAdapter#plain} does. They have no namespace and no log. */
        public Builder plain() {
            plain = true;
            return this;
        }

        /** Makes the adapter, without contacting the server. */
        public RedisAdapter build() {
            if (plain && hasLogSettings) {
                throw new PubSubException("Cannot use namespace, logSize or logAge with plain channels on "
                        + deployment.name() + ": the channel is the topic itself, and there is no log");
            }
            return new RedisAdapter(this);
        }
    }
}
