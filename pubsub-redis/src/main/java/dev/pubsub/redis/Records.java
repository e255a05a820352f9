package dev.pubsub.redis;

import dev.pubsub.spi.Registry;
import dev.pubsub.spi.Registry.Lease;
import dev.pubsub.spi.Registry.Row;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Leases and rows as bytes: a version, a time, then strings, of which all but the first few are metadata. */
final class Records {
    private static final byte VERSION = 1;
    private static final int HEADER = 1 + Long.BYTES;

    private record Fields(Instant since, List<String> texts, Map<String, String> metadata) {}

    private Records() {}

    static byte[] encode(Lease lease) {
        return encode(new Fields(lease.since(), List.of(lease.id(), lease.nodeId()), lease.metadata()));
    }

    static byte[] encode(Row row) {
        Registry.Key key = row.key();
        return encode(
                new Fields(row.since(), List.of(key.topic(), key.lease(), key.member(), row.name()), row.metadata()));
    }

    static Lease lease(byte[] bytes, Instant lastSeen) {
        Fields fields = decode(bytes, 2);
        return new Lease(fields.texts().get(0), fields.texts().get(1), fields.metadata(), fields.since(), lastSeen);
    }

    static Row row(byte[] bytes) {
        Fields fields = decode(bytes, 4);
        List<String> texts = fields.texts();
        Registry.Key key = new Registry.Key(texts.get(0), texts.get(1), texts.get(2));
        return new Row(key, texts.get(3), fields.metadata(), fields.since());
    }

    private static byte[] encode(Fields fields) {
        List<byte[]> strings = new ArrayList<>();
        fields.texts().forEach(text -> strings.add(Request.bytes(text)));
        fields.metadata().forEach((key, value) -> strings.addAll(List.of(Request.bytes(key), Request.bytes(value))));
        int size = strings.stream().mapToInt(it -> Integer.BYTES + it.length).sum();
        ByteBuffer out = ByteBuffer.allocate(HEADER + size);
        out.put(VERSION).putLong(fields.since().toEpochMilli());
        strings.forEach(string -> out.putInt(string.length).put(string));
        return out.array();
    }

    private static Fields decode(byte[] bytes, int fixed) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        if (bytes.length < HEADER || in.get() != VERSION) {
            throw new IllegalArgumentException("its version is unknown");
        }
        Instant since = Instant.ofEpochMilli(in.getLong());
        List<String> texts = new ArrayList<>();
        while (texts.size() < fixed) {
            texts.add(string(in));
        }
        Map<String, String> metadata = new LinkedHashMap<>();
        while (in.hasRemaining()) {
            metadata.put(string(in), string(in));
        }
        return new Fields(since, texts, Collections.unmodifiableMap(metadata));
    }

    private static String string(ByteBuffer in) {
        int length = in.remaining() < Integer.BYTES ? -1 : in.getInt();
        if (length < 0 || length > in.remaining()) {
            throw new IllegalArgumentException("it is cut short");
        }
        byte[] string = new byte[length];
        in.get(string);
        return Request.text(string);
    }
}
