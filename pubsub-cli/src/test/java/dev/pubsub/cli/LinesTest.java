package dev.pubsub.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LinesTest {
    @Test
    void agreesWithTheJdkHoweverTheInputIsCut() throws IOException {
        long seed = Long.getLong("seed", System.nanoTime());
        System.out.println("seed " + seed);
        Random random = new Random(seed);
        List<String> pieces = List.of("\n", "\r", "\r\n", "a", " ", "é", "🌍", "\0");
        for (int round = 0; round < 2000; round++) {
            StringBuilder text = new StringBuilder();
            random.ints(random.nextInt(12), 0, pieces.size()).forEach(piece -> text.append(pieces.get(piece)));
            InputStream dribble = new ByteArrayInputStream(text.toString().getBytes(UTF_8)) {
                @Override
                public synchronized int read(byte[] into, int offset, int length) {
                    return super.read(into, offset, 1 + random.nextInt(4));
                }
            };
            assertThat(readAll(dribble, 100))
                    .as("seed %d", seed)
                    .isEqualTo(text.toString().lines().toList());
        }
    }

    @Test
    void aLineMayReachTheLimitButNotPassIt() throws IOException {
        String longest = "x".repeat(200_000);
        assertThat(readAll(stream(longest + "\r\nend"), longest.length())).containsExactly(longest, "end");
        assertThatThrownBy(() -> readAll(stream(longest + "x"), longest.length()))
                .hasMessageContaining("longer than 200000 bytes");
    }

    private static InputStream stream(String text) {
        return new ByteArrayInputStream(text.getBytes(UTF_8));
    }

    private static List<String> readAll(InputStream in, int limit) throws IOException {
        Lines lines = new Lines(in, limit, () -> {});
        List<String> all = new ArrayList<>();
        for (byte[] line = lines.next(); line != null; line = lines.next()) {
            all.add(new String(line, UTF_8));
        }
        return all;
    }
}
