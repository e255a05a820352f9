package dev.pubsub.live;

import com.mongodb.bulk.BulkWriteResult;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.BulkWriteOptions;
import com.mongodb.client.model.DeleteOptions;
import com.mongodb.client.model.FindOneAndUpdateOptions;
import com.mongodb.client.model.InsertManyOptions;
import com.mongodb.client.model.InsertOneModel;
import com.mongodb.client.model.InsertOneOptions;
import com.mongodb.client.model.ReplaceOptions;
import com.mongodb.client.model.UpdateOptions;
import com.mongodb.client.model.WriteModel;
import com.mongodb.client.result.DeleteResult;
import com.mongodb.client.result.InsertManyResult;
import com.mongodb.client.result.InsertOneResult;
import com.mongodb.client.result.UpdateResult;
import dev.pubsub.Subscription;
import dev.pubsub.live.Statement.Outcome;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.bson.BsonDocument;
import org.bson.Document;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/**
 * A collection whose writes are announced and whose queries stay current. Immutable and safe for any number of
 * threads; each {@code with} method gives another view of it.
 *
 * <p>Writes have the arguments, results, exceptions and atomicity of {@link MongoCollection}'s. Trouble on the bus
 * never fails one: it is announced when the bus is back.
 */
public final class LiveCollection {
    /** What all views of a collection share. */
    record Parts(
            Source source, Queries queries, Announcer announcer, Transactions transactions, EventStreams streams) {}

    private final Parts parts;
    private final Store store;
    private final Hooks hooks;
    private final Statements statements;
    private final @Nullable ClientSession session;

    LiveCollection(Parts parts, LiveOptions options, @Nullable ClientSession session) {
        this.parts = parts;
        this.session = session;
        store = parts.source().store;
        hooks = new Hooks(parts.source(), options);
        statements = new Statements(hooks, session);
    }

    /** The collection's name. */
    public String name() {
        return store.name();
    }

    /** A view whose finds and writes use these topics instead of the collection's, besides any namespaces. */
    public LiveCollection withChannel(String... channels) {
        return with(hooks.view().copy().channel(channels));
    }

    /**
     * A view whose finds and writes use the topics {@code <namespace>::<collection>} instead of the collection's,
     * besides any channels. This routes events and filters nothing: a query still needs its tenant condition.
     */
    public LiveCollection withNamespace(String... namespaces) {
        return with(hooks.view().copy().namespace(namespaces));
    }

    /**
     * A view that sets whether a write waits, up to the timeout, until {@link LiveQuery#documents()} on this node shows
     * it. It never waits for callbacks. The default is true.
     */
    public LiveCollection withOptimistic(boolean optimistic) {
        return with(hooks.view().copy().optimistic(optimistic));
    }

    /** A view whose writes are not announced. */
    public LiveCollection withoutEvents() {
        return with(hooks.view().copy().events(false));
    }

    /** A view whose writes run in the session, and so in its {@link LiveDatabase#withTransaction transaction}. */
    public LiveCollection withSession(ClientSession session) {
        return new LiveCollection(parts, hooks.view(), session);
    }

    private LiveCollection with(LiveOptions options) {
        return new LiveCollection(parts, options, session);
    }

    /** Starts a live query of all documents. */
    public LiveFind find() {
        return find(new BsonDocument());
    }

    /** Starts a live query, with any filter that MongoDB accepts. */
    public LiveFind find(Bson filter) {
        return new LiveFind(hooks, parts.queries(), store.encode(filter));
    }

    /** Changes that observers see and the database does not. */
    public SyntheticWrites synthetic() {
        return new SyntheticWrites(hooks, parts.announcer());
    }

    /**
     * Hears the events on this view's topics, this node's own included, one at a time. Returns once listening.
     *
     * @return closes the listener
     */
    public Subscription events(Consumer<ChangeEvent> listener) {
        return parts.streams().open(parts.source().topics.of(hooks.view()), listener);
    }

    /** Inserts a document, giving it an {@code _id} if it has none. */
    public InsertOneResult insertOne(Document document) {
        return insertOne(document, new InsertOneOptions());
    }

    /** Inserts a document, giving it an {@code _id} if it has none. */
    public InsertOneResult insertOne(Document document, InsertOneOptions options) {
        MongoCollection<Document> driver = store.collection();
        return insert(
                List.of(document),
                true,
                () -> session == null
                        ? driver.insertOne(document, options)
                        : driver.insertOne(session, document, options));
    }

    /** Inserts documents in order. */
    public InsertManyResult insertMany(List<? extends Document> documents) {
        return insertMany(documents, new InsertManyOptions());
    }

    /** Inserts documents. */
    public InsertManyResult insertMany(List<? extends Document> documents, InsertManyOptions options) {
        MongoCollection<Document> driver = store.collection();
        return insert(
                documents,
                options.isOrdered(),
                () -> session == null
                        ? driver.insertMany(documents, options)
                        : driver.insertMany(session, documents, options));
    }

    /** Updates one document. */
    public UpdateResult updateOne(Bson filter, Bson update) {
        return updateOne(filter, update, new UpdateOptions());
    }

    /** Updates or upserts one document. */
    public UpdateResult updateOne(Bson filter, Bson update, UpdateOptions options) {
        return updated(statements.update(filter, Update.of(store, update), options, false));
    }

    /** Updates one document with a pipeline. */
    public UpdateResult updateOne(Bson filter, List<? extends Bson> pipeline) {
        return updateOne(filter, pipeline, new UpdateOptions());
    }

