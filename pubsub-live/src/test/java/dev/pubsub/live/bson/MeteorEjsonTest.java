package dev.pubsub.live.bson;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pubsub.PubSubException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.bson.BsonArray;
import org.bson.BsonBinary;
import org.bson.BsonDateTime;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The fixtures come from the npm package ejson, by way of {@code meteor/generate.js}. */
class MeteorEjsonTest {
    private static final String OID = "{$oid: '5f1d7f3e9b1e8a3c4d5e6f70'}";

    @Test
    void valuesAgreeWithMeteorBothWays() throws IOException {
        BsonValue five = new BsonInt32(5);
        assertAgree(
                "values.tsv",
                Map.ofEntries(
                        parsed("plain", "{none: null, yes: true, no: false, list: [1, [], {}, ['a']]}"),
                        entry("text", new BsonDocument("q\"\\", new BsonString("\0\037\b\f\n\r\t/é\uD83D\uDE00"))),
                        parsed(
                                "numbers",
                                "{v: [0, -7, 2147483648, 9007199254740991, 0.1, -1.5, 1e-6, 1.5e-7, 1e20, 1e21, 2e23, 5e-324]}"),
                        parsed("infinite", "{v: [NaN, Infinity, -Infinity]}"),
                        parsed("dates", "{v: [{$date: 1700000000123}, {$date: -1}]}"),
                        entry("binary", list(new BsonBinary(new byte[] {0, -5, -1, 1}), new BsonBinary(new byte[0]))),
                        parsed("regex", "{v: /^a\\.b/im}"),
                        parsed("custom", "{id: " + OID + ", price: {$numberDecimal: '9.990'}}"),
                        entry(
                                "lookAlikes",
                                list(
                                        new BsonDocument("$date", five),
                                        new BsonDocument("$type", new BsonString("oid"))
                                                .append("$value", new BsonString("x")),
                                        new BsonDocument("$escape", new BsonDocument("$binary", new BsonDateTime(7))),
                                        new BsonDocument("$InfNaN", new BsonInt32(1)))),
                        entry(
                                "notLookAlikes",
                                list(
                                        new BsonDocument("$date", five).append("more", new BsonInt32(1)),
                                        new BsonDocument("$type", new BsonString("string")),
                                        new BsonDocument("$oid", new BsonString("x")),
                                        new BsonDocument("$numberLong", new BsonString("1"))))));
    }

    @Test
    void eventsAgreeWithMeteorBothWays() throws IOException {
        assertAgree(
                "events.tsv",
                Map.ofEntries(
                        parsed("insert", "{u: 'meteor-1', e: 'i', d: {_id: 'Xk3fQ9pLm2ZtRw7Ab'}}"),
                        parsed(
                                "insertWhole",
                                "{u: 'meteor-1', e: 'i', d: {_id: " + OID
                                        + ", text: 'héllo', at: {$date: 1700000000123}}}"),
                        parsed("update", "{u: 'meteor-1', e: 'u', f: ['text', 'tags'], d: {_id: " + OID + "}}"),
                        parsed("updateNumberId", "{u: null, e: 'u', f: ['n'], d: {_id: 7}}"),
                        parsed("remove", "{u: 'meteor-1', e: 'r', d: {_id: 'Xk3fQ9pLm2ZtRw7Ab'}}"),
                        parsed("syntheticInsert", "{e: 'i', s: true, d: {_id: 'draft', text: 'typing'}}"),
                        parsed(
                                "syntheticUpdate",
                                "{e: 'u', s: true, d: {_id: " + OID
                                        + "}, m: {$addToSet: {typing: 'ada'}}, mt: ['typing']}"),
                        parsed("syntheticRemove", "{e: 'r', s: true, d: {_id: 'draft'}}")));
    }

