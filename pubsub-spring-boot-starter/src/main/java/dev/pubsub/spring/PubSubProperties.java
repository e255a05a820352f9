package dev.pubsub.spring;

import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.core.env.Environment;

/**
 * The {@code pubsub.*} properties. Not a bean, so that no endpoint or failure report shows a URI and its password.
 *
 * @param routes Routes in order, each with 'topics' (a glob) and 'uri'. The first that matches takes a topic, and a
 *     topic with none stays in the process.
 * @param metadata What the registry of clients shows for this node.
 * @param timeout Limit on any wait: for room, a subscription, a flush or closing.
 * @param lease How soon other nodes part this node's members after it dies.
 */
@ConfigurationProperties(PubSubProperties.PREFIX)
record PubSubProperties(
        @DefaultValue List<Route> routes,
        @DefaultValue Map<String, String> metadata,
        @Nullable Duration timeout,
        @Nullable Duration lease) {

    static final String PREFIX = "pubsub";
    private static final String ROUTES = PREFIX + ".routes";

    /**
     * One route.
     *
     * @param topics Glob of the topics that it takes.
     * @param uri URI of the backend, such as redis://localhost?namespace=shop.
     */
    record Route(@Nullable String topics, @Nullable String uri) {}

    static PubSubProperties of(Environment environment) {
        try {
            return Binder.get(environment).bindOrCreate(PREFIX, PubSubProperties.class);
        } catch (BindException e) {
            if (e.getName().toString().startsWith(ROUTES)) {
                // Without its cause, which Boot would report along with the value.
                throw new PubSubException("Cannot read " + ROUTES + ": it must be a list, numbered from 0 with none"
                        + " left out, whose entries have 'topics' and 'uri'");
            }
            throw e;
        }
    }

    /** Read apart from the rest, since it also bounds start and shutdown around an application's own node. */
    static Duration timeoutOf(Environment environment) {
        return Binder.get(environment)
                .bind(PREFIX + ".timeout", Duration.class)
                .orElseGet(() -> Duration.ofSeconds(10));
    }

    PubSub.Builder builder() {
        PubSub.Builder builder = PubSub.builder().metadata(metadata);
        if (timeout != null) {
            builder.timeout(timeout);
        }
        if (lease != null) {
            builder.lease(lease);
        }
        for (int i = 0; i < routes.size(); i++) {
            String name = ROUTES + "[" + i + "]";
            String topics = required(name + ".topics", routes.get(i).topics());
            String uri = required(name + ".uri", routes.get(i).uri());
            try {
                builder.route(topics, uri);
            } catch (PubSubException e) {
                throw new PubSubException("Cannot use " + name + ": " + e.getMessage(), e);
            }
        }
        return builder;
    }

    private static String required(String name, @Nullable String value) {
        if (value == null || value.isBlank()) {
            throw new PubSubException("The property " + name + " is missing: a route needs 'topics' and 'uri'");
        }
        return value;
    }
}
