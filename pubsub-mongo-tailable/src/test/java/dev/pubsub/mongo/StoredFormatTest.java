package dev.pubsub.mongo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Interest;
import dev.pubsub.spi.Registry;
import dev.pubsub.spi.Registry.Lease;
import dev.pubsub.spi.Registry.Row;
import dev.pubsub.spi.Slice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The golden files are what version 1 stored. Every later release must read them, so they never change. */
class StoredFormatTest {
    private static final Instant SINCE = Instant.parse("2027-01-01T12:00:00Z");
    private static final List<Slice.Kind> KINDS = List.of(Slice.Kind.values());

    private final long seed = Long.getLong("seed", System.nanoTime());
    private final Random random = new Random(seed);

    @BeforeEach
    void printSeed() {
        System.out.println("-Dseed=" + seed);
    }

    @Test
    void goldenEntry() throws IOException {
        Batch batch = new Batch(
                "node",
                7,
                List.of(
                        slice(0, "user:123", Slice.Kind.MESSAGES, "héllo".getBytes(UTF_8), new byte[0], new byte[] {-1
                        }),
                        slice(1, "audit", Slice.Kind.LOG_ONLY, new byte[] {'a', 0}),
                        slice(2, "room", Slice.Kind.PRESENCE, new byte[] {'m'})));
        RawBsonDocument golden = golden("entry");

        assertThat(bytes(EntryWriter.encode(batch, 255))).isEqualTo(bytes(golden));
        assertThat(new StoredEntry(golden).id()).isEqualTo("snode:7.ff");
        assertSame(new StoredEntry(golden).read(topic -> true).slices(), batch.slices());
    }

    @Test
    void goldenMarker() throws IOException {
        RawBsonDocument golden = golden("marker");
        BsonDocument written = EntryWriter.marker().decode(new BsonDocumentCodec());

        assertThat(written.put("_id", golden.get("_id")).isObjectId()).isTrue();
        assertThat(written).isEqualTo(golden);
        assertThat(new StoredEntry(golden).id()).isEqualTo("o6b37a2c00123456789abcdef.0");
        assertThat(new StoredEntry(golden).read(topic -> true)).isEqualTo(new StoredEntry.Contents(List.of(), null));
    }

    @Test
    void goldenRegistry() throws IOException {
        RegistryFormat format = new RegistryFormat("shop");
        Lease lease = new Lease("lease1", "node", Map.of("role", "api", "a.$", ""), SINCE, SINCE.plusSeconds(3));
        Row row = new Row(new Registry.Key("room 7", "lease1", "m1"), "ada", Map.of("zone", "eu"), SINCE);
        BsonDocument client = golden("client").decode(new BsonDocumentCodec());

        assertThat(RegistryFormat.decodeLease(client)).isEqualTo(lease);
        client.keySet().removeAll(List.of("lastSeen", "expires"));
        assertThat(format.encode(lease)).isEqualTo(client);
        assertThat(RegistryFormat.decodeRow(golden("member"))).isEqualTo(row);
        assertThat(format.encode(row)).isEqualTo(golden("member"));
    }

    @Test
    void anyBatchIsWrittenAsTheDriverWouldAndReadBack() {
        for (int round = 0; round < 300; round++) {
            Batch batch = randomBatch();
            RawBsonDocument written = EntryWriter.encode(batch, random.nextLong());
            BsonDocumentCodec codec = new BsonDocumentCodec();

            assertThat(bytes(new RawBsonDocument(written.decode(codec), codec))).isEqualTo(bytes(written));
            assertSame(new StoredEntry(written).read(topic -> true).slices(), batch.slices());
            assertSame(
                    new StoredEntry(written)
                            .read(topic -> topic.startsWith("a"))
                            .slices(),
                    batch.slices().stream()
                            .filter(slice -> slice.topic().startsWith("a"))
                            .toList());
        }
    }

