package dev.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.zip.CRC32;

/** A place in a log, to resume after in any process. Its text is opaque and URL-safe. */
public final class MessageId {
    private static final byte VERSION = 1;
    private static final int HEADER = 1 + 2 * Integer.BYTES;
    private static final int MAX_TEXT = 2048;

    private final Position position;

    MessageId(Position position) {
        this.position = position;
    }

    /**
     * Reads the text of an id, ignoring white space around it.
     *
     * @throws PubSubException if the text is not an id, or was cut or altered
     */
    public static MessageId parse(String text) {
        byte[] bytes = decode(text.strip());
        int end = bytes.length - Integer.BYTES;
        ByteBuffer fields = ByteBuffer.wrap(bytes);
        if (end < HEADER || fields.getInt(end) != checksum(bytes, end)) {
            throw malformed(text, "it is cut short, altered or not an id at all");
        }
        if (fields.get() != VERSION) {
            throw malformed(text, "it is of a newer release");
        }
        int slice = fields.getInt();
        int offset = fields.getInt();
        if (slice < 0 || offset < 0) {
            throw malformed(text, "its place is out of range");
        }
        return new MessageId(new Position(new String(bytes, HEADER, end - HEADER, UTF_8), slice, offset));
    }

    Position position() {
        return position;
    }

    /** The text that {@link #parse} reads. */
    @Override
    public String toString() {
        byte[] entry = position.entry().getBytes(UTF_8);
        ByteBuffer fields = ByteBuffer.allocate(HEADER + entry.length + Integer.BYTES);
        fields.put(VERSION).putInt(position.slice()).putInt(position.offset()).put(entry);
        // Without a checksum, an id cut short in a file could name another place and skip messages silently.
        fields.putInt(checksum(fields.array(), fields.position()));
        return Base64.getUrlEncoder().withoutPadding().encodeToString(fields.array());
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof MessageId id && position.equals(id.position);
    }

    @Override
    public int hashCode() {
        return position.hashCode();
    }

    private static byte[] decode(String text) {
        if (text.length() > MAX_TEXT) {
            throw malformed(text, "it is too long");
        }
        try {
            return Base64.getUrlDecoder().decode(text);
        } catch (IllegalArgumentException e) {
            throw malformed(text, "it is cut short or has a character that no id has");
        }
    }

    private static int checksum(byte[] bytes, int length) {
        CRC32 crc = new CRC32();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }

    private static PubSubException malformed(String text, String why) {
        return new PubSubException("Cannot read the message id " + Text.quote(text) + ": " + why);
    }
}