    @Test
    void readsSpacedTextAndKeepsAnApplicationsOwnType() {
        BsonDocument read =
                MeteorEjson.read(" { \"v\" : { \"$value\" : [ \"\\u00e9\\/\" ] , \"$type\" : \"Money\" } }\n");
        assertThat(read.getDocument("v").getArray("$value")).containsExactly(new BsonString("é/"));
        assertThat(read.getDocument("v").getString("$type").getValue()).isEqualTo("Money");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "[]",
                "7",
                "{",
                "{'a':",
                "{'a':1,}",
                "{'a':01}",
                "{'a':'b",
                "{'a':'\\x'}",
                "{'a':'\\u12'}",
                "{}x",
                "{a:1}",
                "{'$date':1}",
                "{'a':{'$date':'x'}}",
                "{'a':{'$binary':'?'}}",
                "{'a':{'$type':'oid','$value':'1'}}",
                "{'a':{'$type':'Decimal','$value':'x'}}",
                "{'a':{'$escape':1}}"
            })
    void malformedTextIsRefused(String text) {
        assertThatThrownBy(() -> MeteorEjson.read(text.replace('\'', '"')))
                .isInstanceOf(PubSubException.class)
                .hasMessageContaining("Malformed");
    }

    @Test
    void endlessNestingIsRefused() {
        assertThatThrownBy(() -> MeteorEjson.read("{\"a\":" + "[".repeat(1_000_000)))
                .isInstanceOf(PubSubException.class)
                .hasMessageContaining("nesting");
    }

    @Test
    void aValueThatWouldComeBackAsAnotherIsRefused() {
        assertThatThrownBy(() -> MeteorEjson.write(list(new BsonBinary(new UUID(1, 2)))))
                .isInstanceOf(PubSubException.class)
                .hasMessageContaining("binary with subtype 4");
        assertThatThrownBy(() -> MeteorEjson.write(BsonDocument.parse("{v: {$timestamp: {t: 1, i: 1}}}")))
                .isInstanceOf(PubSubException.class)
                .hasMessageContaining("timestamp");
    }

    @Test
    void directIdsFollowMeteor() {
        BsonArray ids =
                BsonArray.parse("[" + OID + ", '5f1d7f3e9b1e8a3c4d5e6f70', '5F1D7F3E9B1E8A3C4D5E6F70', 'a', '', '-a',"
                        + " '~1', '{a', 7, 7.0, {$numberLong: '7'}, -1.5, 1e21, true, null]");
        assertThat(ids.stream().map(MeteorEjson::directId))
                .containsExactly(
                        "5f1d7f3e9b1e8a3c4d5e6f70",
                        "-5f1d7f3e9b1e8a3c4d5e6f70",
                        "5F1D7F3E9B1E8A3C4D5E6F70",
                        "a",
                        "",
                        "--a",
                        "-~1",
                        "-{a",
                        "~7",
                        "~7",
                        "~7",
                        "~-1.5",
                        "~1e+21",
                        "~true",
                        "~null");
    }

    @Test
    void modifiedFieldsStopAtArrays() {
        BsonDocument update =
                BsonDocument.parse("{$set: {'a.b': 1, 'c.0.d': 1, 'c.1': 1, 'e.f.$.g': 1, 'h.$[x]': 1, 'i.2b': 1},"
                        + " $rename: {old: 'new'}}");
        assertThat(MeteorEjson.modifiedFields(update)).containsExactly("a.b", "c", "e.f", "h", "i.2b", "old", "new");
        assertThat(MeteorEjson.modifiedFields(BsonDocument.parse("{a: {b: 1}, c: 2}")))
                .containsExactly("a", "c");
    }

    private static void assertAgree(String file, Map<String, BsonDocument> documents) throws IOException {
        try (InputStream in = MeteorEjsonTest.class.getResourceAsStream("/meteor/" + file)) {
            Map<String, String> fixtures = new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .map(line -> line.split("\t", 2))
                    .collect(Collectors.toMap(cells -> cells[0], cells -> cells[1]));
            assertThat(fixtures.keySet()).isEqualTo(documents.keySet());
            fixtures.forEach((name, text) -> {
                assertThat(MeteorEjson.read(text)).as(name).isEqualTo(documents.get(name));
                assertThat(MeteorEjson.write(documents.get(name))).as(name).isEqualTo(text);
            });
        }
    }

    private static Map.Entry<String, BsonDocument> parsed(String name, String extendedJson) {
        return entry(name, BsonDocument.parse(extendedJson));
    }

    private static BsonDocument list(BsonValue... values) {
        return new BsonDocument("v", new BsonArray(List.of(values)));
    }
}
