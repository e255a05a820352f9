package dev.pubsub.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.MaintNotificationsConfig;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.RedisCodec;
import io.lettuce.core.metrics.CommandLatencyRecorder;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.DefaultEventLoopGroupProvider;
import io.lettuce.core.resource.NettyCustomizer;
import io.lettuce.core.resource.ThreadFactoryProvider;
import io.netty.channel.Channel;
import io.netty.resolver.DefaultAddressResolverGroup;
import io.netty.util.HashedWheelTimer;
import io.netty.util.concurrent.DefaultEventExecutorGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/** A Lettuce client whose connections never reconnect, and so never send a command twice or resubscribe unseen. */
final class Driver implements AutoCloseable {
    /** For the waits that core does not see. Shorter than its own, so that its next attempt finds them over. */
    static final Duration DEADLINE = Duration.ofSeconds(4);

    private static final long SHUTDOWN_MILLIS = 1000;

    private final ClientResources resources;
    private final boolean ownsResources;
    private final boolean hasOneServer;
    private final RedisClient client;
    private volatile Executor ioThread = Runnable::run;

    Driver(Deployment deployment) {
        ClientResources given = deployment.resources();
        ownsResources = given == null;
        hasOneServer = deployment.kind() == Deployment.Kind.STANDALONE;
        resources = given == null ? newResources() : given;
        client = new QuietClient(resources);
        client.setOptions(ClientOptions.copyOf(deployment.options())
                .mutate()
                .autoReconnect(false)
                .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                .maintNotificationsConfig(MaintNotificationsConfig.disabled())
                // RESP3 lets one connection carry both commands and subscriptions, in one order.
                .protocolVersion(ProtocolVersion.RESP3)
                .requestQueueSize(Integer.MAX_VALUE)
                .timeoutOptions(TimeoutOptions.create())
                .build());
    }

    /** One I/O thread is enough: there is one connection to each server. */
    private ClientResources newResources() {
        return ClientResources.builder()
                .eventLoopGroupProvider(
                        new DefaultEventLoopGroupProvider(1, (ThreadFactoryProvider) pool -> threads("io")))
                .eventExecutorGroup(new DefaultEventExecutorGroup(1, threads("connect")))
                .timer(new HashedWheelTimer(threads("timer"), 500, MILLISECONDS, 16))
                .addressResolverGroup(DefaultAddressResolverGroup.INSTANCE)
                .commandLatencyRecorder(CommandLatencyRecorder.disabled())
                .nettyCustomizer(new NettyCustomizer() {
                    @Override
                    public void afterChannelInitialized(Channel channel) {
                        ioThread = channel.eventLoop();
                    }
                })
                .build();
    }

    private static ThreadFactory threads(String job) {
        return new DefaultThreadFactory("pubsub-redis-" + job, true);
    }

    /** A new connection for commands. */
    <K, V> CompletableFuture<StatefulRedisConnection<K, V>> connect(RedisURI server, RedisCodec<K, V> codec) {
        return open(server, uri -> client.connectAsync(codec, uri));
    }

    /** A new connection for commands and subscriptions. */
    <K, V> CompletableFuture<StatefulRedisPubSubConnection<K, V>> connectPubSub(
            RedisURI server, RedisCodec<K, V> codec) {
        return open(server, uri -> client.connectPubSubAsync(codec, uri));
    }

    /** On another thread, because the first connection loads many classes and TLS reads files. */
    private <T> CompletableFuture<T> open(RedisURI server, Function<RedisURI, CompletionStage<T>> connect) {
        RedisURI uri = RedisURI.builder(server).withTimeout(DEADLINE).build();
        return CompletableFuture.completedFuture(uri)
                .thenComposeAsync(connect, resources.eventExecutorGroup())
                .exceptionally(error -> {
                    throw hasOneServer ? Errors.explain(error) : Errors.connecting(server, error);
                });
    }

    /** Starts closing a connection, unless the client's shutdown already has: Lettuce warns of a second close. */
    static void disconnect(StatefulConnection<?, ?> connection) {
        if (!isClosing(connection)) {
            connection.closeAsync();
        }
    }

    private static boolean isClosing(Object connection) {
        return connection instanceof RedisChannelHandler<?, ?> handler && handler.isClosed();
    }

    /** The thread that writes to the sockets; with a user's resources, which do not tell, the calling thread. */
    Executor ioThread() {
        return ioThread;
    }

    /** One thread that does no I/O. */
    Executor helperThread() {
        return resources.eventExecutorGroup().next();
    }

    /** Runs a short task later, unless the threads have stopped. */
    Future<?> schedule(Duration delay, Runnable task) {
        try {
            return resources.eventExecutorGroup().schedule(task, delay.toMillis(), MILLISECONDS);
        } catch (RejectedExecutionException stopped) {
            return CompletableFuture.failedFuture(stopped);
        }
    }

    /** Fails the future if it is not done by the deadline. The JDK's own timeout would leave a thread behind. */
    <T> CompletableFuture<T> withDeadline(CompletableFuture<T> future) {
        Future<?> timer = schedule(
                DEADLINE,
                () -> future.completeExceptionally(
                        new TimeoutException("no answer within " + DEADLINE.toSeconds() + " s")));
        return future.whenComplete((result, error) -> timer.cancel(false));
    }

    @Override
    public void close() {
        try {
            client.shutdownAsync(0, SHUTDOWN_MILLIS, MILLISECONDS).get(SHUTDOWN_MILLIS, MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            // The shutdown goes on by itself, and the threads are daemons.
        }
        if (ownsResources) {
            resources.eventLoopGroupProvider().shutdown(0, SHUTDOWN_MILLIS, MILLISECONDS);
            resources.eventExecutorGroup().shutdownGracefully(0, SHUTDOWN_MILLIS, MILLISECONDS);
            resources.timer().stop();
            resources.shutdown(0, SHUTDOWN_MILLIS, MILLISECONDS);
        }
    }

    /** Lettuce's shutdown would close again, with a warning, each connection that a link has just begun to close. */
    private static final class QuietClient extends RedisClient {
        QuietClient(ClientResources resources) {
            super(resources, new RedisURI());
        }

        @Override
        public CompletableFuture<Void> shutdownAsync(long quietPeriod, long timeout, TimeUnit unit) {
            closeableResources.removeIf(Driver::isClosing);
            return super.shutdownAsync(quietPeriod, timeout, unit);
        }
    }
}
