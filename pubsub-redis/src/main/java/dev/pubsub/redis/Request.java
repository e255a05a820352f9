package dev.pubsub.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.codec.RedisCodec;
import io.lettuce.core.output.CommandOutput;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A command of byte strings. Its reply is flattened to a list of byte strings, with numbers as digits and no nulls. */
final class Request extends Command<byte[], ByteBuffer, List<byte[]>> {

    /** Leaves a pushed message in the buffer that Lettuce read it into. */
    static final RedisCodec<byte[], ByteBuffer> CODEC = new RedisCodec<>() {
        @Override
        public byte[] decodeKey(ByteBuffer bytes) {
            return copy(bytes.duplicate());
        }

        @Override
        public ByteBuffer decodeValue(ByteBuffer bytes) {
            return bytes;
        }

        @Override
        public ByteBuffer encodeKey(byte[] key) {
            return ByteBuffer.wrap(key);
        }

        @Override
        public ByteBuffer encodeValue(ByteBuffer value) {
            return value.duplicate();
        }
    };

    /** The most that RESP adds to a string. */
    private static final int FRAMING = 16;

    private int size = 2 * FRAMING;

    Request(CommandType type) {
        super(type, new Flattened(), new CommandArgs<>(CODEC));
    }

    Request add(byte[] argument) {
        args.add(argument);
        size += argument.length + FRAMING;
        return this;
    }

    Request addAll(List<byte[]> arguments) {
        for (byte[] argument : arguments) {
            add(argument);
        }
        return this;
    }

    /** Throws if this command, which has been answered, failed. */
    void check() {
        if (exception != null) {
            throw Errors.explain(exception);
        }
        if (output.hasError()) {
            throw Errors.explain(new RedisCommandExecutionException(output.getError()));
        }
    }

    /** Lettuce's buffer starts small, and would be copied at every doubling. */
    @Override
    public void encode(ByteBuf buffer) {
        buffer.ensureWritable(size);
        super.encode(buffer);
    }

    static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    static byte[] bytes(long number) {
        return Long.toString(number).getBytes(US_ASCII);
    }

    static String text(byte[] bytes) {
        return new String(bytes, UTF_8);
    }

    static byte[] copy(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        return bytes;
    }

    private static final class Flattened extends CommandOutput<byte[], ByteBuffer, List<byte[]>> {
        Flattened() {
            super(CODEC, new ArrayList<>());
        }

        @Override
        public void set(@Nullable ByteBuffer string) {
            if (string != null) {
                output.add(copy(string));
            }
        }

        @Override
        public void set(long number) {
            output.add(bytes(number));
        }
    }
}
