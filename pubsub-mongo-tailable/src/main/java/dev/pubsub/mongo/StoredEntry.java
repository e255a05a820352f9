package dev.pubsub.mongo;

import dev.pubsub.spi.Slice;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.bson.BsonBinaryReader;
import org.bson.BsonObjectId;
import org.bson.BsonString;
import org.bson.BsonType;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * A document from the log, which anybody may have written. The server has checked that it is BSON; fields may come in
 * any order, and unknown ones are ignored. Slices are decoded on demand, and payloads only for wanted topics.
 */
final class StoredEntry {
    private static final String RECORD_ID = "$recordId";
    private static final int ABSENT = -1;
    private static final Contents NOTHING = new Contents(List.of(), null);

    private final ByteBuffer bytes;
    private final @Nullable String id;
    private long recordId;
    private boolean foreign = true;
    private long version;
    private @Nullable String sender = "";
    private long sequence;
    private int slicesAt = ABSENT;

    StoredEntry(RawBsonDocument document) {
        bytes = document.getByteBuffer().asNIO().slice().order(ByteOrder.LITTLE_ENDIAN);
        BsonValue key = null;
        long nonce = 0;
        try (BsonBinaryReader reader = readerAt(0)) {
            while (reader.readBsonType() != BsonType.END_OF_DOCUMENT) {
                switch (reader.readName()) {
                    case Fields.ID -> key = key(reader);
                    case Fields.NONCE -> nonce = number(reader);
                    case Fields.SENDER -> sender = string(reader);
                    case Fields.SEQUENCE -> sequence = number(reader);
                    case Fields.SLICES -> slicesAt = skipArray(reader);
                    case Fields.VERSION -> {
                        foreign = false;
                        version = number(reader);
                    }
                    case RECORD_ID -> recordId = number(reader);
                    default -> reader.skipValue();
                }
            }
        }
        id = EntryId.of(key, nonce);
    }

    /** Whether it can be found again, and so can be a place in the log. */
    boolean hasId() {
        return id != null;
    }

    String id() {
        return Objects.requireNonNull(id);
    }

    boolean is(String id) {
        return id.equals(this.id);
    }

    /** Rises along the log, but only on one member and in one life of the collection. */
    long recordId() {
        return recordId;
    }

    int size() {
        return bytes.limit();
    }

    boolean isForeign() {
        return foreign;
    }

    Contents read(Predicate<String> wanted) {
        if (foreign) {
            return NOTHING;
        }
        try {
            return new Contents(slices(wanted), null);
        } catch (Damaged e) {
            return new Contents(List.of(), e.getMessage());
        }
    }

    private List<Slice> slices(Predicate<String> wanted) throws Damaged {
        if (version != Fields.CURRENT_VERSION) {
            throw new Damaged("its version is " + (version < 0 ? "not a number" : version) + ", and this release reads "
                    + Fields.CURRENT_VERSION);
        }
        require(id != null, "its _id is neither an ObjectId nor a short string");
        require(sequence >= 0, "its sequence is not a whole number");
        require(slicesAt != ABSENT, "it has no array of slices");
        List<Slice> slices = new ArrayList<>();
        try (BsonBinaryReader reader = readerAt(slicesAt)) {
            for (int index = 0; reader.readBsonType() != BsonType.END_OF_DOCUMENT; index++) {
                require(reader.getCurrentBsonType() == BsonType.DOCUMENT, "a slice is not a document");
                reader.skipName();
                Slice slice = slice(reader, index, wanted);
                if (slice != null) {
                    slices.add(slice);
                }
            }
        }
        return slices;
    }