    @Test
    void anAlteredEntryIsReadOrReportedButNeverThrows() throws IOException {
        BsonArray values = BsonArray.parse("[null, -1, 1.5, '', 'x', [], [[]], {}, true, {$date: 0}, {$minKey: 1},"
                + " {$numberDecimal: '1'}, {$binary: {base64: 'AAE=', subType: '02'}}, {$code: 'x'}]");
        int damaged = 0;
        for (int round = 0; round < 2000; round++) {
            BsonDocument document = golden("entry").decode(new BsonDocumentCodec());
            alter(document, values.get(random.nextInt(values.size())));
            StoredEntry.Contents contents =
                    new StoredEntry(new RawBsonDocument(document, new BsonDocumentCodec())).read(topic -> true);
            if (contents.damage() != null) {
                damaged++;
                assertThat(contents.slices()).isEmpty();
            }
        }
        assertThat(damaged).isBetween(500, 1999);
    }

    @Test
    void interestsMatchAsEachOfThemDoes() {
        for (int round = 0; round < 2000; round++) {
            Interests interests = new Interests();
            List<Interest> all = IntStream.range(0, random.nextInt(6))
                    .mapToObj(i -> new Interest(randomText(), random.nextBoolean()))
                    .toList();
            all.forEach(interests::add);
            String topic = randomText();

            assertThat(interests.matches(topic)).isEqualTo(all.stream().anyMatch(it -> it.matches(topic)));
        }
    }

    private void alter(BsonValue parent, BsonValue replacement) {
        List<BsonValue> children = parent instanceof BsonArray array
                ? array
                : new ArrayList<>(parent.asDocument().values());
        int place = random.nextInt(children.size());
        BsonValue child = children.get(place);
        if ((child.isArray() || child.isDocument()) && random.nextInt(4) > 0) {
            alter(child, replacement);
        } else if (parent instanceof BsonArray array) {
            array.set(place, replacement);
        } else {
            parent.asDocument().put(List.copyOf(parent.asDocument().keySet()).get(place), replacement);
        }
    }

    private Batch randomBatch() {
        List<Slice> slices = new ArrayList<>();
        for (int count = 1 + random.nextInt(12); slices.size() < count; ) {
            byte[][] payloads = new byte[1 + random.nextInt(12)][];
            for (int i = 0; i < payloads.length; i++) {
                payloads[i] = randomText().repeat(random.nextInt(200)).getBytes(UTF_8);
                if (payloads[i].length > 0 && random.nextBoolean()) {
                    payloads[i][random.nextInt(payloads[i].length)] = (byte) random.nextInt();
                }
            }
            slices.add(slice(slices.size(), randomText() + "€", KINDS.get(random.nextInt(3)), payloads));
        }
        return new Batch("node", 7, slices);
    }

    private String randomText() {
        List<String> letters = List.of("a", "b", "\0", "é", "😀");
        return String.join(
                "",
                random.ints(random.nextInt(4), 0, letters.size())
                        .mapToObj(letters::get)
                        .toList());
    }

    private static Slice slice(int index, String topic, Slice.Kind kind, byte[]... payloads) {
        return new Slice("node", 7, index, topic, kind, List.of(payloads));
    }

    private static void assertSame(List<Slice> actual, List<Slice> expected) {
        assertThat(frames(actual)).isEqualTo(frames(expected));
    }

    private static List<String> frames(List<Slice> slices) {
        return slices.stream().map(Slice::encode).map(HexFormat.of()::formatHex).toList();
    }

    private static byte[] bytes(RawBsonDocument document) {
        byte[] bytes = new byte[document.getByteBuffer().remaining()];
        document.getByteBuffer().get(bytes);
        return bytes;
    }

    private static RawBsonDocument golden(String name) throws IOException {
        return RawBsonDocument.parse(Files.readString(Path.of("src/test/resources/golden", name + "-v1.json")));
    }
}
