package dev.pubsub.mongo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Slice;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonBinarySubType;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonObjectId;
import org.bson.BsonType;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;

/**
 * Encodes a batch as one document. It writes the bytes itself, because the driver's writer takes a string only as a
 * {@code String}, which would mean decoding and encoding every payload.
 */
final class EntryWriter {
    // Upper bounds on what surrounds the users' bytes.
    private static final int BATCH_OVERHEAD = 128;
    private static final int SLICE_OVERHEAD = 72;
    private static final int MESSAGE_OVERHEAD = 17;

    private final ByteBuffer out;
    private final CharsetDecoder utf8 = UTF_8.newDecoder();
    private final CharBuffer discarded = CharBuffer.allocate(256);

    private EntryWriter(int capacity) {
        out = ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN);
    }

    static RawBsonDocument encode(Batch batch, long nonce) {
        int capacity = BATCH_OVERHEAD + 2 * batch.sender().length();
        for (Slice slice : batch.slices()) {
            capacity += SLICE_OVERHEAD + 3 * slice.topic().length();
            for (byte[] payload : slice.payloads()) {
                capacity += MESSAGE_OVERHEAD + payload.length;
            }
        }
        return new EntryWriter(capacity).write(batch, nonce);
    }

    /** An entry without slices: a cursor on an empty collection is dead, and an empty log has no place to name. */
    static RawBsonDocument marker() {
        return new RawBsonDocument(
                new BsonDocument(Fields.ID, new BsonObjectId())
                        .append(Fields.VERSION, new BsonInt32(Fields.CURRENT_VERSION))
                        .append(Fields.SLICES, new BsonArray()),
                new BsonDocumentCodec());
    }

    private RawBsonDocument write(Batch batch, long nonce) {
        int document = begin();
        // The same on every attempt, so that the server refuses a second copy.
        string(Fields.ID, batch.sender() + ":" + batch.sequence());
        field(BsonType.INT32, Fields.VERSION).putInt(Fields.CURRENT_VERSION);
        field(BsonType.INT64, Fields.NONCE).putLong(nonce);
        string(Fields.SENDER, batch.sender());
        field(BsonType.INT64, Fields.SEQUENCE).putLong(batch.sequence());
        field(BsonType.ARRAY, Fields.SLICES);
        int array = begin();
        List<Slice> slices = batch.slices();
        for (int i = 0; i < slices.size(); i++) {
            element(BsonType.DOCUMENT, i);
            slice(slices.get(i));
        }
        end(array);
        end(document);
        return new RawBsonDocument(out.array(), 0, out.position());
    }

    private void slice(Slice slice) {
        int document = begin();
        string(Fields.TOPIC, slice.topic());
        if (slice.kind() != Slice.Kind.MESSAGES) {
            string(Fields.KIND, Fields.nameOf(slice.kind()));
        }
        field(BsonType.ARRAY, Fields.MESSAGES);
        int array = begin();
        int index = 0;
        for (byte[] payload : slice.payloads()) {
            // Text is stored as a string, for people to read; the bytes are the same either way.
            if (isUtf8(payload)) {
                element(BsonType.STRING, index++);
                text(payload);
            } else {
                element(BsonType.BINARY, index++);
                out.putInt(payload.length)
                        .put(BsonBinarySubType.BINARY.getValue())
                        .put(payload);
            }
        }
        end(array);
        end(document);
    }

    private boolean isUtf8(byte[] payload) {
        ByteBuffer bytes = ByteBuffer.wrap(payload);
        utf8.reset();
        CoderResult result;
        do {
            result = utf8.decode(bytes, discarded.clear(), true);
        } while (result.isOverflow());
        return !result.isError();
    }

    private void string(String name, String value) {
        field(BsonType.STRING, name);
        text(value.getBytes(UTF_8));
    }

    private void text(byte[] bytes) {
        out.putInt(bytes.length + 1).put(bytes).put((byte) 0);
    }

    private ByteBuffer field(BsonType type, String name) {
        out.put((byte) type.getValue());
        for (int i = 0; i < name.length(); i++) {
            out.put((byte) name.charAt(i));
        }
        return out.put((byte) 0);
    }

    private void element(BsonType type, int index) {
        out.put((byte) type.getValue());
        digits(index);
        out.put((byte) 0);
    }

    private void digits(int number) {
        if (number >= 10) {
            digits(number / 10);
        }
        out.put((byte) ('0' + number % 10));
    }

    private int begin() {
        int start = out.position();
        out.putInt(0);
        return start;
    }

    private void end(int start) {
        out.put((byte) 0).putInt(start, out.position() - start);
    }
}