    private @Nullable Slice slice(BsonBinaryReader reader, int index, Predicate<String> wanted) throws Damaged {
        String topic = null;
        Slice.Kind kind = Slice.Kind.MESSAGES;
        int messagesAt = ABSENT;
        reader.readStartDocument();
        while (reader.readBsonType() != BsonType.END_OF_DOCUMENT) {
            switch (reader.readName()) {
                case Fields.TOPIC -> topic = string(reader);
                case Fields.KIND -> kind = kind(string(reader));
                case Fields.MESSAGES -> messagesAt = skipArray(reader);
                default -> reader.skipValue();
            }
        }
        reader.readEndDocument();
        if (topic == null || topic.isEmpty()) {
            throw new Damaged("a slice has no topic");
        }
        if (sender == null) {
            throw new Damaged("its sender is not a string");
        }
        require(messagesAt != ABSENT, "a slice has no array of messages");
        // Nodes drop repeats by sender and sequence, so writers without a name must not share one count.
        return wanted.test(topic)
                ? new Slice(sender, sender.isEmpty() ? 0 : sequence, index, topic, kind, payloads(messagesAt))
                : null;
    }

    /** Walks the bytes itself, as the driver's reader would turn each payload into a {@code String}. */
    private List<byte[]> payloads(int arrayAt) throws Damaged {
        List<byte[]> payloads = new ArrayList<>();
        int at = arrayAt + Integer.BYTES;
        for (byte type = bytes.get(at++); type != 0; type = bytes.get(at++)) {
            boolean text = type == BsonType.STRING.getValue();
            require(text || type == BsonType.BINARY.getValue(), "a message is neither a string nor binary data");
            while (bytes.get(at) != 0) {
                at++;
            }
            int length = bytes.getInt(at + 1);
            at += 1 + Integer.BYTES;
            // A string counts the NUL that follows it; binary data does not count the subtype before it.
            byte[] payload = new byte[text ? length - 1 : length];
            bytes.get(text ? at : at + 1, payload);
            payloads.add(payload);
            at += payload.length + 1;
        }
        return payloads;
    }

    /** A reader inside the document or array that starts there. Its positions count from the start of the entry. */
    private BsonBinaryReader readerAt(int start) {
        BsonBinaryReader reader = new BsonBinaryReader(bytes.duplicate().position(start));
        reader.readStartDocument();
        return reader;
    }

    private static Slice.Kind kind(@Nullable String name) throws Damaged {
        for (Slice.Kind kind : Slice.Kind.values()) {
            if (Fields.nameOf(kind).equals(name)) {
                return kind;
            }
        }
        throw new Damaged("a slice is of an unknown kind");
    }

    private static @Nullable BsonValue key(BsonBinaryReader reader) {
        if (reader.getCurrentBsonType() == BsonType.OBJECT_ID) {
            return new BsonObjectId(reader.readObjectId());
        }
        String text = string(reader);
        return text == null ? null : new BsonString(text);
    }

    private static @Nullable String string(BsonBinaryReader reader) {
        if (reader.getCurrentBsonType() == BsonType.STRING) {
            return reader.readString();
        }
        reader.skipValue();
        return null;
    }

    /** Takes any of the types that other languages write a whole number as. */
    private static long number(BsonBinaryReader reader) {
        return switch (reader.getCurrentBsonType()) {
            case INT32 -> reader.readInt32();
            case INT64 -> reader.readInt64();
            case DOUBLE -> {
                double number = reader.readDouble();
                yield number == Math.rint(number) ? (long) number : ABSENT;
            }
            default -> {
                reader.skipValue();
                yield ABSENT;
            }
        };
    }

    private static int skipArray(BsonBinaryReader reader) {
        int start = reader.getCurrentBsonType() == BsonType.ARRAY
                ? reader.getBsonInput().getPosition()
                : ABSENT;
        reader.skipValue();
        return start;
    }

    private static void require(boolean holds, String otherwise) throws Damaged {
        if (!holds) {
            throw new Damaged(otherwise);
        }
    }

    /**
     * What an entry holds.
     *
     * @param slices the wanted ones; none if it is damaged or foreign
     * @param damage why it cannot be read, or null
     */
    record Contents(List<Slice> slices, @Nullable String damage) {}

    private static final class Damaged extends Exception {
        private static final long serialVersionUID = 1;

        Damaged(String why) {
            super(why);
        }
    }
}
