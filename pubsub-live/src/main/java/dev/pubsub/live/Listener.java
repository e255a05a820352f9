package dev.pubsub.live;

import dev.pubsub.Dispatcher;
import dev.pubsub.Gap;
import dev.pubsub.Member;
import dev.pubsub.Message;
import dev.pubsub.live.Event.Op;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Hears one topic for all the queries of one collection, and only passes on what it heard. */
final class Listener implements Dispatcher {
    final String topic;
    /** The queries that hear it. For the reader's thread. */
    final QueryIndex<Result> queries = new QueryIndex<>();

    private final Source source;
    private final Reader reader;
    /** On the control topic: the writers that have not said goodbye. */
    private final Set<String> writers = ConcurrentHashMap.newKeySet();

    private volatile boolean stale;
    /** Of our write under way. It is read only if a synthetic change answers it, which that write must then not end. */
    private volatile @Nullable Event ownHint;

    Listener(Source source, Reader reader, String topic) {
        this.source = source;
        this.reader = reader;
        this.topic = topic;
    }

    boolean isControl() {
        return topic.equals(source.topics.control());
    }

    boolean isStale() {
        return stale;
    }

    @Override
    public void dispatch(Message message) {
        Event event = source.decode(message);
        if (event == null) {
            return;
        }
        Event hint = ownHint;
        if (event.origin().equals(source.context.origin())) {
            // Our own writes were passed on without the bus.
            if (event.op() == Op.HINT || event.ticket() != 0) {
                ownHint = event.isEarly() ? event : null;
            }
        } else if (event.op() == Op.REQUERY) {
            reader.requery(this);
        } else if (event.op() == Op.GOODBYE) {
            writers.remove(event.origin());
        } else {
            if (event.synthetic() && hint != null && hint.requireId().equals(event.id())) {
                ownHint = null;
                reader.mark(new Marks.Mark(this, hint));
            }
            reader.mark(new Marks.Mark(this, event));
        }
    }

    @Override
    public void onGap(Gap gap) {
        reader.requery(this);
    }

    @Override
    public void onStale(boolean stale) {
        this.stale = stale;
        reader.connectionChanged(this, stale);
    }

    @Override
    public void onJoin(Member member) {
        if (source.context.database().getName().equals(member.metadata().get(Announcer.DATABASE))) {
            writers.add(member.name());
        }
    }

    /** A writer that went without a goodbye may have written something that it never announced. */
    @Override
    public void onPart(Member member) {
        if (writers.remove(member.name()) && !member.name().equals(source.context.origin())) {
            reader.requery(this);
        }
    }
}
