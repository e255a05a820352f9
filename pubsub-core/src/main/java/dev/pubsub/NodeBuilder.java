package dev.pubsub;

import static java.util.Objects.requireNonNull;

import dev.pubsub.internal.Glob;
import dev.pubsub.spi.Adapter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gathers a node's settings. */
final class NodeBuilder implements PubSub.Builder {
    private static final Duration MIN_TIMEOUT = Duration.ofMillis(1);
    private static final Duration MIN_LEASE = Duration.ofMillis(100);
    private static final Duration MAX_LEASE = Duration.ofDays(1);

    /** Its adapter is made only at {@code build()}, given those made so far by URI, so a dropped builder leaks nothing. */
    private record Wish(String text, Glob glob, Function<Map<String, Adapter>, Adapter> adapter) {}

    private final List<Wish> wishes = new ArrayList<>();
    private final List<PubSub.Listener> listeners = new ArrayList<>();
    private Map<String, String> metadata = Map.of();
    private @Nullable Executor executor;
    private Duration timeout = Duration.ofSeconds(10);
    private Duration lease = Duration.ofSeconds(15);

    @Override
    public PubSub.Builder route(String glob, Adapter adapter) {
        requireNonNull(adapter);
        wishes.add(new Wish(glob, Text.parseGlob(glob), made -> adapter));
        return this;
    }

    @Override
    public PubSub.Builder route(String glob, String uri) {
        var provider = Providers.find(uri);
        wishes.add(new Wish(glob, Text.parseGlob(glob), made -> made.computeIfAbsent(uri.strip(), provider::create)));
        return this;
    }

    @Override
    public PubSub.Builder metadata(Map<String, String> metadata) {
        this.metadata = Text.checkMetadata(metadata);
        return this;
    }

    @Override
    public PubSub.Builder executor(Executor executor) {
        this.executor = requireNonNull(executor);
        return this;
    }

    @Override
    public PubSub.Builder timeout(Duration timeout) {
        if (timeout.compareTo(MIN_TIMEOUT) < 0) {
            throw new PubSubException("timeout must be at least 1 ms, but is " + timeout);
        }
        this.timeout = timeout.compareTo(Deadline.FOREVER) < 0 ? timeout : Deadline.FOREVER;
        return this;
    }

    @Override
    public PubSub.Builder lease(Duration lease) {
        if (lease.compareTo(MIN_LEASE) < 0 || lease.compareTo(MAX_LEASE) > 0) {
            throw new PubSubException("lease must be between 100 ms and one day, but is " + lease);
        }
        this.lease = lease;
        return this;
    }

    @Override
    public PubSub.Builder listener(PubSub.Listener listener) {
        listeners.add(requireNonNull(listener));
        return this;
    }

    @Override
    public PubSub build() {
        refuseDeadRoutes();
        Map<String, Adapter> made = new HashMap<>();
        try {
            List<Router.Route<Adapter>> routes = wishes.stream()
                    .map(wish -> new Router.Route<>(wish.glob, wish.adapter.apply(made)))
                    .toList();
            Identity identity = new Identity(metadata, Instant.ofEpochMilli(System.currentTimeMillis()), lease);
            return new Node(routes, new Context(timeout, executor, List.copyOf(listeners)), identity);
        } catch (RuntimeException e) {
            made.values().forEach(Adapter::close);
            throw e;
        }
    }

    private void refuseDeadRoutes() {
        for (int later = 1; later < wishes.size(); later++) {
            for (Wish earlier : wishes.subList(0, later)) {
                if (earlier.glob.covers(wishes.get(later).glob)) {
                    throw new PubSubException("The route " + Text.quote(wishes.get(later).text)
                            + " would never be used: the earlier route " + Text.quote(earlier.text) + " covers it");
                }
            }
        }
    }
}
