package dev.pubsub.live;

import com.mongodb.MongoCommandException;
import dev.pubsub.PubSubException;
import dev.pubsub.live.Event.Op;
import dev.pubsub.live.Marks.Mark;
import dev.pubsub.live.bson.Updater;
import dev.pubsub.live.bson.ValueKey;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads marked documents, and takes each to just the results that it may concern. For the reader's thread. */
final class Applier {
    private static final Logger LOG = LoggerFactory.getLogger(Applier.class);

    private static final int MAX_DRAFTS = 10_000;

    private record Place(String topic, ValueKey id) {}

    /**
     * A document as a topic's synthetic changes have left it, for queries that it comes to match only by steps.
     *
     * @param base the stored version that they began with, if they read one
     */
    private record Draft(Optional<Version> document, Optional<Version> base, long since) {}

    private final Source source;
    private final Holders holders;
    private final Loader loader;
    private final Consumer<Result> changed;
    private final Map<Place, Draft> drafts = new LinkedHashMap<>();

    Applier(Source source, Holders holders, Loader loader, Consumer<Result> changed) {
        this.source = source;
        this.holders = holders;
        this.loader = loader;
        this.changed = changed;
    }

    /**
     * Takes the marks of some ids, each id's in the order that they came.
     *
     * @return the hints that are worth a second look if nothing changed
     */
    List<Mark> apply(List<List<Mark>> byId) {
        List<Mark> marks = byId.stream().flatMap(List::stream).toList();
        try {
            Set<ValueKey> unread = new HashSet<>();
            for (Mark mark : marks) {
                if (!mark.event().synthetic()) {
                    loader.note(mark);
                }
                if (needsRead(mark)) {
                    unread.add(mark.event().requireId());
                }
            }
            Map<ValueKey, Version> stored = source.store.read(null, unread);
            applyReal(byId, stored).forEach(mark -> applySynthetic(mark, stored));
            return marks.stream().filter(mark -> mayBeTooSoon(mark, stored)).toList();
        } catch (RuntimeException e) {
            marks.stream()
                    .map(Mark::via)
                    .distinct()
                    .flatMap(via -> via.queries.all().stream())
                    .distinct()
                    .forEach(result -> loader.fail(result, e));
            return List.of();
        }
    }

    /** Reads again what was announced while the result was being fetched. */
    void catchUp(Result result, Set<ValueKey> missed) {
        if (!result.isLoaded()) {
            return;
        }
        try {
            for (List<ValueKey> some : Store.parts(missed, Store.IDS_PER_READ)) {
                Map<ValueKey, Version> stored = source.store.read(null, some);
                Map<ValueKey, Optional<Version>> documents = new HashMap<>();
                some.forEach(id -> documents.put(id, Optional.ofNullable(stored.get(id))));
                result.apply(documents);
            }
        } catch (RuntimeException e) {
            loader.fail(result, e);
        }
    }

    private boolean needsRead(Mark mark) {
        Event event = mark.event();
        if (event.synthetic()) {
            return event.op() == Op.UPDATE;
        } else if (mark.via().isControl()) {
            return !holders.of(event.requireId()).isEmpty();
        }
        boolean told = source.config.carriesDocuments() && (event.op() == Op.REMOVE || event.document() != null);
        return !told && !mark.via().queries.all().isEmpty();
    }

    /** Gives the synthetic changes among the marks that no real one has ended. */
    private List<Mark> applyReal(List<List<Mark>> byId, Map<ValueKey, Version> stored) {
        Map<Result, Map<ValueKey, Optional<Version>>> work = new HashMap<>();
        List<Mark> synthetic = new ArrayList<>();
        boolean collated = source.store.collates(null);
        for (List<Mark> marks : byId) {
            int firstOfId = synthetic.size();
            for (Mark mark : marks) {
                if (mark.event().synthetic()) {
                    synthetic.add(mark);
                    continue;
                }
                ValueKey id = mark.event().requireId();
                Optional<Version> document = needsRead(mark)
                        ? Optional.ofNullable(stored.get(id))
                        : Optional.ofNullable(mark.event().document()).map(Version::new);
                boolean hint = mark.event().isHint() && !undoesBase(mark, document);
                if (!hint) {
                    drafts.remove(new Place(mark.via().topic, id));
                    synthetic
                            .subList(firstOfId, synthetic.size())
                            .removeIf(earlier -> earlier.via().equals(mark.via()));
                }
                visit(mark, document, collated, result -> {
                    if (!hint || (result.takesHints() && !result.hasSynthetic(id))) {
                        work.computeIfAbsent(result, key -> new HashMap<>(4)).put(id, document);
                    }
                });
            }
        }
        work.forEach((result, documents) -> {
            try {
                if (result.apply(documents) || !result.isSound()) {
                    changed.accept(result);
                }
            } catch (RuntimeException e) {
                loader.fail(result, e);
            }
        });
        return synthetic;
    }

