package dev.pubsub.bench.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pubsub.testkit.RedisServer;
import io.lettuce.core.RedisClient;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.redisson.Redisson;
import org.redisson.api.RBatch;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.lettuce.LettuceConnection;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.listener.ChannelTopic;
import org.springframework.data.redis.listener.RedisMessageListenerContainer;
import redis.clients.jedis.BinaryJedisPubSub;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;

/**
 * Other Redis clients at their best: raw bytes, pipelined where they can be, and with listeners on the I/O thread.
 *
 * @param server started only when a case needs it
 */
record RedisPeers(Supplier<RedisServer> server) {
    private static final String HOST = "127.0.0.1";

    Pipe.Opener jedis() {
        return (topics, sink) -> {
            byte[][] channels = channels(topics);
            CountDownLatch listening = new CountDownLatch(channels.length);
            BinaryJedisPubSub listener = new BinaryJedisPubSub() {
                @Override
                public void onSubscribe(byte[] channel, int count) {
                    listening.countDown();
                }

                @Override
                public void onMessage(byte[] channel, byte[] message) {
                    sink.accept(ByteBuffer.wrap(message));
                }
            };
            int port = server.get().port();
            new Thread(() -> {
                        try (Jedis subscriber = new Jedis(HOST, port)) {
                            subscriber.subscribe(listener, channels);
                        }
                    })
                    .start();
            listening.await();
            Jedis publisher = new Jedis(HOST, port);
            Pipeline pipeline = publisher.pipelined();
            return new Steps((topic, payload) -> pipeline.publish(channels[topic], payload), pipeline::sync, () -> {
                listener.unsubscribe();
                publisher.close();
            });
        };
    }

    Pipe.Opener lettuce(boolean pipelined) {
        return (topics, sink) -> {
            byte[][] channels = channels(topics);
            RedisClient client = RedisClient.create(server.get().uri());
            var subscriber = client.connectPubSub(ByteArrayCodec.INSTANCE);
            subscriber.addListener(new RedisPubSubAdapter<>() {
                @Override
                public void message(byte[] channel, byte[] message) {
                    sink.accept(ByteBuffer.wrap(message));
                }
            });
            subscriber.sync().subscribe(channels);
            var publisher = client.connect(ByteArrayCodec.INSTANCE);
            publisher.setAutoFlushCommands(!pipelined);
            var commands = publisher.async();
            return new Steps(
                    (topic, payload) -> commands.publish(channels[topic], payload),
                    pipelined ? publisher::flushCommands : () -> {},
                    client::shutdown);
        };
    }

    Pipe.Opener redisson() {
        return (topics, sink) -> {
            Config config = new Config().setCodec(org.redisson.client.codec.ByteArrayCodec.INSTANCE);
            config.useSingleServer()
                    .setAddress("redis://" + server.get().address())
                    .setSubscriptionsPerConnection(topics.size());
            RedissonClient client = Redisson.create(config);
            topics.forEach(topic -> client.getTopic(topic)
                    .addListener(byte[].class, (channel, message) -> sink.accept(ByteBuffer.wrap(message))));
            RBatch[] batch = {client.createBatch()};
            return new Steps(
                    (topic, payload) -> batch[0].getTopic(topics.get(topic)).publishAsync(payload),
                    () -> {
                        batch[0].execute();
                        batch[0] = client.createBatch();
                    },
                    client::shutdown);
        };
    }

    Pipe.Opener springData() {
        return (topics, sink) -> {
            byte[][] channels = channels(topics);
            LettuceConnectionFactory factory =
                    new LettuceConnectionFactory(HOST, server.get().port());
            factory.setPipeliningFlushPolicy(LettuceConnection.PipeliningFlushPolicy.flushOnClose());
            factory.afterPropertiesSet();
            RedisMessageListenerContainer container = container(factory, topics, sink);
            RedisConnection connection = factory.getConnection();
            List<Runnable> held = new ArrayList<>();
            return new Steps(
                    (topic, payload) -> held.add(() -> connection.publish(channels[topic], payload)),
                    () -> {
                        if (held.size() > 1) {
                            connection.openPipeline();
                        }
                        held.forEach(Runnable::run);
                        held.clear();
                        connection.closePipeline();
                    },
                    () -> {
                        container.stop();
                        connection.close();
                        factory.destroy();
                    });
        };
    }

    private static RedisMessageListenerContainer container(
            LettuceConnectionFactory factory, List<String> topics, Consumer<ByteBuffer> sink) {
        RedisMessageListenerContainer container = new RedisMessageListenerContainer();
        container.setConnectionFactory(factory);
        container.setTaskExecutor(new SyncTaskExecutor());
        container.addMessageListener(
                (message, pattern) -> sink.accept(ByteBuffer.wrap(message.getBody())),
                topics.stream().map(ChannelTopic::new).toList());
        container.afterPropertiesSet();
        container.start();
        return container;
    }

    private static byte[][] channels(List<String> topics) {
        return topics.stream().map(topic -> topic.getBytes(UTF_8)).toArray(byte[][]::new);
    }
}
