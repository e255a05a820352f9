package dev.pubsub.live;

import com.mongodb.client.ClientSession;
import dev.pubsub.live.Event.Op;
import dev.pubsub.live.Hints.Hint;
import dev.pubsub.live.bson.ValueKey;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.Document;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gathers what one write or transaction did to one collection, as events for topics. For one thread. */
final class Announcement {
    /** Past this many documents, running each query again is cheaper than looking at each. */
    static final int MAX_IDS = 10_000;

    private static final Logger LOG = LoggerFactory.getLogger(Announcement.class);

    private final Source source;
    private final @Nullable Hints hints;
    private final List<Notice> notices = new ArrayList<>();
    private @Nullable Hint hint;
    private boolean hintFollowed;
    private int ids;
    private boolean everything;
    private boolean uncertain;
    private boolean optimistic;

    Announcement(Source source) {
        this(source, null);
    }

    Announcement(Source source, @Nullable Hints hints) {
        this.source = source;
        this.hints = hints;
    }

    /** The server is about to be asked to change this document alone. */
    void expect(ValueKey id, LiveOptions options) {
        if (hints != null && hint == null) {
            hint = hints.offer(id, options);
        }
    }

    /**
     * The write is over. If its hint went for nothing, this retracts it: what observers saw may have been a first
     * attempt, which a failover undid before the driver's retry matched nothing.
     */
    List<Notice> endHint() {
        if (hints == null || hint == null) {
            return List.of();
        }
        hint.ended().complete(null);
        return hintFollowed || !hints.areUseful() ? List.of() : hints.notices(Op.RETRACT, hint);
    }

    /** Follows {@link #endHint} once the bus has been given what there was to announce. */
    void releaseHint() {
        if (hint != null) {
            hint.announced().complete(null);
        }
    }

    /** Never throws, as the write has happened: what cannot be worked out becomes a re-query. */
    void add(@Nullable ClientSession session, List<Change> changes) {
        optimistic |= changes.stream().anyMatch(change -> change.options().optimistic());
        ids += changes.size();
        // Meteor does not hear the control topic, so there each id is named however many there are.
        if (ids > MAX_IDS && !source.context.meteor()) {
            everything = true;
            notices.clear();
            return;
        }
        try {
            List<ValueKey> unread =
                    changes.stream().filter(this::needsRead).map(Change::id).toList();
            Map<ValueKey, Version> stored = source.store.read(session, unread);
            for (Change change : changes) {
                Version read = stored.get(change.id());
                if (!needsRead(change)) {
                    add(change, change.op(), change.after());
                } else if (read == null) {
                    add(change, change.fields().isEmpty() ? Op.REMOVE : change.op(), null);
                } else {
                    add(change, change.op() == Op.REMOVE ? Op.UPDATE : change.op(), read.raw());
                }
            }
        } catch (RuntimeException e) {
            LOG.warn("Announcing a write to {} as a re-query: {}", source, e.toString());
            everything = true;
        }
    }

    private boolean needsRead(Change change) {
        boolean needed = source.config.needsAfter() || lacksFields(change);
        return needed && change.after() == null && (change.op() != Op.REMOVE || !change.exact());
    }

    /** Meteor believes a removal and skips an update that names no field, so for these the document must tell. */
    private boolean lacksFields(Change change) {
        return source.context.meteor()
                && change.op() != Op.INSERT
                && change.fields().isEmpty();
    }

