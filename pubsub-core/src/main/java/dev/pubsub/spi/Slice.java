package dev.pubsub.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * One topic's messages from one batch. The payload arrays are shared, so nobody may change them.
 *
 * @param sender the batch's sender, or empty if unknown
 * @param sequence the batch's sequence, or 0 for a slice that is never sent twice
 * @param index its place in the batch, from 0
 * @param topic the topic
 * @param kind who gets it
 * @param payloads the messages, in order
 */
public record Slice(String sender, long sequence, int index, String topic, Kind kind, List<byte[]> payloads) {
    private static final byte MAGIC = (byte) 0xB5;
    private static final byte VERSION = 1;
    private static final Kind[] KINDS = Kind.values();

    /** Who gets a slice. The order of the constants is part of the stored format. */
    public enum Kind {
        /** Ordinary messages, which the sender has already delivered to its own subscribers. */
        MESSAGES,
        /** Messages that the sender's own subscribers get from the backend too. */
        LOG_ONLY,
        /** Hints that members of the topic changed. They never reach a dispatcher. */
        PRESENCE
    }

    /** The slice as a frame, for a backend that carries bytes. */
    @SuppressWarnings("EnumOrdinal") // A golden frame pins the order.
    public byte[] encode() {
        byte[] senderBytes = sender.getBytes(UTF_8);
        byte[] topicBytes = topic.getBytes(UTF_8);
        int size = 3 + size(senderBytes) + size(sequence) + size(index) + size(topicBytes) + size(payloads.size());
        for (byte[] payload : payloads) {
            size += size(payload);
        }
        ByteBuffer frame = ByteBuffer.allocate(size).put(MAGIC).put(VERSION).put((byte) kind.ordinal());
        put(frame, senderBytes);
        put(frame, sequence);
        put(frame, index);
        put(frame, topicBytes);
        put(frame, payloads.size());
        for (byte[] payload : payloads) {
            put(frame, payload);
        }
        return frame.array();
    }

    /**
     * Reads the frame that fills the rest of the buffer, copying what it keeps.
     *
     * @throws IllegalArgumentException if it is not one whole frame of a known version
     */
    public static Slice decode(ByteBuffer frame) {
        try {
            require(frame.get() == MAGIC, "it does not start as one");
            byte version = frame.get();
            if (version != VERSION) {
                throw malformed("its version is " + version + ", and this release reads " + VERSION);
            }
            int kind = frame.get();
            require(kind >= 0 && kind < KINDS.length, "its kind is unknown");
            String sender = new String(bytes(frame), UTF_8);
            long sequence = number(frame);
            long index = number(frame);
            require(index < Integer.MAX_VALUE, "its index is out of range");
            String topic = new String(bytes(frame), UTF_8);
            int count = length(frame);
            List<byte[]> payloads = new ArrayList<>(count);
            for (int i = 0; i < count; i++) {
                payloads.add(bytes(frame));
            }
            require(!frame.hasRemaining(), "bytes follow its end");
            return new Slice(sender, sequence, (int) index, topic, KINDS[kind], payloads);
        } catch (BufferUnderflowException e) {
            throw malformed("it is cut short");
        }
    }

    private static int size(byte[] bytes) {
        return size(bytes.length) + bytes.length;
    }

    private static int size(long number) {
        return (70 - Long.numberOfLeadingZeros(number | 1)) / 7;
    }

    private static void put(ByteBuffer frame, byte[] bytes) {
        put(frame, bytes.length);
        frame.put(bytes);
    }

    private static void put(ByteBuffer frame, long number) {
        long rest = number;
        for (; rest >= 0x80; rest >>>= 7) {
            frame.put((byte) (rest | 0x80));
        }
        frame.put((byte) rest);
    }

    private static byte[] bytes(ByteBuffer frame) {
        byte[] bytes = new byte[length(frame)];
        frame.get(bytes);
        return bytes;
    }

    /** Checked against what is left, so that a false length allocates nothing. */
    private static int length(ByteBuffer frame) {
        long length = number(frame);
        require(length <= frame.remaining(), "it is cut short");
        return (int) length;
    }

    private static long number(ByteBuffer frame) {
        long number = 0;
        for (int shift = 0; shift < 63; shift += 7) {
            byte next = frame.get();
            number |= (long) (next & 0x7F) << shift;
            if (next >= 0) {
                return number;
            }
        }
        throw malformed("a number in it is too long");
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw malformed(otherwise);
        }
    }

    private static IllegalArgumentException malformed(String why) {
        return new IllegalArgumentException("not a pubsub frame: " + why);
    }
}
