package dev.pubsub.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.live.bson.ValueKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.bson.BsonDocument;
import org.bson.BsonInt32;

class DiffTest {

    private static Row row(int id, int value) {
        BsonInt32 key = new BsonInt32(id);
        return new Row(
                ValueKey.of(key), null, Documents.raw(new BsonDocument("_id", key).append("v", new BsonInt32(value))));
    }

    /** Applies the edits to a copy, and counts the moves. */
    private static int replay(List<Row> before, List<Row> after) {
        List<Row> list = new ArrayList<>(before);
        int[] moves = {0};
        boolean any = Diff.between(before, after, new Diff.Edits() {
            @Override
            public void added(Row row, int index) {
                list.add(index, row);
            }

            @Override
            public void changed(Row old, Row now) {
                assertThat(now).isNotEqualTo(old);
                list.set(list.indexOf(old), now);
            }

            @Override
            public void moved(Row row, int from, int to) {
                assertThat(list.remove(from)).isEqualTo(row);
                assertThat(to).isNotEqualTo(from);
                list.add(to, row);
                moves[0]++;
            }

            @Override
            public void removed(Row row) {
                assertThat(list.remove(row)).isTrue();
            }
        });
        assertThat(list).isEqualTo(after);
        assertThat(any).isEqualTo(!before.equals(after));
        return moves[0];
    }

    @Property(tries = 500)
    void editsTurnAnyListIntoAnyOther(@ForAll long seed) {
        Random random = new Random(seed);
        Supplier<List<Row>> rows = () -> random.ints(random.nextInt(15), 0, 12)
                .distinct()
                .mapToObj(id -> row(id, random.nextInt(2)))
                .toList();
        replay(rows.get(), rows.get());
    }

    @Property(tries = 100)
    void oneRowThatMovesIsOneMove(@ForAll @IntRange(max = 19) int from, @ForAll @IntRange(max = 19) int to) {
        List<Row> before = IntStream.range(0, 20).mapToObj(id -> row(id, 0)).toList();
        List<Row> after = new ArrayList<>(before);
        after.remove(from);
        after.add(to, row(from, 1));
        assertThat(replay(before, after)).isEqualTo(from == to ? 0 : 1);
    }
}
