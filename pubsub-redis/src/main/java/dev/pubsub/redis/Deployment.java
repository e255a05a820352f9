package dev.pubsub.redis;

import static java.util.stream.Collectors.joining;

import dev.pubsub.PubSubException;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.resource.ClientResources;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where Redis is and how to talk to it.
 *
 * @param kind how the primary is found
 * @param entries where to start: the server itself, the Sentinels, or some nodes of the Cluster
 * @param template the credentials, database and TLS settings for a primary, and its name among Sentinels
 * @param options the options to derive ours from
 * @param resources the threads of a user's client, or null to start our own
 */
record Deployment(
        Kind kind,
        List<RedisURI> entries,
        RedisURI template,
        ClientOptions options,
        @Nullable ClientResources resources) {

    enum Kind {
        STANDALONE,
        SENTINEL,
        CLUSTER
    }

    static Deployment of(RedisClient client) {
        RedisURI uri = (RedisURI) field(RedisClient.class, "redisURI", client);
        if (!uri.getSentinels().isEmpty()) {
            return of(Kind.SENTINEL, uri.getSentinels(), uri, client);
        }
        if (uri.getHost() == null && uri.getSocket() == null) {
            throw new PubSubException("Cannot use a RedisClient that was created without a URI: it names no server");
        }
        return of(Kind.STANDALONE, List.of(uri), uri, client);
    }

    static Deployment of(RedisClusterClient client) {
        List<RedisURI> seeds = new ArrayList<>();
        for (Object seed : (Iterable<?>) field(RedisClusterClient.class, "initialUris", client)) {
            seeds.add((RedisURI) seed);
        }
        return of(Kind.CLUSTER, seeds, seeds.get(0), client);
    }

    private static Deployment of(Kind kind, List<RedisURI> entries, RedisURI template, AbstractRedisClient client) {
        return new Deployment(kind, List.copyOf(entries), template, client.getOptions(), client.getResources());
    }

    /**
     * Lettuce has no getter for a client's URI. Asking the client itself for connections will not do: they would
     * reconnect and send commands again, as its options say. Lettuce is an automatic module, and so open.
     */
    private static Object field(Class<?> type, String name, Object client) {
        try {
            Field field = type.getDeclaredField(name);
            field.setAccessible(true);
            return field.get(client);
        } catch (ReflectiveOperationException | RuntimeException e) {
            throw new PubSubException("Cannot read a client's address with this version of Lettuce: pass a URI", e);
        }
    }

    /** A server's host and port, or its socket's path. */
    static String address(RedisURI uri) {
        if (uri.getSocket() != null) {
            return uri.getSocket();
        }
        return (uri.getHost().contains(":") ? "[" + uri.getHost() + "]" : uri.getHost()) + ":" + uri.getPort();
    }

    int database() {
        return template.getDatabase();
    }

    /** How to reach a primary that was found at this address. */
    RedisURI at(String host, int port) {
        RedisURI.Builder uri = RedisURI.Builder.redis(host, port)
                .withSsl(template)
                .withAuthentication(template)
                .withDatabase(database());
        if (template.getClientName() != null) {
            uri.withClientName(template.getClientName());
        }
        return uri.build();
    }

    /** A URI without credentials or parameters. */
    String name() {
        String start = template.isSsl() ? "rediss" : "redis";
        String place = entries.stream().map(Deployment::address).collect(joining(","))
                + (database() == 0 ? "" : "/" + database());
        return switch (kind) {
            case STANDALONE -> start + "://" + place;
            case SENTINEL -> start + "-sentinel://" + place + "#" + template.getSentinelMasterId();
            case CLUSTER -> start + "-cluster://" + place;
        };
    }

    @Override
    public String toString() {
        return name();
    }
}
