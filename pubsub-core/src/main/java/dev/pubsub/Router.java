package dev.pubsub;

import dev.pubsub.internal.Glob;
import dev.pubsub.internal.Selector;
import dev.pubsub.spi.Adapter;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says which partition carries a topic, and which a pattern must listen on. Unchanged once built. */
final class Router {
    /** A glob and where it leads. */
    record Route<T>(Glob glob, T target) {}

    /**
     * Where a selector's topics are.
     *
     * @param partitions those that may carry some
     * @param inProcess whether some may have no route
     */
    record Reach(List<Partition> partitions, boolean inProcess) {
        private static final Reach IN_PROCESS = new Reach(List.of(), true);
    }

    private final List<Route<Backend>> routes = new ArrayList<>();
    private final List<Backend> backends = new ArrayList<>();

    Router(List<Route<Adapter>> adapters, Context context, Identity identity) {
        IdentityHashMap<Adapter, Backend> byAdapter = new IdentityHashMap<>();
        for (Route<Adapter> route : adapters) {
            Backend backend = byAdapter.computeIfAbsent(route.target, adapter -> {
                backends.add(new Backend(adapter, backends.size(), this, context, identity));
                return backends.get(backends.size() - 1);
            });
            routes.add(new Route<>(route.glob, backend));
        }
    }

    List<Backend> backends() {
        return backends;
    }

    List<Partition> partitions() {
        return backends.stream().flatMap(backend -> backend.partitions.stream()).toList();
    }

    /** Null if the topic stays in the process. */
    @Nullable
    Partition partitionOf(String topic) {
        for (Route<Backend> route : routes) {
            if (route.glob.matches(topic)) {
                return route.target.partitionOf(topic);
            }
        }
        return null;
    }

    Reach reach(Selector selector) {
        Glob glob = selector.glob();
        if (glob == null || glob.isLiteral()) {
            Partition partition = partitionOf(glob == null ? selector.text() : glob.prefix());
            return partition == null ? Reach.IN_PROCESS : new Reach(List.of(partition), false);
        }
        Set<Partition> partitions = new LinkedHashSet<>();
        for (Route<Backend> route : routes) {
            if (route.glob.overlaps(glob)) {
                partitions.addAll(route.target.partitions);
                if (route.glob.covers(glob)) {
                    return new Reach(List.copyOf(partitions), false);
                }
            }
        }
        return new Reach(List.copyOf(partitions), true);
    }
}
