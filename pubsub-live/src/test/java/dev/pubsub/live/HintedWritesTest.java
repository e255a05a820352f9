package dev.pubsub.live;

import static org.awaitility.Awaitility.await;

import dev.pubsub.live.bson.ValueKey;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import org.bson.BsonInt32;
import org.junit.jupiter.api.Test;

class HintedWritesTest {
    private final HintedWrites writes = new HintedWrites(Duration.ofMillis(1));

    /** On a route with no registry, nothing tells of a writer's death. */
    @Test
    void aWriteThatIsNeverAnnouncedIsNotKeptForEver() {
        Reference<ValueKey> abandoned = new WeakReference<>(hint("dead"));

        await().atMost(Duration.ofSeconds(30)).until(() -> {
            hint("alive");
            System.gc();
            return abandoned.get() == null;
        });
    }

    private ValueKey hint(String writer) {
        ValueKey id = ValueKey.of(new BsonInt32(1));
        writes.hearing(null, Event.hint(Event.Op.HINT, writer, id));
        return id;
    }
}
