package dev.pubsub.live;

import dev.pubsub.live.ChangeEvent.Kind;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.bson.BsonDocument;
import org.bson.Document;
import org.jspecify.annotations.Nullable;

/** Gives each operation of a view its final options, by running the collection's hooks on a copy of the view's. */
record Hooks(Source source, LiveOptions view) {

    LiveOptions insert(Document document) {
        return write(() -> new Write(Kind.INSERT, new Document(), List.of(), Optional.of(document)));
    }

    LiveOptions update(BsonDocument filter, Update update) {
        return write(() -> new Write(
                Kind.UPDATE,
                source.store.decode(filter),
                update.documents().stream().map(source.store::decode).toList(),
                Optional.empty()));
    }

    LiveOptions replace(BsonDocument filter, Document replacement) {
        return write(() -> new Write(Kind.UPDATE, source.store.decode(filter), List.of(), Optional.of(replacement)));
    }

    LiveOptions remove(BsonDocument filter) {
        return write(() -> new Write(Kind.REMOVE, source.store.decode(filter), List.of(), Optional.empty()));
    }

    LiveOptions find(BsonDocument filter) {
        return run(source.config.onFind, () -> source.store.decode(filter));
    }

    private LiveOptions write(Supplier<Write> write) {
        return run(source.config.onWrite, write);
    }

    private <T> LiveOptions run(@Nullable BiConsumer<LiveOptions, T> hook, Supplier<T> operation) {
        source.context.workers().checkOpen();
        if (hook == null) {
            return view;
        }
        LiveOptions options = view.copy();
        hook.accept(options, operation.get());
        return options;
    }
}
