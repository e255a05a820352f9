package dev.pubsub.live.bson;

import dev.pubsub.PubSubException;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonDouble;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.BsonNull;
import org.bson.BsonString;
import org.bson.BsonValue;

/** Parses JSON as it stands. The driver's reader cannot: it gives names such as $date and $oid its own meanings. */
final class PlainJson {
    /** Twice the depth that MongoDB stores, since EJSON may wrap each level. */
    private static final int MAX_DEPTH = 256;

    private static final Pattern NUMBER = Pattern.compile("-?(?:0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?");

    private final String text;
    private int at;

    private PlainJson(String text) {
        this.text = text;
    }

    static BsonValue parse(String text) {
        PlainJson json = new PlainJson(text);
        BsonValue value = json.value(0);
        json.skipSpace();
        if (json.at < text.length()) {
            throw json.expected("the end");
        }
        return value;
    }

    private BsonValue value(int depth) {
        if (depth > MAX_DEPTH) {
            throw expected("at most " + MAX_DEPTH + " levels of nesting");
        }
        if (take("{")) {
            BsonDocument document = new BsonDocument();
            items("}", () -> {
                expect("\"");
                String name = restOfString();
                expect(":");
                document.put(name, value(depth + 1));
            });
            return document;
        }
        if (take("[")) {
            BsonArray array = new BsonArray();
            items("]", () -> array.add(value(depth + 1)));
            return array;
        }
        if (take("\"")) {
            return new BsonString(restOfString());
        }
        if (take("true")) {
            return BsonBoolean.TRUE;
        }
        if (take("false")) {
            return BsonBoolean.FALSE;
        }
        return take("null") ? BsonNull.VALUE : number();
    }

    private void items(String close, Runnable item) {
        if (!take(close)) {
            do {
                item.run();
            } while (take(","));
            expect(close);
        }
    }

    private BsonValue number() {
        var number = NUMBER.matcher(text).region(at, text.length());
        if (!number.lookingAt()) {
            throw expected("a value");
        }
        at = number.end();
        try {
            if (number.group(1) == null && number.group(2) == null) {
                long whole = Long.parseLong(number.group());
                return whole == (int) whole ? new BsonInt32((int) whole) : new BsonInt64(whole);
            }
        } catch (NumberFormatException tooLarge) {
            // JavaScript writes doubles below 1e21 as whole numbers.
        }
        return new BsonDouble(Double.parseDouble(number.group()));
    }

    private String restOfString() {
        StringBuilder string = new StringBuilder();
        for (char c = next(); c != '"'; c = next()) {
            string.append(c == '\\' ? escaped() : c);
        }
        return string.toString();
    }

    private char escaped() {
        char c = next();
        if (c == 'u') {
            String digits = new String(new char[] {next(), next(), next(), next()});
            if (digits.chars().allMatch(HexFormat::isHexDigit)) {
                return (char) HexFormat.fromHexDigits(digits);
            }
        }
        int known = "\"\\/bfnrt".indexOf(c);
        if (known < 0) {
            throw expected("an escape sequence");
        }
        return "\"\\/\b\f\n\r\t".charAt(known);
    }

    private char next() {
        if (at == text.length()) {
            throw expected("the rest of a string");
        }
        return text.charAt(at++);
    }

    private boolean take(String token) {
        skipSpace();
        boolean found = text.startsWith(token, at);
        at += found ? token.length() : 0;
        return found;
    }

    private void expect(String token) {
        if (!take(token)) {
            throw expected(token);
        }
    }

    private void skipSpace() {
        while (at < text.length() && " \t\r\n".indexOf(text.charAt(at)) >= 0) {
            at++;
        }
    }

    private PubSubException expected(String what) {
        return new PubSubException("Malformed JSON: expected " + what + " at character " + at);
    }
}