    /** Whether a retraction finds that synthetic changes rest on a write which was undone. That is a real change. */
    private boolean undoesBase(Mark mark, Optional<Version> stored) {
        Draft draft = mark.event().op() == Op.RETRACT && needsRead(mark)
                ? drafts.get(new Place(mark.via().topic, mark.event().requireId()))
                : null;
        Function<Version, ByteBuffer> bytes = version -> Documents.bytes(version.raw());
        return draft != null
                && draft.base().isPresent()
                && !draft.base().map(bytes).equals(stored.map(bytes));
    }

    /** A hint that finds a held document as it was, or no document, has probably overtaken its write. */
    private boolean mayBeTooSoon(Mark mark, Map<ValueKey, Version> stored) {
        ValueKey id = mark.event().requireId();
        return mark.event().op() == Op.HINT && (!holders.of(id).isEmpty() || !stored.containsKey(id));
    }

    /** Visits the results that hold the document or might match it. On the control topic, those that it may have left. */
    private void visit(Mark mark, Optional<Version> document, boolean collated, Consumer<Result> visitor) {
        Consumer<Result> ifHeard = result -> {
            if (result.isLoaded() && result.hears(mark.via(), mark.event())) {
                visitor.accept(result);
            }
        };
        holders.of(mark.event().requireId()).forEach(ifHeard);
        QueryIndex<Result> queries = mark.via().queries;
        if (mark.via().isControl()) {
            if (!mark.event().synthetic()) {
                mark.via().skipping.forEach(ifHeard); // It may have been among the rows that the server skips.
            }
            return;
        } else if (collated) {
            queries.all().forEach(ifHeard);
            return;
        }
        queries.unindexed().forEach(ifHeard);
        document.ifPresent(present -> queries.visit(present, ifHeard));
    }

    private void applySynthetic(Mark mark, Map<ValueKey, Version> stored) {
        ValueKey id = mark.event().requireId();
        Place place = new Place(mark.via().topic, id);
        Optional<Version> real = Optional.ofNullable(stored.get(id));
        Draft draft = drafts.getOrDefault(place, new Draft(real, real, System.nanoTime()));
        UnaryOperator<Optional<Version>> change = change(mark.event());
        Set<Result> concerned = new HashSet<>();
        boolean collated = source.store.collates(null);
        visit(mark, change.apply(real), collated, concerned::add);
        visit(mark, change.apply(draft.document()), collated, concerned::add);
        for (Result result : concerned) {
            Optional<Version> base = draft.since() - result.loadedAt() > 0 ? draft.document() : real;
            try {
                result.applySynthetic(id, change.apply(result.syntheticOr(id, base)));
                changed.accept(result);
            } catch (MongoCommandException e) {
                LOG.warn("A query of {} cannot show a synthetic change: {}", source, e.getErrorMessage());
            }
        }
        drafts.put(place, new Draft(change.apply(draft.document()), draft.base(), draft.since()));
        if (drafts.size() > MAX_DRAFTS) {
            drafts.remove(drafts.keySet().iterator().next());
        }
    }

    /** Works once for each state that it is given, however many results share that state. */
    private UnaryOperator<Optional<Version>> change(Event event) {
        if (event.op() != Op.UPDATE) {
            Optional<Version> outcome = Optional.ofNullable(event.op() == Op.INSERT ? event.document() : null)
                    .map(Version::new);
            return before -> outcome;
        }
        Map<Version, Version> outcomes = new HashMap<>();
        return before -> before.map(present -> outcomes.computeIfAbsent(present, key -> update(key, event)));
    }

    private Version update(Version before, Event event) {
        try {
            Updater updater = Updater.compile(Objects.requireNonNull(event.update()));
            return new Version(updater.apply(Documents.parse(before.raw())));
        } catch (PubSubException e) {
            LOG.warn("Skipping a synthetic update of {}: {}", source, e.getMessage());
            return before;
        }
    }
}
