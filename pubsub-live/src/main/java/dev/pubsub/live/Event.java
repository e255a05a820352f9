package dev.pubsub.live;

import dev.pubsub.live.bson.ValueKey;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * What travels on a collection's topics.
 *
 * @param id absent from a re-query and a goodbye
 * @param update the operators of a synthetic update
 * @param topics the channels and namespaces that it went to, when there are several
 * @param ticket the same number on a write's hint and on its announcement; otherwise zero
 */
record Event(
        Op op,
        String origin,
        @Nullable ValueKey id,
        List<String> fields,
        @Nullable BsonDocument document,
        @Nullable BsonDocument previous,
        boolean synthetic,
        @Nullable BsonDocument update,
        List<String> topics,
        long ticket) {

    enum Op {
        INSERT,
        UPDATE,
        REMOVE,
        REQUERY,
        GOODBYE,
        /** The document may be changing, or may have changed back. See {@link Hints}. */
        HINT
    }

    Event {
        boolean control = op == Op.REQUERY || op == Op.GOODBYE;
        if (control != (id == null)) {
            throw new IllegalArgumentException(control ? "a control event has an id" : "the id is missing");
        }
        if (document != null && !Documents.id(document).equals(id)) {
            throw new IllegalArgumentException("the document has another id");
        }
        if (synthetic && ((op == Op.INSERT && document == null) || (op == Op.UPDATE && update == null))) {
            throw new IllegalArgumentException("the synthetic change is missing");
        }
    }

    Event(
            Op op,
            String origin,
            @Nullable ValueKey id,
            List<String> fields,
            @Nullable BsonDocument document,
            @Nullable BsonDocument previous,
            boolean synthetic,
            @Nullable BsonDocument update,
            List<String> topics) {
        this(op, origin, id, fields, document, previous, synthetic, update, topics, 0);
    }

    static Event hint(String origin, ValueKey id, long ticket) {
        return new Event(Op.HINT, origin, id, List.of(), null, null, false, null, List.of(), ticket);
    }

    static Event control(Op op, String origin) {
        return new Event(op, origin, null, List.of(), null, null, false, null, List.of());
    }

    ValueKey requireId() {
        return Objects.requireNonNull(id);
    }

    Event with(@Nullable BsonDocument document, @Nullable BsonDocument previous) {
        return new Event(op, origin, id, fields, document, previous, synthetic, update, topics, ticket);
    }

    /** Says no more than "look at this id", so it is small, and right whenever it arrives and whatever happened. */
    Event bare() {
        Op kind = id == null || op == Op.HINT ? op : Op.UPDATE;
        return new Event(kind, origin, id, fields, null, null, false, null, List.of());
    }

    /** Whether this is a hint that went ahead of its write, so that another event is sure to follow. */
    boolean isEarly() {
        return op == Op.HINT && ticket != 0;
    }

    /** Whether the copy on this topic is the one that counts for a listener, who may hear several. */
    boolean countsOn(String topic, Predicate<String> heard) {
        return topics.stream().takeWhile(other -> !other.equals(topic)).noneMatch(heard) || !topics.contains(topic);
    }
}
