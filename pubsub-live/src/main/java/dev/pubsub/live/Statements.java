package dev.pubsub.live;

import static dev.pubsub.live.Documents.ID;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.DeleteOptions;
import com.mongodb.client.model.FindOneAndUpdateOptions;
import com.mongodb.client.model.ReplaceOptions;
import com.mongodb.client.model.UpdateOptions;
import com.mongodb.client.result.DeleteResult;
import com.mongodb.client.result.UpdateResult;
import dev.pubsub.live.Documents.IdProjection;
import dev.pubsub.live.Event.Op;
import dev.pubsub.live.Statement.Outcome;
import dev.pubsub.live.Statement.Selection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.bson.BsonDocument;
import org.bson.BsonObjectId;
import org.bson.BsonValue;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/** Describes the driver's writes as statements, running their hooks. */
final class Statements {
    private final Store store;
    private final MongoCollection<Document> collection;
    private final Hooks hooks;
    private final @Nullable ClientSession session;

    Statements(Hooks hooks, @Nullable ClientSession session) {
        this.store = hooks.source().store;
        this.collection = store.collection();
        this.hooks = hooks;
        this.session = session;
    }

    Statement update(Bson filter, Update update, UpdateOptions given, boolean many) {
        var selection = new Selection(
                store.render(filter),
                given.getCollation(),
                given.getHint(),
                given.getHintString(),
                given.getLet(),
                given.getSort());
        Statement.Call call = (narrowed, upsert) -> {
            UpdateOptions options = new UpdateOptions()
                    .upsert(upsert)
                    .bypassDocumentValidation(given.getBypassDocumentValidation())
                    .collation(given.getCollation())
                    .arrayFilters(given.getArrayFilters())
                    .hint(given.getHint())
                    .hintString(given.getHintString())
                    .comment(given.getComment())
                    .let(given.getLet())
                    .sort(given.getSort());
            return outcome(many ? updateMany(narrowed, update, options) : updateOne(narrowed, update, options));
        };
        LiveOptions options = hooks.update(selection.filter(), update);
        return new Statement(Op.UPDATE, selection, many, given.isUpsert(), update.fields(), false, options, call);
    }

    private UpdateResult updateOne(Bson filter, Update update, UpdateOptions options) {
        if (update.pipeline()) {
            return session == null
                    ? collection.updateOne(filter, update.documents(), options)
                    : collection.updateOne(session, filter, update.documents(), options);
        }
        return session == null
                ? collection.updateOne(filter, update.operators(), options)
                : collection.updateOne(session, filter, update.operators(), options);
    }

    private UpdateResult updateMany(Bson filter, Update update, UpdateOptions options) {
        if (update.pipeline()) {
            return session == null
                    ? collection.updateMany(filter, update.documents(), options)
                    : collection.updateMany(session, filter, update.documents(), options);
        }
        return session == null
                ? collection.updateMany(filter, update.operators(), options)
                : collection.updateMany(session, filter, update.operators(), options);
    }

    Statement replace(Bson filter, Document replacement, ReplaceOptions given) {
        var selection = new Selection(
                store.render(filter),
                given.getCollation(),
                given.getHint(),
                given.getHintString(),
                given.getLet(),
                given.getSort());
        Statement.Call call = (narrowed, upsert) -> {
            ReplaceOptions options = new ReplaceOptions()
                    .upsert(upsert)
                    .bypassDocumentValidation(given.getBypassDocumentValidation())
                    .collation(given.getCollation())
                    .hint(given.getHint())
                    .hintString(given.getHintString())
                    .comment(given.getComment())
                    .let(given.getLet())
                    .sort(given.getSort());
            return outcome(
                    session == null
                            ? collection.replaceOne(narrowed, replacement, options)
                            : collection.replaceOne(session, narrowed, replacement, options));
        };
        LiveOptions options = hooks.replace(selection.filter(), replacement);
        return new Statement(Op.UPDATE, selection, false, given.isUpsert(), List.of(), false, options, call);
    }

    private static Outcome outcome(UpdateResult result) {
        BsonValue upserted = result.getUpsertedId();
        return new Outcome(result.getMatchedCount(), result.getModifiedCount(), upserted != null, upserted, null);
    }

