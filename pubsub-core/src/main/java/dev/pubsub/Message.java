package dev.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An immutable payload on a topic. */
public final class Message {
    private final String topic;
    private final byte[] payload;
    private final @Nullable String sender;
    private final @Nullable Position slice;
    private final int index;

    /** Takes ownership of the payload, which is message {@code index} of the slice that starts at {@code slice}. */
    Message(String topic, byte[] payload, @Nullable String sender, @Nullable Position slice, int index) {
        this.topic = topic;
        this.payload = payload;
        this.sender = sender;
        this.slice = slice;
        this.index = index;
    }

    /** One with no place in a log. The JIT cannot inline the other constructor until a {@link Position} has been made. */
    Message(String topic, byte[] payload, @Nullable String sender) {
        this.topic = topic;
        this.payload = payload;
        this.sender = sender;
        slice = null;
        index = 0;
    }

    /** A message with no sender or id, for testing a dispatcher. */
    public static Message of(String topic, byte[] payload) {
        return new Message(topic, payload.clone(), null);
    }

    /** A message of UTF-8 text with no sender or id, for testing a dispatcher. */
    public static Message of(String topic, String text) {
        return of(topic, text.getBytes(UTF_8));
    }

    /** The topic that it was broadcast to. */
    public String topic() {
        return topic;
    }

    /** A copy of the payload. */
    public byte[] bytes() {
        return payload.clone();
    }

    /** A read-only view of the payload, with no copy. */
    public ByteBuffer buffer() {
        return ByteBuffer.wrap(payload).asReadOnlyBuffer();
    }

    /** The payload as UTF-8. */
    public String text() {
        return new String(payload, UTF_8);
    }

    /** The id of the node that broadcast it. Empty on a plain route, or if its sender gave none. */
    public Optional<String> sender() {
        return Optional.ofNullable(sender);
    }

    /** Its place in the log, to resume after. Empty if it did not come through a log. */
    public Optional<MessageId> id() {
        return Optional.ofNullable(end()).map(MessageId::new);
    }

    int size() {
        return payload.length;
    }

    /** The place in the log just after this message. */
    @Nullable
    Position end() {
        return slice == null ? null : new Position(slice.entry(), slice.slice(), index + 1);
    }

    @Override
    public String toString() {
        return "Message of " + payload.length + " bytes on " + Text.quote(topic);
    }
}
