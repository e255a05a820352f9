package dev.pubsub.live;

import dev.pubsub.live.bson.MeteorEjson;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.bson.conversions.Bson;

/** Update operators, as one document, or the stages of a pipeline. */
record Update(List<BsonDocument> documents, boolean pipeline) {

    static Update of(Store store, Bson operators) {
        return new Update(List.of(store.render(operators)), false);
    }

    static Update of(Store store, List<? extends Bson> stages) {
        return new Update(stages.stream().map(store::render).toList(), true);
    }

    BsonDocument operators() {
        return documents.get(0);
    }

    List<String> fields() {
        // Anything else is the driver's or the server's to refuse, in their words.
        boolean wellFormed = !pipeline && operators().values().stream().allMatch(BsonValue::isDocument);
        return wellFormed ? List.copyOf(MeteorEjson.modifiedFields(operators())) : List.of();
    }
}