    private void add(Change change, Op op, @Nullable BsonDocument after) {
        List<BsonDocument> images =
                Stream.of(change.before(), after).filter(Objects::nonNull).toList();
        List<String> fields = op == Op.UPDATE && lacksFields(change)
                ? images.stream()
                        .flatMap(image -> image.keySet().stream())
                        .filter(field -> !field.equals(Documents.ID))
                        .distinct()
                        .toList()
                : change.fields();
        List<String> topics = topics(change.options(), images);
        hintFollowed |= hint != null && hint.id().equals(change.id());
        Event event = new Event(
                op,
                source.context.origin(),
                change.id(),
                fields,
                source.config.carriesDocuments() ? after : null,
                source.config.includesPrevious ? change.before() : null,
                false,
                null,
                topics.size() > 1 ? topics : List.of());
        notices.addAll(source.topics.address(event, topics));
        if (source.config.namespaceFrom != null && !change.exact()) {
            // It may have passed through a namespace that we did not see. Whoever holds it hears this.
            notices.add(new Notice(source.topics.control(), event.bare()));
        }
    }

    /** Adds a change that only observers see. The images decide its namespace. */
    void addSynthetic(
            Op op,
            ValueKey id,
            List<String> fields,
            @Nullable BsonDocument payload,
            List<BsonDocument> images,
            LiveOptions options) {
        optimistic |= options.optimistic();
        List<String> topics = topics(options, images);
        if (source.config.namespaceFrom != null && op == Op.INSERT) {
            source.syntheticInserts.remember(id, topics);
        } else if (source.config.namespaceFrom != null && images.isEmpty()) {
            topics = topicsOfUnstored(id, topics);
        }
        Event event = new Event(
                op,
                source.context.origin(),
                id,
                fields,
                op == Op.INSERT ? payload : null,
                null,
                true,
                op == Op.UPDATE ? payload : null,
                topics.size() > 1 ? topics : List.of());
        notices.addAll(source.topics.address(event, topics));
    }

    /**
     * No stored document tells the namespace, so the control topic reaches whoever holds it. All are listed, so that a
     * query which hears several applies the change once.
     */
    private List<String> topicsOfUnstored(ValueKey id, List<String> ofView) {
        Set<String> topics = new LinkedHashSet<>(source.syntheticInserts.topics(id));
        topics.addAll(ofView);
        topics.add(source.topics.direct(id));
        topics.add(source.topics.control());
        return List.copyOf(topics);
    }

    private List<String> topics(LiveOptions options, List<BsonDocument> images) {
        Function<Document, @Nullable String> namespaceFrom = source.config.namespaceFrom;
        if (namespaceFrom == null || images.isEmpty()) {
            return source.topics.of(options);
        }
        Set<String> topics = new LinkedHashSet<>();
        for (BsonDocument image : images) {
            List<String> namespaces = new ArrayList<>(options.namespaces());
            String namespace = namespaceFrom.apply(source.store.decode(image));
            if (namespace != null) {
                namespaces.add(namespace);
            }
            topics.addAll(source.topics.of(options.channels(), namespaces));
        }
        return List.copyOf(topics);
    }

    /** Documents changed whose ids are unknown. */
    void addEverything(LiveOptions options) {
        optimistic |= options.optimistic();
        everything = true;
    }

    /** Adds what a write whose outcome is unknown may have done, or may yet do. No changes means any. */
    void addDoubtful(List<Change> changes, LiveOptions options) {
        if (changes.isEmpty() || changes.size() > MAX_IDS || source.config.namespaceFrom != null) {
            addEverything(options);
        } else {
            changes.forEach(change -> add(change, change.op(), null)); // No read: the server is in trouble.
        }
        doubt();
    }

    /** Nothing that was gathered is known to have happened, so it is announced again later. */
    void doubt() {
        notices.replaceAll(notice -> notice.with(notice.event().bare()));
        uncertain = true;
    }

    boolean isUncertain() {
        return uncertain;
    }

    boolean isOptimistic() {
        return optimistic && !uncertain;
    }

    /** Hands over what was gathered since the last call. */
    List<Notice> take() {
        if (hint != null && hintFollowed) {
            // A write of many announces before it ends, and listeners would wait in vain on a hint that came later.
            hint.ended().complete(null);
        }
        List<Notice> taken = new ArrayList<>(notices);
        if (everything) {
            taken.add(source.control(Op.REQUERY));
        }
        notices.clear();
        everything = false;
        return taken;
    }
}
