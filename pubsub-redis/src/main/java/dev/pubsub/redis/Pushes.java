package dev.pubsub.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.Slice;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import java.nio.ByteBuffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns a partition's published messages into slices. A message is a header that names the log entry, a frame, or both;
 * a frame alone belongs to the header just before it.
 *
 * <p>Only the connection's I/O thread calls it.
 */
final class Pushes extends RedisPubSubAdapter<byte[], ByteBuffer> {
    private static final Pattern HEADER = Pattern.compile("@(\\d{1,3}) ([0-9a-f]{12}-\\d{1,20}-\\d{1,20}) ");
    private static final int MAX_HEADER = 64;

    private final Names names;
    private final Epochs epochs;
    private final Receiver receiver;

    /** The last header and its entry. A batch's slices all have the same one, so it is parsed once. */
    private ByteBuffer header = ByteBuffer.allocate(0);

    private @Nullable String entry;
    private boolean framesFollow;

    Pushes(Names names, Epochs epochs, Receiver receiver) {
        this.names = names;
        this.epochs = epochs;
        this.receiver = receiver;
    }

    @Override
    public void message(byte[] channel, ByteBuffer message) {
        if (!names.owns(channel)) {
            return;
        }
        int length = header.remaining();
        boolean sameHeader = length > 0 && message.mismatch(header) == (message.remaining() == length ? -1 : length);
        if (sameHeader || readHeader(message)) {
            message.position(message.position() + header.remaining());
            framesFollow = !message.hasRemaining();
            if (!framesFollow) {
                deliver(message, channel, true);
            }
        } else if (framesFollow) {
            deliver(message, channel, false);
        } else {
            skip(channel);
        }
    }

    @Override
    public void message(byte[] pattern, byte[] channel, ByteBuffer message) {
        message(channel, message);
    }

    @Override
    public void smessage(byte[] channel, ByteBuffer message) {
        message(channel, message);
    }

    private boolean readHeader(ByteBuffer message) {
        byte[] start = new byte[Math.min(MAX_HEADER, message.remaining())];
        message.get(message.position(), start);
        Matcher parts = HEADER.matcher(new String(start, ISO_8859_1));
        if (!parts.lookingAt()) {
            return false;
        }
        header = ByteBuffer.wrap(start, 0, parts.end());
        entry = parts.group(1).equals("1") ? parts.group(2) : null;
        if (entry != null) {
            epochs.see(entry);
        }
        return true;
    }

    /** What cannot be read behind one of our headers is a loss. Without one it is somebody else's. */
    private void deliver(ByteBuffer frame, byte[] channel, boolean hadHeader) {
        if (entry == null) {
            receiver.gap("a message on Redis is in the format of a newer release");
            return;
        }
        Slice slice;
        try {
            slice = Slice.decode(frame);
        } catch (IllegalArgumentException e) {
            if (hadHeader) {
                receiver.gap("a message on Redis is damaged (" + e.getMessage() + ")");
            } else {
                skip(channel);
            }
            return;
        }
        receiver.receive(slice, entry);
    }

    private void skip(byte[] channel) {
        framesFollow = false;
        receiver.skipped("a message on the Redis channel "
                + Request.text(channel).replaceAll("\\p{Cc}", "?") + " is not ours; other programs need format=plain");
    }
}
