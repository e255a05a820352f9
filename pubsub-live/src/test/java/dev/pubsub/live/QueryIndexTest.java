package dev.pubsub.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.live.bson.Equality;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Test;

class QueryIndexTest {
    private final QueryIndex<Integer> index = new QueryIndex<>();

    private Set<Integer> visited(String document) {
        Set<Integer> visited = new HashSet<>(index.unindexed());
        index.visit(new Version(BsonDocument.parse(document)), visited::add);
        return visited;
    }

    @Test
    void aDocumentVisitsFewOfTenThousandQueriesThoughAllShareACondition() {
        for (int user = 0; user < 10_000; user++) {
            index.add(user, Equality.of(BsonDocument.parse("{state: 'open', user: " + user + "}")));
        }
        assertThat(visited("{_id: 1, state: 'open', user: [77.0, 5000]}"))
                .contains(77, 5000)
                .hasSizeLessThanOrEqualTo(3);
        IntStream.range(0, 10_000).forEach(index::remove);
        assertThat(visited("{_id: 1, state: 'open', user: 77}")).isEmpty();
        assertThat(index.all()).isEmpty();
    }
}
