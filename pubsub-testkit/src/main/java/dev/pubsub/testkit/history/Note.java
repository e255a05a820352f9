package dev.pubsub.testkit.history;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * A message of the workload. Its bytes follow from its two numbers, so nothing has to remember what was sent.
 *
 * @param stream one writer's messages to one topic, which is what has an order
 * @param number its place in the stream, from 1
 */
record Note(int stream, int number) {
    static final List<String> TOPICS = List.of("a:0", "a:1", "a:2", "a:3", "b:0", "b:1", "b:2", "b:3");
    static final int NODES = 3;
    static final int WRITERS = 2 * NODES;
    static final int STREAMS = WRITERS * TOPICS.size();
    private static final int HEADER = 2 * Integer.BYTES;

    static int stream(int writer, int topic) {
        return writer * TOPICS.size() + topic;
    }

    static int topicOf(int stream) {
        return stream % TOPICS.size();
    }

    static int nodeOf(int stream) {
        return stream / TOPICS.size() % NODES;
    }

    /** Empty unless these are exactly a note's bytes. */
    static Optional<Note> decode(ByteBuffer payload) {
        if (payload.remaining() < HEADER) {
            return Optional.empty();
        }
        Note note = new Note(payload.getInt(0), payload.getInt(Integer.BYTES));
        boolean known = note.stream >= 0 && note.stream < STREAMS && note.number > 0;
        return known && payload.equals(ByteBuffer.wrap(note.encode())) ? Optional.of(note) : Optional.empty();
    }

    byte[] encode() {
        int mix = (int) (scrambled() >>> 40);
        byte[] payload = new byte[HEADER + (mix % 61 == 0 ? mix % 700 : mix % 40)];
        Arrays.fill(payload, (byte) mix);
        return ByteBuffer.wrap(payload).putInt(stream).putInt(number).array();
    }

    String topic() {
        return TOPICS.get(topicOf(stream));
    }

    /** Unique to the note, never 0, and well spread in its high bits. */
    long scrambled() {
        return ((long) number * STREAMS + stream) * 0x9E3779B97F4A7C15L;
    }

    @Override
    public String toString() {
        return "#" + number + " of writer " + stream / TOPICS.size() + " (node " + nodeOf(stream) + ") on " + topic();
    }
}
