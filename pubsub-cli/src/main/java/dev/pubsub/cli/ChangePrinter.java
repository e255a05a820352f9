package dev.pubsub.cli;

import com.mongodb.MongoClientSettings;
import dev.pubsub.live.Observer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.bson.Document;
import org.bson.UuidRepresentation;
import org.bson.codecs.Codec;
import org.bson.codecs.configuration.CodecRegistries;

/** Prints a live query's changes, with documents in relaxed Extended JSON. */
final class ChangePrinter implements Observer {
    private final Codec<Document> codec = CodecRegistries.withUuidRepresentation(
                    MongoClientSettings.getDefaultCodecRegistry(), UuidRepresentation.STANDARD)
            .get(Document.class);
    private final CompletableFuture<Void> failure = new CompletableFuture<>();
    private final Console console;
    private final boolean json;

    ChangePrinter(Console console, boolean json) {
        this.console = console;
        this.json = json;
    }

    /** Fails once printing does. The library would only log an observer's exception, and carry on. */
    CompletableFuture<Void> failure() {
        return failure;
    }

    @Override
    public void added(Document document, int index) {
        print(event("added").append("index", index).append("document", document));
    }

    @Override
    public void changed(Document before, Document after) {
        print(event("changed").append("document", after));
    }

    @Override
    public void moved(Document document, int from, int to) {
        print(event("moved").append("from", from).append("to", to).append("document", document));
    }

    @Override
    public void removed(Document document) {
        print(event("removed").append("document", document));
    }

    @Override
    public void settled(List<Document> documents) {
        if (json) {
            print(event("settled").append("size", documents.size()));
        }
        orFail(console::flush);
    }

    @Override
    public void stale(boolean stale) {
        console.note(stale ? "stale: the result may be out of date" : "current again");
    }

    private static Document event(String name) {
        return new Document("event", name);
    }

    private void print(Document event) {
        orFail(() -> console.line(
                json
                        ? text(event)
                        : String.join(
                                " ", event.values().stream().map(this::text).toList())));
    }

    private String text(Object value) {
        return value instanceof Document document ? document.toJson(codec) : value.toString();
    }

    private void orFail(Runnable output) {
        try {
            output.run();
        } catch (RuntimeException e) {
            failure.completeExceptionally(e);
        }
    }
}
