package dev.pubsub.live;

import static dev.pubsub.live.Documents.ID;

import com.mongodb.MongoBulkWriteException;
import com.mongodb.bulk.BulkWriteError;
import com.mongodb.bulk.BulkWriteResult;
import com.mongodb.bulk.BulkWriteUpsert;
import com.mongodb.client.ClientSession;
import com.mongodb.client.model.DeleteManyModel;
import com.mongodb.client.model.DeleteOneModel;
import com.mongodb.client.model.InsertOneModel;
import com.mongodb.client.model.ReplaceOneModel;
import com.mongodb.client.model.UpdateManyModel;
import com.mongodb.client.model.UpdateOneModel;
import com.mongodb.client.model.WriteModel;
import dev.pubsub.live.Event.Op;
import dev.pubsub.live.bson.ValueKey;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.bson.BsonDocument;
import org.bson.Document;
import org.bson.conversions.Bson;
import org.bson.types.ObjectId;
import org.jspecify.annotations.Nullable;

/**
 * Inserts and bulk writes, which go to the driver untouched. Inserts and filters that name their ids are announced by
 * id, and any other filter as a re-query.
 */
final class Bulk {
    /** One model: an insert's change, or a statement. */
    private record Step(@Nullable Change insert, @Nullable Statement statement, LiveOptions options) {
        boolean many() {
            return statement != null && statement.many();
        }
    }

    private final Source source;
    private final Store store;
    private final @Nullable ClientSession session;
    private final boolean ordered;
    private final List<Step> steps = new ArrayList<>();
    private boolean guessed;

    /** Runs the hooks. */
    Bulk(
            Hooks hooks,
            @Nullable ClientSession session,
            List<? extends WriteModel<? extends Document>> models,
            boolean ordered) {
        this.source = hooks.source();
        this.store = source.store;
        this.session = session;
        this.ordered = ordered;
        Statements statements = new Statements(hooks, session);
        for (WriteModel<? extends Document> model : models) {
            if (model instanceof InsertOneModel<? extends Document> insert) {
                steps.add(insert(insert.getDocument(), hooks.insert(insert.getDocument())));
            } else {
                Statement statement = describe(statements, model);
                steps.add(new Step(null, statement, statement.options()));
            }
        }
    }

    private Step insert(Document document, LiveOptions options) {
        if (!document.containsKey(ID)) {
            document.put(ID, new ObjectId()); // As the driver would, but known even if no answer comes.
        }
        BsonDocument after = source.config.needsAfter() ? store.encodeStored(document) : null;
        Change change = new Change(Op.INSERT, store.encodeId(document.get(ID)), List.of(), null, true, after, options);
        return new Step(change, null, options);
    }

    private Statement describe(Statements statements, WriteModel<? extends Document> model) {
        if (model instanceof UpdateOneModel<?> one) {
            return statements.update(
                    one.getFilter(), update(one.getUpdate(), one.getUpdatePipeline()), one.getOptions(), false);
        } else if (model instanceof UpdateManyModel<?> many) {
            return statements.update(
                    many.getFilter(), update(many.getUpdate(), many.getUpdatePipeline()), many.getOptions(), true);
        } else if (model instanceof ReplaceOneModel<? extends Document> replace) {
            return statements.replace(replace.getFilter(), replace.getReplacement(), replace.getReplaceOptions());
        } else if (model instanceof DeleteOneModel<?> one) {
            return statements.delete(one.getFilter(), one.getOptions(), false);
        }
        DeleteManyModel<?> many = (DeleteManyModel<?>) model;
        return statements.delete(many.getFilter(), many.getOptions(), true);
    }

    private Update update(@Nullable Bson operators, @Nullable List<? extends Bson> pipeline) {
        return operators != null ? Update.of(store, operators) : Update.of(store, Objects.requireNonNull(pipeline));
    }

    boolean announces() {
        return steps.stream().anyMatch(step -> step.options().events());
    }

