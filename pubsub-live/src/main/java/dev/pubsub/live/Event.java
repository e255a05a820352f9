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
        List<String> topics) {

    enum Op {
        INSERT,
        UPDATE,
        REMOVE,
        REQUERY,
        GOODBYE,
        /** A write to the document is under way. See {@link Hints}. */
        HINT,
        /** No announcement will follow the hint, and what it showed may have been undone. */
        RETRACT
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

    static Event hint(Op op, String origin, ValueKey id) {
        return new Event(op, origin, id, List.of(), null, null, false, null, List.of());
    }

    static Event control(Op op, String origin) {
        return new Event(op, origin, null, List.of(), null, null, false, null, List.of());
    }

    ValueKey requireId() {
        return Objects.requireNonNull(id);
    }

    Event with(@Nullable BsonDocument document, @Nullable BsonDocument previous) {
        return new Event(op, origin, id, fields, document, previous, synthetic, update, topics);
    }

    /** Says no more than "look at this id", so it is small, and right whenever it arrives and whatever happened. */
    Event bare() {
        Op kind = id == null || isHint() ? op : Op.UPDATE;
        return new Event(kind, origin, id, fields, null, null, false, null, List.of());
    }

    /** Whether it asks for a look at the document without telling of a change. */
    boolean isHint() {
        return op == Op.HINT || op == Op.RETRACT;
    }

    /** Whether the copy on this topic is the one that counts for a listener, who may hear several. */
    boolean countsOn(String topic, Predicate<String> heard) {
        return topics.stream().takeWhile(other -> !other.equals(topic)).noneMatch(heard) || !topics.contains(topic);
    }
}