    /** Updates or upserts one document with a pipeline. */
    public UpdateResult updateOne(Bson filter, List<? extends Bson> pipeline, UpdateOptions options) {
        return updated(statements.update(filter, Update.of(store, pipeline), options, false));
    }

    /** Updates all matching documents. */
    public UpdateResult updateMany(Bson filter, Bson update) {
        return updateMany(filter, update, new UpdateOptions());
    }

    /** Updates all matching documents, or upserts one. */
    public UpdateResult updateMany(Bson filter, Bson update, UpdateOptions options) {
        return updated(statements.update(filter, Update.of(store, update), options, true));
    }

    /** Updates all matching documents with a pipeline. */
    public UpdateResult updateMany(Bson filter, List<? extends Bson> pipeline) {
        return updateMany(filter, pipeline, new UpdateOptions());
    }

    /** Updates all matching documents with a pipeline, or upserts one. */
    public UpdateResult updateMany(Bson filter, List<? extends Bson> pipeline, UpdateOptions options) {
        return updated(statements.update(filter, Update.of(store, pipeline), options, true));
    }

    /** Replaces one document. */
    public UpdateResult replaceOne(Bson filter, Document replacement) {
        return replaceOne(filter, replacement, new ReplaceOptions());
    }

    /** Replaces or upserts one document. */
    public UpdateResult replaceOne(Bson filter, Document replacement, ReplaceOptions options) {
        return updated(statements.replace(filter, replacement, options));
    }

    /** Deletes one document. */
    public DeleteResult deleteOne(Bson filter) {
        return deleteOne(filter, new DeleteOptions());
    }

    /** Deletes one document. */
    public DeleteResult deleteOne(Bson filter, DeleteOptions options) {
        return DeleteResult.acknowledged(
                run(statements.delete(filter, options, false)).modified());
    }

    /** Deletes all matching documents. */
    public DeleteResult deleteMany(Bson filter) {
        return deleteMany(filter, new DeleteOptions());
    }

    /** Deletes all matching documents. */
    public DeleteResult deleteMany(Bson filter, DeleteOptions options) {
        return DeleteResult.acknowledged(
                run(statements.delete(filter, options, true)).modified());
    }

    /** Updates one document and gives it as it was, or null if none matched. */
    public @Nullable Document findOneAndUpdate(Bson filter, Bson update) {
        return findOneAndUpdate(filter, update, new FindOneAndUpdateOptions());
    }

    /** Updates or upserts one document and gives it as the options say, or null if there is none. */
    public @Nullable Document findOneAndUpdate(Bson filter, Bson update, FindOneAndUpdateOptions options) {
        return run(statements.findOneAndUpdate(filter, Update.of(store, update), options))
                .document();
    }

    /** Updates one document with a pipeline and gives it as it was, or null if none matched. */
    public @Nullable Document findOneAndUpdate(Bson filter, List<? extends Bson> pipeline) {
        return findOneAndUpdate(filter, pipeline, new FindOneAndUpdateOptions());
    }

    /** Updates or upserts one document with a pipeline and gives it as the options say, or null if there is none. */
    public @Nullable Document findOneAndUpdate(
            Bson filter, List<? extends Bson> pipeline, FindOneAndUpdateOptions options) {
        return run(statements.findOneAndUpdate(filter, Update.of(store, pipeline), options))
                .document();
    }

    /** Runs several writes in order. A filter that does not name its {@code _id}s makes every query run again. */
    public BulkWriteResult bulkWrite(List<? extends WriteModel<? extends Document>> models) {
        return bulkWrite(models, new BulkWriteOptions());
    }

    /** Runs several writes. A filter that does not name its {@code _id}s makes every query run again. */
    public BulkWriteResult bulkWrite(List<? extends WriteModel<? extends Document>> models, BulkWriteOptions options) {
        MongoCollection<Document> driver = store.collection();
        Supplier<BulkWriteResult> write =
                () -> session == null ? driver.bulkWrite(models, options) : driver.bulkWrite(session, models, options);
        Bulk bulk = new Bulk(hooks, session, models, options.isOrdered());
        return bulk.announces()
                ? announced((announcement, flush) -> bulk.run(announcement, write, BulkWriteResult::getUpserts))
                : write.get();
    }

    private <R> R insert(List<? extends Document> documents, boolean ordered, Supplier<R> write) {
        List<InsertOneModel<Document>> models =
                documents.stream().map(InsertOneModel<Document>::new).toList();
        Bulk bulk = new Bulk(hooks, session, models, ordered);
        return bulk.announces()
                ? announced((announcement, flush) -> bulk.run(announcement, write, result -> List.of()))
                : write.get();
    }

    private UpdateResult updated(Statement statement) {
        Outcome outcome = run(statement);
        return UpdateResult.acknowledged(outcome.matched(), outcome.modified(), outcome.id());
    }

    private Outcome run(Statement statement) {
        if (!statement.options().events()) {
            return statement.call().run(statement.selection().filter(), statement.upsert());
        }
        return announced(
                (announcement, flush) -> new Execution(parts.source(), session, statement, announcement, flush).run());
    }

    /** Gives a write the place to gather its changes, and a way to announce some early. */
    private <R> R announced(BiFunction<Announcement, Runnable, R> write) {
        Announcer announcer = parts.announcer();
        Announcement held = session == null ? null : parts.transactions().held(session, announcer);
        if (held != null) {
            return write.apply(held, () -> {});
        }
        Announcement announcement = announcer.begin();
        try {
            return write.apply(announcement, () -> announcer.announce(announcement));
        } finally {
            announcer.end(announcement);
        }
    }

    Parts parts() {
        return parts;
    }
}