    <R> R run(Announcement announcement, Supplier<R> write, Function<R, List<BulkWriteUpsert>> upserts) {
        List<Optional<Set<ValueKey>>> targets =
                steps.stream().map(this::targets).toList();
        Map<ValueKey, Version> before = source.config.needsBefore() ? readBefore(targets) : Map.of();
        if (guessed) {
            announcement.addEverything(steps.get(0).options());
        }
        if (steps.size() == 1) {
            Step only = steps.get(0);
            Set<ValueKey> ids = only.insert() != null
                    ? Set.of(only.insert().id())
                    : targets.get(0).orElse(Set.of());
            if (ids.size() == 1) {
                announcement.expect(ids.iterator().next(), only.options());
            }
        }
        R result;
        try {
            result = write.get();
        } catch (RuntimeException e) {
            if (!Failures.isFinal(e)) {
                boolean upserting = steps.stream()
                        .anyMatch(step ->
                                step.statement() != null && step.statement().upsert());
                List<Change> changes = changes(announcement, targets, before, new BitSet(), List.of());
                announcement.addDoubtful(
                        upserting ? List.of() : changes, steps.get(0).options());
            } else if (e instanceof MongoBulkWriteException partial) {
                BulkWriteResult done = partial.getWriteResult();
                announcement.add(session, changes(announcement, targets, before, failed(partial), done.getUpserts()));
            } else if (steps.size() > 1 || steps.get(0).many()) {
                announcement.addEverything(steps.get(0).options()); // Some batches or documents may have gone through.
            }
            throw e;
        }
        announcement.add(session, changes(announcement, targets, before, new BitSet(), upserts.apply(result)));
        return result;
    }

    /** The documents that a model other than an insert can take, if that is known. */
    private Optional<Set<ValueKey>> targets(Step step) {
        Statement statement = step.statement();
        if (statement == null || !step.options().events()) {
            return Optional.of(Set.of());
        }
        Statement.Selection selection = statement.selection();
        Optional<Set<ValueKey>> named = Targets.named(store, selection.filter(), selection.collation());
        if (named.isPresent() || !source.context.meteor()) {
            return named;
        }
        // Meteor hears no re-query, so it is told of the present matches as well.
        guessed = true;
        return Optional.of(Targets.find(store, session, selection, false)
                .map(Documents::id)
                .into(new HashSet<>()));
    }

    private Map<ValueKey, Version> readBefore(List<Optional<Set<ValueKey>>> targets) {
        List<ValueKey> ids = targets.stream()
                .flatMap(Optional::stream)
                .flatMap(Set::stream)
                .distinct()
                .toList();
        return ids.size() > Announcement.MAX_IDS && !source.context.meteor() ? Map.of() : store.read(session, ids);
    }

    /** The models that did nothing. One for many documents may have changed some before it failed. */
    private BitSet failed(MongoBulkWriteException partial) {
        BitSet failed = new BitSet();
        for (BulkWriteError error : partial.getWriteErrors()) {
            failed.set(error.getIndex(), !steps.get(error.getIndex()).many());
            if (ordered) {
                failed.set(error.getIndex() + 1, steps.size());
            }
        }
        return failed;
    }

    private List<Change> changes(
            Announcement announcement,
            List<Optional<Set<ValueKey>>> targets,
            Map<ValueKey, Version> before,
            BitSet failed,
            List<BulkWriteUpsert> upserts) {
        Map<Integer, ValueKey> upserted = new HashMap<>();
        upserts.forEach(upsert -> upserted.put(upsert.getIndex(), ValueKey.of(upsert.getId())));
        List<Change> changes = new ArrayList<>();
        for (int i = failed.nextClearBit(0); i < steps.size(); i = failed.nextClearBit(i + 1)) {
            Step step = steps.get(i);
            Statement statement = step.statement();
            ValueKey inserted = upserted.get(i);
            if (!step.options().events()) {
                continue;
            }
            if (statement == null) {
                changes.add(Objects.requireNonNull(step.insert()));
            } else if (inserted != null) {
                changes.add(new Change(Op.INSERT, inserted, List.of(), null, false, null, step.options()));
            } else if (targets.get(i).isEmpty()) {
                announcement.addEverything(step.options());
            } else {
                for (ValueKey id : targets.get(i).get()) {
                    Version was = before.get(id);
                    BsonDocument image = was == null ? null : was.raw();
                    changes.add(new Change(statement.op(), id, statement.fields(), image, false, null, step.options()));
                }
            }
        }
        return changes;
    }
}
