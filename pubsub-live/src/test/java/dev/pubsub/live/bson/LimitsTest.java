package dev.pubsub.live.bson;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.bson.BsonDocument.parse;

import dev.pubsub.PubSubException;
import dev.pubsub.live.bson.Matcher.Verdict;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is left to the server, what is refused, and what other processes rely on. */
class LimitsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "{$text: {$search: 'a'}}",
                "{$expr: {$eq: ['$a', 1]}}",
                "{$where: 'true'}",
                "{$or: [{a: 1}, {$jsonSchema: {}}]}",
                "{a: {$near: [0, 0]}}",
                "{a: {$bitsAllSet: 1}}",
                "{a: /(a+)+b/}",
                "{a: /(?<=a)b/}",
                "{a: /é/i}",
                "{a: /a b/x}"
            })
    void filtersThatNeedTheServer(String filter) {
        assertThat(Matcher.compile(parse(filter))).isEmpty();
    }

    @Test
    void sortsAndProjectionsThatNeedTheServer() {
        assertThat(Sorter.compile(parse("{score: {$meta: 'textScore'}, _id: 1}")))
                .isEmpty();
        assertThat(Sorter.compile(parse("{$natural: 1}"))).isEmpty();
        assertThat(Projector.compile(parse("{'a.$': 1}"))).isEmpty();
        assertThat(Projector.compile(parse("{a: {$elemMatch: {b: 1}}}"))).isEmpty();
        assertThat(Projector.compile(parse("{a: '$b'}"))).isEmpty();
        assertThat(Projector.compile(parse("{a: {$slice: ['$b', 1]}}"))).isEmpty();
    }

    @Test
    void aSearchThatBacktracksWithoutEndIsLeftToTheServer() {
        Matcher matcher = Matcher.compile(parse("{a: /a*a*a*a*a*a*a*a*b/}")).orElseThrow();
        assertThat(matcher.test(new BsonDocument("a", new BsonString("a".repeat(1000)))))
                .isEqualTo(Verdict.UNKNOWN);
    }

    @Test
    void equalitiesAreFoundBesideWhatOnlyTheServerEvaluates() {
        BsonDocument filter =
                parse("{$text: {$search: 'x'}, a: 1, $and: [{'b.c': {$in: [2, 2.0], $ne: 3}}, {d: {$eq: null}}],"
                        + " $or: [{e: 1}, {e: 2}], f: /x/, g: {$in: [1, /x/]}}");
        assertThat(Equality.of(filter)).extracting(Equality::path).containsExactly("a", "b.c", "d");
        assertThat(Equality.of(filter).get(1).values())
                .extracting(ValueKey::text)
                .containsExactly("~2");
        assertThat(Equality.keys(parse("{b: [{c: 1}, {c: 2}]}"), "b.c").orElseThrow())
                .extracting(ValueKey::text)
                .containsExactlyInAnyOrder("~1", "~2");
    }

    @Test
    void theTextOfAKeyIsPinnedBecauseNodesOfDifferentReleasesShareTopics() {
        BsonArray ids =
                BsonArray.parse("[{$oid: '5f1d7f3e9b1e8a3c4d5e6f70'}, 'a', '~1', 100.0, {$numberDecimal: '0.50'},"
                        + " {a: [1, 'b'], c: {$date: 5}}, {$uuid: '00000000-0000-4000-8000-000000000001'}, '"
                        + "x".repeat(2000) + "']");
        assertThat(ids.stream().map(id -> ValueKey.of(id).text()))
                .containsExactly(
                        "5f1d7f3e9b1e8a3c4d5e6f70",
                        "a",
                        "-~1",
                        "~100",
                        "~0.5",
                        "{0a3f4049-5b39-335a-80f3-1d3d48d2c70d",
                        "{e1765165-f9f1-368c-8f90-336a077250f4",
                        "{ac09a47b-e8d8-3446-bd36-e31772f10230");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {}                                  | at least one operator
            {name: 'ada'}                       | Cannot apply 'name'
            {$bit: {n: {and: 1}}}               | Cannot apply '$bit'
            {$set: 1}                           | $set needs a document
            {$set: {'list.$': 1}}               | positional
            {$inc: {n: 'one'}}                  | $inc to 'n': expected a number
            {$inc: {name: 1}}                   | $inc to 'name': expected a number
            {$push: {name: 1}}                  | $push to 'name': expected an array
            {$set: {a: 1}, $unset: {'a.b': 1}}  | both 'a' and 'a.b'
            {$set: {_id: 2}}                    | _id
            {$set: {'list.999999999': 1}}       | too far past the end
            {$pull: {list: {$bitsAllSet: 1}}}   | only the server
            """)
    void aRefusedUpdateNamesItsCause(String update, String cause) {
        assertThatThrownBy(() -> Updater.compile(parse(update)).apply(parse("{_id: 1, name: 'ada', list: [1]}")))
                .isInstanceOf(PubSubException.class)
                .hasMessageContaining(cause);
    }
}
