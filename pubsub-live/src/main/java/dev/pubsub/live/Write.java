package dev.pubsub.live;

import java.util.List;
import java.util.Optional;
import org.bson.Document;

/**
 * A write that is about to run, as {@link CollectionConfig#onWrite} sees it.
 *
 * @param kind an insert, an update (as are upserts and replacements) or a removal
 * @param filter the filter, which is empty for an insert
 * @param update the update operators as one document, or the stages of a pipeline; otherwise empty
 * @param document what is inserted, or the replacement
 */
public record Write(ChangeEvent.Kind kind, Document filter, List<Document> update, Optional<Document> document) {}
