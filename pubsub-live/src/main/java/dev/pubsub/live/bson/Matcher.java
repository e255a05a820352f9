package dev.pubsub.live.bson;

import java.util.Optional;
import org.bson.BsonDocument;

/** Tests documents against a query filter. */
public final class Matcher {
    /** Whether a document matches. */
    public enum Verdict {
        /** The server would return the document. */
        YES,
        /** The server would not return the document. */
        NO,
        /** Only the server can tell for a document of this shape. */
        UNKNOWN;

        static Verdict of(boolean matches) {
            return matches ? YES : NO;
        }

        Verdict not() {
            return this == UNKNOWN ? this : of(this == NO);
        }

        Verdict or(Verdict other) {
            return this == YES || other == NO ? this : other;
        }

        /** The verdict on a value that the server may or may not look at. */
        Verdict doubted() {
            return this == NO ? NO : UNKNOWN;
        }
    }

    private final Condition condition;

    private Matcher(Condition condition) {
        this.condition = condition;
    }

    /** A matcher, or empty where only the server can evaluate the filter. This does not validate the filter. */
    public static Optional<Matcher> compile(BsonDocument filter) {
        return Unsure.attempt(() -> new Matcher(FilterCompiler.filter(filter)));
    }

    /** What the server would say of this document. */
    public Verdict test(BsonDocument document) {
        return condition.test(document);
    }
}
