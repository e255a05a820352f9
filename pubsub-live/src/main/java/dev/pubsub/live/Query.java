package dev.pubsub.live;

import com.mongodb.client.model.Collation;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * A find after its hooks ran.
 *
 * @param limit zero for none
 * @param topics where it listens, besides the control topic; none if it polls
 * @param direct whether those are the topics of single ids
 */
record Query(
        BsonDocument filter,
        BsonDocument sort,
        BsonDocument projection,
        int skip,
        int limit,
        @Nullable Collation collation,
        Set<String> topics,
        boolean direct,
        @Nullable Duration poll) {

    /** Equal for queries that can share a result. */
    List<Object> identity() {
        return Arrays.asList(
                Documents.bytes(filter),
                Documents.bytes(sort),
                Documents.bytes(projection),
                skip,
                limit,
                collation,
                topics,
                poll);
    }
}
