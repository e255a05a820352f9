package dev.pubsub.live;

import com.mongodb.client.model.Collation;
import dev.pubsub.live.Event.Op;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.bson.Document;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/**
 * An update, a replacement or a deletion, which can be run on its own filter or on a narrower one.
 *
 * @param fields the paths that it names; none for a replacement or a pipeline
 * @param tellsId whether its outcome names the document that it changed
 */
record Statement(
        Op op,
        Selection selection,
        boolean many,
        boolean upsert,
        List<String> fields,
        boolean tellsId,
        LiveOptions options,
        Call call) {

    /** What decides which documents a statement takes. */
    record Selection(
            BsonDocument filter,
            @Nullable Collation collation,
            @Nullable Bson hint,
            @Nullable String hintString,
            @Nullable Bson let,
            @Nullable Bson sort) {}

    /** The call to the driver. */
    interface Call {
        Outcome run(BsonDocument filter, boolean upsert);
    }

    /**
     * What the driver answered.
     *
     * @param id the document that was inserted or changed, if the answer tells
     * @param document what {@code findOneAndUpdate} gave
     */
    record Outcome(
            long matched,
            long modified,
            boolean inserted,
            @Nullable BsonValue id,
            @Nullable Document document) {

        static Outcome counts(long matched, long modified) {
            return new Outcome(matched, modified, false, null, null);
        }
    }
}
