package dev.pubsub.live;

import java.util.function.BiConsumer;
import java.util.function.Function;
import org.bson.Document;
import org.jspecify.annotations.Nullable;

/** The settings of one collection. Give it the same ones on every node. */
public final class CollectionConfig {
    @Nullable
    BiConsumer<LiveOptions, Write> onWrite;

    @Nullable
    BiConsumer<LiveOptions, Document> onFind;

    @Nullable
    Function<Document, @Nullable String> namespaceFrom;

    boolean includesPrevious;
    private boolean protectsAgainstRaces = true;
    private boolean hintsEarly = true;

    CollectionConfig() {}

    /**
     * Adds a hook that runs before each write, on the caller's thread, and has the last word on its options. It runs
     * once for each document of an {@code insertMany} and each model of a {@code bulkWrite}, and for synthetic changes.
     * If it throws, nothing is written.
     */
    public CollectionConfig onWrite(BiConsumer<LiveOptions, Write> hook) {
        onWrite = onWrite == null ? hook : onWrite.andThen(hook);
        return this;
    }

    /** Adds a hook that sees a copy of each query's filter, on the observing thread, and may change its options. */
    public CollectionConfig onFind(BiConsumer<LiveOptions, Document> hook) {
        onFind = onFind == null ? hook : onFind.andThen(hook);
        return this;
    }

    /** Makes events carry the document as it was, at the cost of a read before each write. The default is false. */
    public CollectionConfig includePreviousDocument(boolean include) {
        includesPrevious = include;
        return this;
    }

    /**
     * With false, events carry the new document and observers trust it instead of reading. Two writes that race on one
     * document can then leave the older showing until the next re-query. The default is true.
     */
    public CollectionConfig protectAgainstRaces(boolean protect) {
        protectsAgainstRaces = protect;
        return this;
    }

    /**
     * Announces each write to the namespace that the function gives for the document, before and after, at the cost of
     * a read on each side. Null stands for no namespace.
     */
    public CollectionConfig namespaceFrom(Function<Document, @Nullable String> namespace) {
        namespaceFrom = namespace;
        return this;
    }

    /**
     * With true, the default, a write of one document that waits for replication or the journal tells other nodes to
     * look at once. They then show it sooner, often before it is acknowledged, at the cost of a second read.
     */
    public CollectionConfig earlyHints(boolean hint) {
        hintsEarly = hint;
        return this;
    }

    /** Observers that trust events have no read to overlap, and with {@code namespaceFrom} the topics come too late. */
    boolean sendsHints() {
        return hintsEarly && !needsAfter();
    }

    boolean carriesDocuments() {
        return !protectsAgainstRaces;
    }

    boolean needsBefore() {
        return includesPrevious || namespaceFrom != null;
    }

    boolean needsAfter() {
        return carriesDocuments() || namespaceFrom != null;
    }
}
