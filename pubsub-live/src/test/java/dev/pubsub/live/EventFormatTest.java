package dev.pubsub.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pubsub.Message;
import dev.pubsub.live.Event.Op;
import dev.pubsub.live.bson.ValueKey;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.Test;

/** The golden file holds events of version 1, which every later release must read. */
class EventFormatTest {
    private static final Path GOLDEN = Path.of("src/test/resources/events-v1.tsv");
    private static final BsonFormat FORMAT = new BsonFormat("shop", "orders");

    private static Map<String, Event> events() {
        ValueKey id = ValueKey.of(new BsonInt64(7));
        BsonDocument before = BsonDocument.parse("{_id: NumberLong(7), state: 'new'}");
        BsonDocument after = BsonDocument.parse("{_id: NumberLong(7), state: 'paid'}");
        BsonDocument update = BsonDocument.parse("{$set: {state: 'paying'}}");
        return Map.of(
                "insert",
                new Event(Op.INSERT, "node", id, List.of(), null, null, false, null, List.of()),
                "update",
                new Event(
                        Op.UPDATE,
                        "node",
                        id,
                        List.of("state"),
                        after,
                        before,
                        false,
                        null,
                        List.of("a::orders", "b::orders")),
                "remove",
                new Event(Op.REMOVE, "node", id, List.of(), null, null, false, null, List.of()),
                "synthetic",
                new Event(Op.UPDATE, "node", id, List.of("state"), null, null, true, update, List.of()),
                "hint",
                Event.hint(Op.HINT, "node", id),
                "retract",
                Event.hint(Op.RETRACT, "node", id),
                "requery",
                Event.control(Op.REQUERY, "node"),
                "goodbye",
                Event.control(Op.GOODBYE, "node"));
    }

    @Test
    void eventsAreWrittenAndReadAsInTheGoldenFile() throws IOException {
        List<String> lines = Files.readAllLines(GOLDEN);
        assertThat(lines).hasSameSizeAs(events().keySet());
        for (String line : lines) {
            String[] columns = line.split("\t", -1);
            Event event = events().get(columns[0]);
            byte[] payload = HexFormat.of().parseHex(columns[2]);
            assertThat(FORMAT.encode(event)).as(columns[0]).isEqualTo(payload);
            assertThat(FORMAT.decode(Message.of("orders", payload))).isEqualTo(event);
            assertThat(BsonDocument.parse(columns[1])).isEqualTo(new RawBsonDocument(payload));
        }
    }

    @Test
    void toAReaderThatKnowsNoHintsOneIsAnotherCollectionsEvent() {
        BsonDocument hint = Documents.parse(new RawBsonDocument(FORMAT.encode(events().get("hint"))));
        hint.remove("hint");
        ByteBuffer rest = Documents.bytes(hint);
        byte[] payload = new byte[rest.remaining()];
        rest.get(payload);

        assertThat(FORMAT.decode(Message.of("orders", payload))).isNull();
    }

    @Test
    void aLaterVersionIsNotMisread() {
        byte[] payload = FORMAT.encode(events().get("insert"));
        payload[7] = 2;
        assertThatThrownBy(() -> FORMAT.decode(Message.of("orders", payload))).hasMessageContaining("version is 2");
    }
}
