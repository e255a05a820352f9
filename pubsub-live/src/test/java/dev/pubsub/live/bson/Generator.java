package dev.pubsub.live.bson;

import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonRegularExpression;
import org.bson.BsonString;
import org.bson.BsonValue;

/** Random documents and queries from a small vocabulary, so that they meet each other often. */
final class Generator {
    private static final BsonArray COMMON = BsonArray.parse("[null, 0, 1, 2, 1.0, {$numberLong: '2'}, 'a', 'b', true]");
    private static final BsonArray NUMBERS = BsonArray.parse("""
            [0, 1, -1, 3, -7, 2147483647, 0.5, -0.0, 0.1, -2.5, 1e300, NaN, Infinity, -Infinity, 9007199254740992.0,
             9223372036854775808.0, {$numberLong: '1'}, {$numberLong: '9007199254740993'},
             {$numberLong: '9223372036854775807'}, {$numberDecimal: '1.00'}, {$numberDecimal: '0.1'},
             {$numberDecimal: '-0'}, {$numberDecimal: '0.5'}, {$numberDecimal: 'NaN'}, {$numberDecimal: '1E+400'},
             {$numberDecimal: '-Infinity'}, {$numberDecimal: '9007199254740993'}]""");
    private static final BsonArray OTHERS = BsonArray.parse("""
            ['', 'A', 'ab', 'a\\nb', 'é', '\\uff5e', '\\ud83d\\ude00', 'a\\u0000', false, {$symbol: 'a'}, /a/, /a/i,
             {$date: -1}, {$date: 1}, {$timestamp: {t: 1, i: 2}}, {$timestamp: {t: 4294967295, i: 1}},
             {$oid: '7f0000000000000000000000'}, {$oid: '800000000000000000000000'}, {$minKey: 1}, {$maxKey: 1},
             {$binary: {base64: '/w==', subType: '00'}}, {$binary: {base64: 'AQ==', subType: '00'}},
             {$binary: {base64: 'AAA=', subType: '00'}}, {$binary: {base64: 'AQ==', subType: '80'}},
             {$binary: {base64: 'AQ==', subType: '02'}}, {$code: 'a'}]""");
    private static final BsonArray RARE =
            BsonArray.parse("[{$undefined: true}, {$numberDecimal: '0.1000000000000000055511151231257827'}]");
    private static final BsonArray TYPES = BsonArray.parse(
            "['number', 'array', 'null', 'string', 'object', 'double', 'bool', 16, 18, 19, ['int', 'date', 'regex']]");
    private static final String[] REGEX_PARTS =
            ("a a b A k s é \uD83D\uDE00 . . ^ $ | \\b \\d \\w \\W \\s \\S \\n \\. \\A \\z - \\- # & "
                            + "[ab] [^a] [a-z] [A-Z0-9_] [\\s.] [^\\W] [\\w-] [é\uD83D\uDE00] [a^] a* .* .+? \\w+ b? a{2} .{1,2} "
                            + "(a|b) (?:ab)? (^|\\s) () (a)* (?i) \\B \\h a++ [[:alpha:]] [a&&b] a{,2}")
                    .split(" ", -1);
    private static final String[] TEXT_PARTS =
            "a,a,b,A,B,K,é,É,1,_, ,.,-,&,\n,\n,\r,\013,\205,\u2028,\u212A,\u017F,\u0663,\u0301,\uD83D\uDE00"
                    .split(",", -1);

    private final Random random;

    Generator(long seed) {
        random = new Random(seed);
    }

    BsonDocument document(int id) {
        BsonDocument document = new BsonDocument("_id", new BsonInt32(id));
        for (String name : pick(List.of("a", "b", "c"), List.of("c", "b", "a"))) {
            if (!oneIn(6)) {
                document.put(name, value(3));
            }
        }
        return document;
    }

    BsonValue value(int depth) {
        return switch (depth == 0 ? 0 : random.nextInt(4)) {
            case 0, 1 -> scalar();
            case 2 -> fields(0, 3, this::name, () -> value(depth - 1));
            default ->
                oneIn(3)
                        ? array(1, 3, () -> fields(1, 2, this::name, () -> value(depth - 1)))
                        : array(0, 3, () -> value(depth - 1));
        };
    }

    private BsonValue scalar() {
        return any(oneIn(150) ? RARE : pick(COMMON, COMMON, NUMBERS, OTHERS));
    }

    private BsonValue operand() {
        return value(oneIn(3) ? 1 + random.nextInt(2) : 0);
    }

    private String name() {
        return pick("a", "a", "a", "b", "b", "b", "c", "0", "1");
    }

    String path() {
        String path = pick("a", "a", "b", "b", "c");
        for (int more = pick(0, 0, 0, 1, 1, 1, 2, 3); more > 0; more--) {
            path += "." + name();
        }
        return path;
    }

    BsonDocument filter(int depth) {
        if (depth > 0 && oneIn(4)) {
            return new BsonDocument(pick("$and", "$or", "$nor"), array(1, 3, () -> filter(depth - 1)));
        }
        return fields(1, oneIn(4) ? 2 : 1, this::path, () -> oneIn(4) ? operand() : operators(depth));
    }

