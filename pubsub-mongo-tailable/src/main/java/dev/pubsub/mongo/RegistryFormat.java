package dev.pubsub.mongo;

import dev.pubsub.spi.Registry;
import dev.pubsub.spi.Registry.Lease;
import dev.pubsub.spi.Registry.Row;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.bson.BsonArray;
import org.bson.BsonDateTime;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.BsonValue;

/** The documents of a namespace's registry, which docs/formats-mongodb.md describes. */
final class RegistryFormat {
    static final String NAMESPACE = "namespace";
    static final String TOPIC = "topic";
    static final String LAST_SEEN = "lastSeen";

    private static final String LEASE = "lease";
    private static final String NODE_ID = "nodeId";
    private static final String MEMBER = "member";
    private static final String NAME = "name";
    private static final String METADATA = "metadata";
    private static final String SINCE = "since";

    private final String namespace;

    RegistryFormat(String namespace) {
        this.namespace = namespace;
    }

    String idOf(String lease) {
        return namespace + " " + lease;
    }

    /** Unambiguous, since only the topic may hold a space. */
    String idOf(Registry.Key key) {
        return idOf(key.lease()) + " " + key.member() + " " + key.topic();
    }

    /** Without the times that the server sets. */
    BsonDocument encode(Lease lease) {
        return start(idOf(lease.id()), lease.id())
                .append(NODE_ID, new BsonString(lease.nodeId()))
                .append(METADATA, pairs(lease.metadata()))
                .append(SINCE, new BsonDateTime(lease.since().toEpochMilli()));
    }

    BsonDocument encode(Row row) {
        return start(idOf(row.key()), row.key().lease())
                .append(MEMBER, new BsonString(row.key().member()))
                .append(TOPIC, new BsonString(row.key().topic()))
                .append(NAME, new BsonString(row.name()))
                .append(METADATA, pairs(row.metadata()))
                .append(SINCE, new BsonDateTime(row.since().toEpochMilli()));
    }

    static Lease decodeLease(BsonDocument lease) {
        return new Lease(
                text(lease, LEASE), text(lease, NODE_ID), metadata(lease), time(lease, SINCE), time(lease, LAST_SEEN));
    }

    static Row decodeRow(BsonDocument row) {
        Registry.Key key = new Registry.Key(text(row, TOPIC), text(row, LEASE), text(row, MEMBER));
        return new Row(key, text(row, NAME), metadata(row), time(row, SINCE));
    }

    private BsonDocument start(String id, String lease) {
        return new BsonDocument(Fields.ID, new BsonString(id))
                .append(Fields.VERSION, new BsonInt32(Fields.CURRENT_VERSION))
                .append(NAMESPACE, new BsonString(namespace))
                .append(LEASE, new BsonString(lease));
    }

    /** Pairs, as {@code $arrayToObject} takes them, because a field's name cannot hold every character. */
    private static BsonArray pairs(Map<String, String> metadata) {
        BsonArray pairs = new BsonArray();
        new TreeMap<>(metadata)
                .forEach((key, value) ->
                        pairs.add(new BsonDocument("k", new BsonString(key)).append("v", new BsonString(value))));
        return pairs;
    }

    private static Map<String, String> metadata(BsonDocument document) {
        Map<String, String> metadata = new HashMap<>();
        for (BsonValue pair : document.getArray(METADATA)) {
            metadata.put(text(pair.asDocument(), "k"), text(pair.asDocument(), "v"));
        }
        return Map.copyOf(metadata);
    }

    private static String text(BsonDocument document, String field) {
        return document.getString(field).getValue();
    }

    private static Instant time(BsonDocument document, String field) {
        return Instant.ofEpochMilli(document.getDateTime(field).getValue());
    }
}
