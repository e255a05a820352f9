package dev.pubsub.mongo;

import static dev.pubsub.mongo.Probe.await;
import static dev.pubsub.mongo.Probe.texts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Log.Page;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.bson.Document;
import org.junit.jupiter.api.Test;

class LogReaderTest {
    private static final int ALL = 1 << 20;

    private final String namespace = Servers.freshNamespace();
    private final String uri = Servers.uri(namespace);

    @Test
    void readsExactlyTheStretch() {
        try (Probe probe = new Probe(uri)) {
            String start = probe.mark();
            probe.send("t", "a");
            String a = probe.mark();
            probe.send("t", "b", "c");
            String b = probe.mark();
            probe.send("t", "later");

            assertThat(await(probe.link.log().oldest())).isEqualTo(start);
            assertThat(texts(probe.read(start, b, ALL))).containsExactly("a", "b", "c");
            assertThat(texts(probe.read(start, b, 1))).containsExactly("a");
            assertThat(texts(await(probe.link.log().read(a, true, b, ALL)))).containsExactly("a", "b", "c");
            assertThat(texts(await(probe.link.log().read(b, true, b, ALL)))).containsExactly("b", "c");
            assertThat(probe.read(a, b, ALL).gap()).isNull();
            assertThat(probe.read(b, a, ALL).entries()).isEmpty();
        }
    }

    @Test
    void textThatNamesNoEntryIsAGapAndReadingGoesOn() {
        try (Probe probe = new Probe(uri)) {
            probe.send("t", "a");
            String end = probe.mark();
            for (String from : List.of("", ".", "s.", "o12.0", "1700-3", "s{$gt: ''}.0", "s\0.0", end + "0")) {
                Page page = probe.read(from, end, ALL);
                assertThat(page.gap()).as(from).contains("another log");
                assertThat(texts(page)).containsExactly("a");
            }
        }
    }

    @Test
    void nothingNewerThanAnEndThatIsGoneIsRead() {
        try (Probe probe = new Probe(uri + "&logSize=4096")) {
            String start = probe.mark();
            probe.send("t", "a");
            String end = probe.mark();
            IntStream.range(0, 8).forEach(i -> probe.send("t", "x".repeat(1000)));

            Page page = probe.read(start, end, ALL);
            assertThat(page.gap()).contains("rolled past");
            assertThat(page.entries()).isEmpty();
        }
    }

    @Test
    void aPageEndsBeforeDamageAndTheNextStartsWithItsGap() {
        try (Probe probe = new Probe(uri)) {
            String start = probe.mark();
            probe.send("t", "a");
            Servers.log(namespace).insertOne(Document.parse("{_id: 1, pubsub: 1, slices: []}"));
            probe.send("t", "b");
            Servers.log(namespace).insertOne(Document.parse("{foreign: true}"));
            probe.send("t", "c");
            Servers.log(namespace).insertOne(Document.parse("{pubsub: 1}"));

            List<Page> pages = probe.pages(start, probe.mark(), ALL);
            assertThat(pages).map(Probe::texts).containsExactly(List.of("a"), List.of("b", "c"), List.of());
            assertThat(pages).map(page -> page.gap() != null).containsExactly(false, true, true);
            assertThat(probe.skips).hasSize(1);
        }
    }

    @Test
    void aParkedCursorThatWasOverrunGivesAGapAndNeverAHole() {
        try (Probe probe = new Probe(uri + "&logSize=4096")) {
            String start = probe.mark();
            probe.send("t", "first");
            String first = probe.mark();
            assertThat(texts(probe.read(start, first, ALL))).containsExactly("first");
            IntStream.range(0, 8).forEach(i -> probe.send("t", i + "x".repeat(1000)));

            Page page = probe.read(first, probe.mark(), ALL);
            assertThat(page.gap()).contains("rolled past");
            assertThat(texts(page)).map(text -> text.charAt(0)).containsExactly('5', '6', '7');
        }
    }

    @Test
    void refusedRepeatsDoNotThrowOffTheSearchForAPlace() {
        try (Probe probe = new Probe(uri)) {
            List<String> ids = new ArrayList<>();
            for (int i = 0; i < 20; i++) {
                Batch batch = probe.batch("t", "m" + i);
                IntStream.range(0, 3).forEach(copy -> await(probe.link.broadcast(batch)));
                ids.add(probe.mark());
            }
            for (int i = 18; i >= 0; i--) {
                assertThat(texts(probe.read(ids.get(i), ids.get(19), 1))).containsExactly("m" + (i + 1));
            }
        }
    }

    @Test
    void aLargeLogOpensInTimeAndTwoReplaysScanItOnceEach() {
        int count = 200_000;
        try (Commands commands = new Commands();
                Probe probe = new Probe(commands.adapter(namespace))) {
            String start = probe.mark();
            Servers.log(namespace)
                    .insertMany(IntStream.range(0, count)
                            .mapToObj(i -> new Document("pubsub", 1)
                                    .append(
                                            "slices",
                                            List.of(new Document("topic", "t").append("messages", List.of("" + i)))))
                            .toList());
            String end = probe.mark();

            String[] at = {start, start};
            int[] next = {0, 0};
            while (!at[1].equals(end)) {
                for (int replay = 0; replay < 2; replay++) {
                    Page page = probe.read(at[replay], end, 256 << 10);
                    List<String> texts = texts(page);
                    assertThat(texts.get(0)).isEqualTo("" + next[replay]);
                    next[replay] += texts.size();
                    at[replay] = page.entries().get(page.entries().size() - 1).id();
                }
            }
            assertThat(next).containsExactly(count, count);
            assertThat(commands.count(Commands.SCAN)).isEqualTo(2);

            long before = System.nanoTime();
            assertThat(probe.listen("").mark()).isEqualTo(end);
            assertThat(Duration.ofNanos(System.nanoTime() - before)).isLessThan(Duration.ofSeconds(6));
            assertThat(probe.received).isEmpty();
        }
    }
}
