package dev.pubsub.redis;

import dev.pubsub.spi.Interest;
import io.lettuce.core.protocol.CommandType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/**
 * A link's subscriptions. A topic is a channel and a prefix is a pattern, but for two cases in which one wide
 * subscription stands in for prefixes: Cluster has no sharded patterns, and an ACL allows only patterns that it lists
 * letter for letter.
 *
 * <p>The monitor guards the sets. Core asks for one change at a time.
 */
final class Channels {
    private static final Interest EVERYTHING = new Interest("", true);

    private final Connection connection;
    private final Names names;
    private final CommandType subscribe;
    private final CommandType unsubscribe;

    /** Kept only on Cluster, where the socket outlives the link. */
    private final Set<Interest> topics = new HashSet<>();

    private final Set<Interest> widened = new HashSet<>();

    Channels(Connection connection, Names names) {
        this.connection = connection;
        this.names = names;
        subscribe = names.isCluster() ? CommandType.SSUBSCRIBE : CommandType.SUBSCRIBE;
        unsubscribe = names.isCluster() ? CommandType.SUNSUBSCRIBE : CommandType.UNSUBSCRIBE;
    }

    synchronized CompletableFuture<Void> add(Set<Interest> interests) {
        List<Interest> exact = interests.stream().filter(it -> !it.prefix()).toList();
        List<Interest> prefixes = interests.stream().filter(Interest::prefix).toList();
        if (names.isCluster()) {
            topics.addAll(exact);
        }
        return Errors.both(connection.change(subscribe, exact, this::channel), addPrefixes(prefixes))
                .whenComplete((unused, error) -> {
                    if (error != null) {
                        forget(refusedAmong(interests, error));
                    }
                });
    }

    synchronized CompletableFuture<Void> remove(Set<Interest> interests) {
        List<Interest> exact = new ArrayList<>();
        List<Interest> patterns = new ArrayList<>();
        boolean wasWide = !widened.isEmpty();
        for (Interest interest : interests) {
            topics.remove(interest);
            if (!widened.remove(interest)) {
                (interest.prefix() ? patterns : exact).add(interest);
            }
        }
        return CompletableFuture.allOf(
                connection.change(unsubscribe, exact, this::channel),
                connection.change(CommandType.PUNSUBSCRIBE, patterns, this::channel),
                changeWide(names.isCluster() ? unsubscribe : CommandType.PUNSUBSCRIBE, wasWide && widened.isEmpty()));
    }

    /** Leaves a socket that other partitions go on using. */
    synchronized void removeAll() {
        Set<Interest> all = new HashSet<>(topics);
        all.addAll(widened);
        remove(all);
    }

    private CompletableFuture<Void> addPrefixes(List<Interest> prefixes) {
        if (names.isCluster() || !widened.isEmpty()) {
            return widen(prefixes);
        }
        return connection
                .change(CommandType.PSUBSCRIBE, prefixes, this::channel)
                .exceptionallyCompose(error -> {
                    List<Interest> denied = refusedAmong(prefixes, error);
                    return denied.isEmpty() ? CompletableFuture.failedFuture(error) : widen(denied);
                });
    }

    private synchronized CompletableFuture<Void> widen(List<Interest> prefixes) {
        widened.addAll(prefixes);
        return changeWide(names.isCluster() ? subscribe : CommandType.PSUBSCRIBE, !prefixes.isEmpty())
                .exceptionally(error -> {
                    Set<String> all = prefixes.stream().map(Interest::name).collect(Collectors.toSet());
                    throw Errors.isRefusal(error) ? Errors.refusalOf(all, error) : Errors.rethrow(error);
                });
    }

    private synchronized void forget(List<Interest> refused) {
        refused.forEach(topics::remove);
        refused.forEach(widened::remove);
    }

    private static List<Interest> refusedAmong(Collection<Interest> interests, Throwable error) {
        Set<String> refused = Errors.refusedTopics(error);
        return interests.stream().filter(it -> refused.contains(it.name())).toList();
    }

    private CompletableFuture<Void> changeWide(CommandType command, boolean needed) {
        return connection.change(
                command,
                needed ? List.of(EVERYTHING) : List.of(),
                all -> names.isCluster() ? names.wideChannel() : names.namespacePattern());
    }

    private byte[] channel(Interest interest) {
        byte[] channel = names.channel(interest.text());
        return interest.prefix() ? Names.startingWith(channel) : channel;
    }
}
