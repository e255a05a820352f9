package dev.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.spi.Slice;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The golden files follow docs/formats.md. Every later release must read them, so they never change. */
class StoredFormatsTest {
    private static final String NODE = "0123456789abcdef";
    private static final String MEMBER = NODE + "-00000000002a";

    @ParameterizedTest
    @EnumSource(Slice.Kind.class)
    void frame(Slice.Kind kind) throws IOException {
        byte[] frame = HexFormat.of().parseHex(golden("frame-v1-" + kind.name().toLowerCase(Locale.ROOT) + ".hex"));
        List<byte[]> payloads = List.of("hi".getBytes(UTF_8), new byte[0], new byte[] {0, -1});
        Slice slice = new Slice(NODE + "+1", 300, 2, "room:é", kind, payloads);

        assertThat(slice.encode()).isEqualTo(frame);
        assertThat(Slice.decode(ByteBuffer.wrap(frame)))
                .usingRecursiveComparison()
                .isEqualTo(slice);
    }

    @ParameterizedTest
    @CsvSource({"within, 2, 5", "end, 2147483647, 0"})
    void messageId(String name, int slice, int offset) throws IOException {
        String text = golden("message-id-v1-" + name + ".txt");
        MessageId id = new MessageId(new Position("1700000000000-7", slice, offset));

        assertThat(id).hasToString(text).isEqualTo(MessageId.parse(text));
    }

    @Test
    void leaseId() throws IOException {
        String text = golden("lease-id-v1.txt");
        Identity identity = new Identity(Map.of(), Instant.EPOCH, Duration.ofSeconds(15));

        assertThat(identity.leaseId(NODE, 26)).isEqualTo(text);
        assertThat(Identity.beatOf(text)).contains(Duration.ofSeconds(3));
    }

    @Test
    void hints() throws IOException {
        assertPinned(new Hint(MEMBER, golden("lease-id-v1.txt")), "hint-v1-put.txt");
        assertPinned(new Hint(MEMBER, null), "hint-v1-part.txt");
        assertThat(Hint.decode(("wave " + MEMBER).getBytes(UTF_8))).isEmpty();
    }

    private static void assertPinned(Hint hint, String file) throws IOException {
        byte[] bytes = golden(file).getBytes(UTF_8);
        assertThat(hint.encode()).isEqualTo(bytes);
        assertThat(Hint.decode(bytes)).contains(hint);
    }

    private static String golden(String file) throws IOException {
        try (InputStream in = requireNonNull(StoredFormatsTest.class.getResourceAsStream("/golden/" + file), file)) {
            return new String(in.readAllBytes(), UTF_8).strip();
        }
    }
}