    private BsonDocument operators(int depth) {
        BsonDocument operators = new BsonDocument();
        do {
            String name = depth > 0 && oneIn(4)
                    ? pick("$not", "$elemMatch", "$elemMatch")
                    : pick("$eq $ne $gt $gte $lt $lte $in $nin $all $exists $type $size $mod $regex".split(" ", -1));
            operators.put(name, queryArgument(name, depth));
        } while (oneIn(5));
        return operators;
    }

    private BsonValue queryArgument(String operator, int depth) {
        return switch (operator) {
            case "$in", "$nin" -> array(0, 4, this::operand);
            case "$all" ->
                depth > 0 && oneIn(4)
                        ? array(1, 2, () -> new BsonDocument("$elemMatch", queryArgument("$elemMatch", depth)))
                        : array(0, 2, this::operand);
            case "$exists" -> flag(oneIn(2));
            case "$type" -> any(TYPES);
            case "$size" -> integer(0, 3);
            case "$mod" -> new BsonArray(List.of(new BsonInt32(pick(2, 3, -2)), integer(-1, 1)));
            case "$regex" -> new BsonString(pick("a", "^a", "b$", "^.$"));
            case "$not" -> oneIn(6) ? new BsonRegularExpression("a") : operators(depth - 1);
            case "$elemMatch" -> oneIn(2) ? operators(depth - 1) : filter(depth - 1);
            default -> operand();
        };
    }

    BsonRegularExpression regex() {
        return new BsonRegularExpression(joined(1, 4, REGEX_PARTS), pick("", "", "i", "m", "s", "ims"));
    }

    String text() {
        return joined(0, 4, TEXT_PARTS);
    }

    BsonDocument sort() {
        return fields(1, 2, this::path, this::direction).append("_id", direction());
    }

    BsonDocument projection() {
        boolean include = oneIn(2);
        BsonDocument projection = fields(0, 3, this::path, () -> switch (random.nextInt(9)) {
            case 0 -> new BsonDocument("$slice", integer(-2, 2));
            case 1 -> new BsonDocument("$slice", new BsonArray(List.of(integer(-4, 3), integer(1, 2))));
            case 2 -> new BsonDocument(name(), flag(include));
            default -> flag(include);
        });
        return oneIn(3) ? projection.append(oneIn(5) ? "_id.a" : "_id", flag(oneIn(2))) : projection;
    }

    BsonDocument update() {
        BsonDocument update = new BsonDocument();
        do {
            String operator = any(Edits.OPERATORS);
            update.put(operator, fields(1, oneIn(4) ? 2 : 1, this::path, () -> updateArgument(operator)));
        } while (oneIn(4));
        return update;
    }

    private BsonValue updateArgument(String operator) {
        return switch (oneIn(30) ? "" : operator) {
            case "$inc", "$mul" -> any(NUMBERS);
            case "$rename" -> new BsonString(oneIn(2) ? "z" : path());
            case "$pop" -> direction();
            case "$pull" -> pick(operand(), operators(1), filter(1));
            case "$pullAll" -> array(0, 4, this::operand);
            case "$addToSet" -> oneIn(2) ? operand() : new BsonDocument("$each", array(0, 4, this::operand));
            case "$push" -> oneIn(3) ? operand() : pushModifiers();
            default -> operand();
        };
    }

    private BsonDocument pushModifiers() {
        BsonDocument modifiers = new BsonDocument("$each", array(0, 3, () -> value(2)));
        for (String modifier : List.of("$position", "$slice")) {
            if (oneIn(2)) {
                modifiers.put(modifier, integer(-4, 4));
            }
        }
        return oneIn(2)
                ? modifiers
                : modifiers.append("$sort", pick(direction(), fields(1, 2, this::path, this::direction)));
    }

    private BsonValue direction() {
        return new BsonInt32(pick(1, -1));
    }

    private BsonValue flag(boolean set) {
        return oneIn(2) ? BsonBoolean.valueOf(set) : new BsonInt32(set ? 1 : 0);
    }

    private BsonValue integer(int min, int max) {
        return new BsonInt32(random.nextInt(min, max + 1));
    }

    private BsonDocument fields(int min, int max, Supplier<String> name, Supplier<BsonValue> value) {
        BsonDocument document = new BsonDocument();
        some(min, max, name).toList().forEach(each -> document.put(each, value.get()));
        return document;
    }

    private BsonArray array(int min, int max, Supplier<BsonValue> element) {
        return new BsonArray(some(min, max, element).toList());
    }

    private String joined(int min, int max, String[] parts) {
        return String.join("", some(min, max, () -> pick(parts)).toList());
    }

    private <T> Stream<T> some(int min, int max, Supplier<T> item) {
        return Stream.generate(item).limit(random.nextInt(min, max + 1));
    }

    private boolean oneIn(int cases) {
        return random.nextInt(cases) == 0;
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
