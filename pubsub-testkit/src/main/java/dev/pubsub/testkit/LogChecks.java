package dev.pubsub.testkit;

import static dev.pubsub.spi.Adapter.Capability.LOG;
import static dev.pubsub.testkit.BareLink.texts;
import static dev.pubsub.testkit.BareLink.textsOf;
import static dev.pubsub.testkit.TestNode.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Log;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The contract of {@link Log} and of {@code mark}, with no core. */
@Needs(LOG)
interface LogChecks {

    @Test
    default void log_markGivesAnEmptyLogAnEntry(Testbed bed) {
        BareLink link = bed.link("t");

        String head = link.mark();

        assertThat(textsOf(link.read(oldest(link), true, head, 1000))).isEmpty();
        assertThat(link.read(head, true, head, 1)).extracting(Log.Entry::id).containsExactly(head);
    }

    @Test
    default void log_markCompletesAfterEverySliceStoredBeforeIt(Testbed bed) {
        BareLink writer = bed.link("t");
        BareLink reader = bed.link("t").listen("t");
        String unwanted = bed.beside("t", "unwanted");
        String before = reader.mark();

        for (int count = 1; count <= 10; count++) {
            writer.send("t", "wanted");
            writer.send(unwanted, "unwanted");
            String head = reader.mark();

            assertThat(reader.slices())
                    .filteredOn(slice -> slice.topic().equals("t"))
                    .hasSize(count);
            assertThat(textsOf(reader.read(before, false, head, 1000))).containsExactly("wanted", "unwanted");
            before = head;
        }
    }

    @Test
    default void log_pagesOfAnySizeGiveTheStretchThatWasPushed(Testbed bed) {
        BareLink link = bed.link("t").listen("t");
        numbers(0, 6).forEach(text -> link.send("t", text));
        link.mark();
        List<String> ids = entries(link);

        for (int maxBytes : List.of(1, 300, 1 << 20)) {
            assertThat(textsOf(link.read(ids.get(1), true, ids.get(4), maxBytes)))
                    .isEqualTo(numbers(1, 5));
            assertThat(textsOf(link.read(ids.get(1), false, ids.get(4), maxBytes)))
                    .isEqualTo(numbers(2, 5));
        }
        assertThat(textsOf(link.read(ids.get(3), true, ids.get(3), 1 << 20))).containsExactly("3");
    }

    @Test
    default void log_aPageIsRoughlyBounded(Testbed bed) {
        BareLink link = bed.link("t");
        String start = link.mark();
        for (int i = 0; i < Testbed.FILLERS; i++) {
            link.send("t", Testbed.FILLER);
        }

        Log.Page page = Wait.result(link.link().log().read(start, false, link.mark(), 2 * Testbed.FILLER.length()));

        assertThat(textsOf(page.entries()).size()).isLessThanOrEqualTo(4);
    }

    @Test
    default void log_concurrentWritersAreSeenInOneOrderLiveAndStored(Testbed bed) {
        List<BareLink> links =
                numbers(0, 4).stream().map(n -> bed.link("t").listen("t")).toList();

        Testbed.inParallel(
                4,
                writer -> numbers(writer * 25, writer * 25 + 25)
                        .forEach(text -> links.get(writer).send("t", text)));

        BareLink first = links.get(0);
        List<Log.Entry> stored = first.read(oldest(first), true, first.mark(), 1 << 20).stream()
                .filter(entry -> !entry.slices().isEmpty())
                .toList();
        assertThat(textsOf(stored)).containsExactlyInAnyOrderElementsOf(numbers(0, 100));
        for (BareLink link : links) {
            link.mark();
            assertThat(texts(link.slices())).isEqualTo(textsOf(stored));
            assertThat(entries(link))
                    .isEqualTo(stored.stream().map(Log.Entry::id).toList());
        }
    }

    @Test
    default void log_aBatchThatComesAgainIsNeitherStoredNorPushed(Testbed bed) {
        BareLink reader = bed.link("t").listen("t");
        BareLink broken = bed.link("t");
        Batch batch = broken.send("t", "once");
        broken.close();
        reader.send("t", "between");

        Wait.result(bed.link("t").link().broadcast(batch));

        String head = reader.mark();
        assertThat(texts(reader.slices())).containsExactly("once", "between");
        assertThat(textsOf(reader.read(oldest(reader), true, head, 1 << 20))).containsExactly("once", "between");
    }

    @Test
    default void log_textThatIsNoIdOfThisLogIsAGap(Testbed bed) {
        BareLink stranger = bed.elsewhere().link("t");
        stranger.send("t", "theirs");
        BareLink link = bed.link("t");
        numbers(0, 3).forEach(text -> link.send("t", text));
        String head = link.mark();
        String oldest = oldest(link);

        for (String from :
                List.of(stranger.mark(), "", "-", "+", "$", "0-0", "\0\uD83D\uDE00", "9".repeat(40), head + "x")) {
            Log.Page page = Wait.result(link.link().log().read(from, false, head, 1 << 20));

            assertThat(page.gap()).as("the gap after '%s'", from).isNotBlank();
            assertThat(page.entries()).as("the page after '%s'", from).first().returns(oldest, Log.Entry::id);
        }
    }

    @Test
    default void log_rollingOverIsAGapAndNeverYieldsEntriesPastTheEnd(Testbed bed) {
        bed.useSmallLog();
        BareLink link = bed.link("t");
        String start = link.mark();
        link.send("t", "rolled out");
        String gone = link.mark();
        String head = gone;
        for (int i = 0; i < Testbed.FILLERS; i++) {
            link.send("t", Testbed.FILLER);
            head = link.mark();
        }
        Log log = link.link().log();

        Log.Page held = Wait.result(log.read(start, false, head, 1 << 20));
        Log.Page none = Wait.result(log.read(start, false, gone, 1 << 20));

        assertThat(held.gap()).as("the gap before what is held").isNotBlank();
        assertThat(held.entries()).first().returns(oldest(link), Log.Entry::id);
        assertThat(textsOf(link.read(oldest(link), true, head, 1 << 20)).size())
                .as("how many eighths of its size the log holds")
                .isBetween(4, 10);
        assertThat(none.gap()).as("the gap in a stretch that is gone").isNotBlank();
        assertThat(none.entries()).isEmpty();
    }

    private static String oldest(BareLink link) {
        return Wait.result(link.link().log().oldest());
    }

    private static List<String> entries(BareLink link) {
        return link.pushes().stream().map(push -> String.valueOf(push.entry())).toList();
    }
}
