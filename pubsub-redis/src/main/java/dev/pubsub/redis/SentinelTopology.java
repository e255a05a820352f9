package dev.pubsub.redis;

import dev.pubsub.spi.RefusedException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.ValueListOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Asks Sentinel for the master, and keeps asking: after a failover the old master may stay up for many seconds and
 * take writes that will be thrown away.
 *
 * <p>It stays with one Sentinel until that fails, because for a moment they disagree. That one's events prompt a look at
 * once, and a poll covers events that were missed. The monitor guards the fields.
 */
final class SentinelTopology implements Topology {
    private static final Duration POLL = Duration.ofSeconds(1);

    private final Deployment deployment;
    private final Driver driver;
    private final Consumer<RedisURI> onMaster;
    private @Nullable CompletableFuture<StatefulRedisPubSubConnection<String, String>> sentinel;
    private @Nullable Future<?> poll;
    private boolean closed;
    private volatile @Nullable RedisURI lastKnown;

    /** The callback hears the master's address at every look, changed or not. */
    SentinelTopology(Deployment deployment, Driver driver, Consumer<RedisURI> onMaster) {
        this.deployment = deployment;
        this.driver = driver;
        this.onMaster = onMaster;
    }

    @Override
    public synchronized CompletableFuture<RedisURI> primary(int slot) {
        if (poll == null) {
            pollLater();
        }
        CompletableFuture<StatefulRedisPubSubConnection<String, String>> asked = sentinel == null ? choose() : sentinel;
        sentinel = asked;
        return asked.thenCompose(this::master).whenComplete((master, error) -> {
            if (error != null) {
                forget(asked);
            } else {
                lastKnown = master;
            }
        });
    }

    @Override
    public Optional<RedisURI> lastKnown(int slot) {
        return Optional.ofNullable(lastKnown);
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (poll != null) {
            poll.cancel(false);
        }
    }

    private synchronized void pollLater() {
        if (!closed) {
            poll = driver.schedule(POLL, () -> look().whenComplete((done, error) -> pollLater()));
        }
    }

    private CompletableFuture<Void> look() {
        return primary(0).thenAccept(onMaster);
    }

    private synchronized void forget(CompletableFuture<StatefulRedisPubSubConnection<String, String>> failed) {
        if (failed == sentinel) {
            sentinel = null;
            failed.thenAccept(Driver::disconnect);
        }
    }

    /** The first Sentinel to answer that knows the master. */
    private CompletableFuture<StatefulRedisPubSubConnection<String, String>> choose() {
        List<CompletableFuture<StatefulRedisPubSubConnection<String, String>>> opening = deployment.entries().stream()
                .map(uri -> driver.connectPubSub(uri, StringCodec.UTF8))
                .toList();
        return Topology.first(opening.stream()
                        .map(it ->
                                it.thenCompose(connection -> master(connection).thenApply(master -> connection)))
                        .toList())
                .whenComplete((chosen, error) -> opening.forEach(it -> it.thenAccept(connection -> {
                    if (connection.equals(chosen)) {
                        listen(connection);
                    } else {
                        Driver.disconnect(connection);
                    }
                })));
    }

    /** The Sentinel that leads a failover sends the first event, and the others the second. */
    private void listen(StatefulRedisPubSubConnection<String, String> connection) {
        connection.addListener(new RedisPubSubAdapter<>() {
            @Override
            public void message(String channel, String message) {
                look();
            }
        });
        connection.async().subscribe("+promoted-slave", "+switch-master");
    }

    private CompletableFuture<RedisURI> master(StatefulRedisPubSubConnection<String, String> connection) {
        String name = deployment.template().getSentinelMasterId();
        CommandArgs<String, String> question = new CommandArgs<>(StringCodec.UTF8)
                .add("GET-MASTER-ADDR-BY-NAME")
                .addValue(name);
        return driver.withDeadline(connection
                        .async()
                        .dispatch(CommandType.SENTINEL, new ValueListOutput<>(StringCodec.UTF8), question)
                        .toCompletableFuture())
                .handle((address, error) -> {
                    if (error != null) {
                        throw Errors.explain(error);
                    }
                    if (address.size() != 2) {
                        throw new RefusedException("Sentinel knows no master named '" + name + "'", null);
                    }
                    return deployment.at(address.get(0), Integer.parseInt(address.get(1)));
                });
    }
}
