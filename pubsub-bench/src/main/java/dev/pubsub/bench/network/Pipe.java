package dev.pubsub.bench.network;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;

/** One publishing client and one subscribing client of a server. */
interface Pipe extends AutoCloseable {

    /** Connects both, and returns once the subscriber is listening. */
    interface Opener {
        Pipe open(List<String> topics, Consumer<ByteBuffer> sink) throws Exception;
    }

    /** Publishes to the topic at this index. It may hold the message back until {@link #flush}. */
    void publish(int topic, byte[] payload);

    /** Sends what was held back. */
    default void flush() {}

    /** Waits for the server to confirm what was sent, if sending did not. */
    default void awaitConfirmation() {}

    @Override
    void close();
}
