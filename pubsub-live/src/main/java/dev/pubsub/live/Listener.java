package dev.pubsub.live;

import dev.pubsub.Dispatcher;
import dev.pubsub.Gap;
import dev.pubsub.Member;
import dev.pubsub.Message;
import dev.pubsub.live.Event.Op;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Hears one topic for all the queries of one collection, and only passes on what it heard. */
final class Listener implements Dispatcher {
    final String topic;
    /** The queries that hear it. For the reader's thread. */
    final QueryIndex<Result> queries = new QueryIndex<>();
    /** Those of them that a document which they never held can shift. For the reader's thread. */
    final Set<Result> skipping = new HashSet<>();

    private final Source source;
    private final Reader reader;
    /** On the control topic: the writers that have not said goodbye. */
    private final Set<String> writers = ConcurrentHashMap.newKeySet();

    private volatile boolean stale;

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
        if (event == null || event.origin().equals(source.context.origin())) {
            return; // Our own writes were passed on without the bus.
        }
        if (event.op() == Op.REQUERY) {
            reader.requery(this);
            source.hintedWrites.forgetWriter(event.origin()); // It may stand in for an announcement.
        } else if (event.op() == Op.GOODBYE) {
            writers.remove(event.origin());
        } else {
            // Not by waiting: the maker may need this thread to get room on the bus.
            source.halfwaySynthetics.after(event.requireId(), () -> {
                source.hintedWrites.hearing(this, event);
                reader.mark(new Marks.Mark(this, event));
                source.hintedWrites.heard(this, event);
            });
        }
    }

    @Override
    public void onGap(Gap gap) {
        reader.requery(this);
        source.hintedWrites.forget(this);
    }

    @Override
    public void onStale(boolean stale) {
        this.stale = stale;
        reader.connectionChanged(this, stale);
        source.hintedWrites.forget(this);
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
        source.hintedWrites.forgetWriter(member.name());
    }
}
