package dev.pubsub.redis;

import dev.pubsub.PubSubException;
import dev.pubsub.spi.Adapter.Capability;
import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Host;
import dev.pubsub.spi.Slice;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.IntegerOutput;
import io.lettuce.core.output.ValueOutput;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.protocol.RedisCommand;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The messages that a transaction's body has queued, which become one entry of the log.
 *
 * <p>Redis does not roll back, so an append that failed inside EXEC would leave the writes without their notification.
 * Hence the script goes whole rather than by its digest, and all else that could stop it is found out before EXEC.
 */
final class QueuedBroadcasts {
    private static final Script MAY_APPEND = new Script("may-append.lua");

    /** Declares a script that writes, so that a server that is full or read-only refuses the whole transaction. */
    private static final byte[] WRITES = Request.bytes("#!lua\n");

    /** The most that a frame adds to a message, beyond the topic and the sender. */
    private static final int FRAMING = 32;

    private final RedisAdapter adapter;
    private final Host host;
    private final List<Slice> slices = new ArrayList<>();
    private long size;

    QueuedBroadcasts(RedisAdapter adapter, Host host) {
        this.adapter = adapter;
        this.host = host;
    }

    void add(String topic, byte[] payload) {
        host.beforeAppend(topic, payload.length);
        long grown = size + payload.length + Request.bytes(topic + host.nodeId()).length + FRAMING;
        if (!slices.isEmpty() && grown > adapter.maxPayload()) {
            throw new PubSubException("Cannot broadcast to '" + topic + "' on " + adapter.server()
                    + ": the messages of one transaction may take " + adapter.maxPayload() + " bytes in all");
        }
        size = grown;
        slices.add(new Slice(host.nodeId(), 0, slices.size(), topic, Slice.Kind.LOG_ONLY, List.of(payload.clone())));
    }

    /** The commands to add to the transaction. Throws if the server would not run them. */
    List<RedisCommand<String, String, ?>> prepare(IsolatedConnection connection) {
        if (slices.isEmpty() || isPlain()) {
            return slices.stream().map(QueuedBroadcasts::publish).toList();
        }
        Appender appender = adapter.appender(0);
        List<String> topics = topics();
        connection.checkOnce(() -> eval(appender.mark()));
        connection.checkTopics(topics, () -> {
            Names names = adapter.names(0);
            return eval(MAY_APPEND.call(
                    names.logKeys(), topics.stream().map(names::channel).toList()));
        });
        return List.of(eval(appender.append(new Batch(host.nodeId(), 0, slices))));
    }

    /** Waits until a later broadcast of this thread cannot overtake these. */
    void committed() {
        topics().forEach(host::afterAppend);
    }

    private List<String> topics() {
        return slices.stream().map(Slice::topic).distinct().toList();
    }

    private boolean isPlain() {
        return adapter.capabilities().contains(Capability.PLAIN);
    }

    private static RedisCommand<String, String, ?> publish(Slice slice) {
        CommandArgs<String, String> arguments = new CommandArgs<>(StringCodec.UTF8)
                .add(Request.bytes(slice.topic()))
                .add(slice.payloads().get(0));
        return new Command<>(CommandType.PUBLISH, new IntegerOutput<>(StringCodec.UTF8), arguments);
    }

    private static RedisCommand<String, String, ?> eval(Script.Call call) {
        byte[] source = ByteBuffer.allocate(WRITES.length + call.source().length)
                .put(WRITES)
                .put(call.source())
                .array();
        CommandArgs<String, String> arguments =
                new CommandArgs<>(StringCodec.UTF8).add(source).add(call.keys().size());
        call.keys().forEach(arguments::add);
        call.arguments().forEach(arguments::add);
        return new Command<>(CommandType.EVAL, new ValueOutput<>(StringCodec.UTF8), arguments);
    }
}