    Statement delete(Bson filter, DeleteOptions given, boolean many) {
        var selection = new Selection(
                store.render(filter),
                given.getCollation(),
                given.getHint(),
                given.getHintString(),
                given.getLet(),
                null);
        Statement.Call call = (narrowed, upsert) -> {
            long deleted = deleteNow(narrowed, given, many).getDeletedCount();
            return Outcome.counts(deleted, deleted);
        };
        return new Statement(
                Op.REMOVE, selection, many, false, List.of(), false, hooks.remove(selection.filter()), call);
    }

    private DeleteResult deleteNow(Bson filter, DeleteOptions options, boolean many) {
        if (many) {
            return session == null
                    ? collection.deleteMany(filter, options)
                    : collection.deleteMany(session, filter, options);
        }
        return session == null ? collection.deleteOne(filter, options) : collection.deleteOne(session, filter, options);
    }

    Statement findOneAndUpdate(Bson filter, Update update, FindOneAndUpdateOptions given) {
        var selection = new Selection(
                store.render(filter),
                given.getCollation(),
                given.getHint(),
                given.getHintString(),
                given.getLet(),
                given.getSort());
        Bson projection = given.getProjection();
        boolean tellsId = projection == null || IdProjection.of(store.render(projection)) == IdProjection.KEPT;
        // The answer to an upsert need not name the new document, so its id is chosen here where nothing else does.
        BsonValue newId = given.isUpsert() && leavesIdOpen(selection.filter(), update) ? new BsonObjectId() : null;
        Statement.Call call = (narrowed, upsert) -> {
            Update sent = upsert && newId != null ? settingIdOnInsert(update, newId) : update;
            RawBsonDocument found =
                    findOneAndUpdateNow(narrowed, sent, copy(given).upsert(upsert));
            if (found == null) {
                return new Outcome(0, 0, upsert, upsert ? newId : null, null);
            }
            BsonValue id = tellsId ? found.get(ID) : null;
            return new Outcome(1, 1, id != null && id.equals(newId), id, store.decode(found));
        };
        LiveOptions options = hooks.update(selection.filter(), update);
        return new Statement(Op.UPDATE, selection, false, given.isUpsert(), update.fields(), tellsId, options, call);
    }

    private static boolean leavesIdOpen(BsonDocument filter, Update update) {
        return !update.fields().isEmpty()
                && !Documents.mentions(filter, ID)
                && !Documents.mentions(update.operators(), ID);
    }

    private static Update settingIdOnInsert(Update update, BsonValue id) {
        BsonDocument operators = update.operators().clone();
        operators.put(
                "$setOnInsert",
                operators.getDocument("$setOnInsert", new BsonDocument()).append(ID, id));
        return new Update(List.of(operators), false);
    }

    private static FindOneAndUpdateOptions copy(FindOneAndUpdateOptions given) {
        return new FindOneAndUpdateOptions()
                .projection(given.getProjection())
                .sort(given.getSort())
                .returnDocument(given.getReturnDocument())
                .maxTime(given.getMaxTime(TimeUnit.MILLISECONDS), TimeUnit.MILLISECONDS)
                .bypassDocumentValidation(given.getBypassDocumentValidation())
                .collation(given.getCollation())
                .arrayFilters(given.getArrayFilters())
                .hint(given.getHint())
                .hintString(given.getHintString())
                .comment(given.getComment())
                .let(given.getLet());
    }

    private @Nullable RawBsonDocument findOneAndUpdateNow(Bson filter, Update update, FindOneAndUpdateOptions options) {
        MongoCollection<RawBsonDocument> raw = collection.withDocumentClass(RawBsonDocument.class);
        if (update.pipeline()) {
            return session == null
                    ? raw.findOneAndUpdate(filter, update.documents(), options)
                    : raw.findOneAndUpdate(session, filter, update.documents(), options);
        }
        return session == null
                ? raw.findOneAndUpdate(filter, update.operators(), options)
                : raw.findOneAndUpdate(session, filter, update.operators(), options);
    }
}
