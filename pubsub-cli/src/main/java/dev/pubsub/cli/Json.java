package dev.pubsub.cli;

import dev.pubsub.Client;
import dev.pubsub.Member;
import dev.pubsub.Message;
import dev.pubsub.MessageId;
import java.io.ByteArrayOutputStream;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/** The lines of {@code --json}, in UTF-8. */
final class Json {
    private static final JsonFactory FACTORY = new JsonFactory();

    private Json() {}

    static byte[] of(Message message) {
        return object(json -> {
            json.writeStringProperty("id", message.id().map(MessageId::toString).orElse(null));
            json.writeStringProperty("topic", message.topic());
            json.writeStringProperty("sender", message.sender().orElse(null));
            String text = message.text();
            json.writeStringProperty("data", text);
            // Text cannot hold every payload, and the replacement character marks where it could not.
            if (text.indexOf('\uFFFD') >= 0 && !Text.isUtf8(message.bytes())) {
                json.writeBinaryProperty("base64", message.bytes());
            }
        });
    }

    /** The member is nested, so that its id is not taken for one to resume after. */
    static byte[] of(String change, Member member) {
        return object(json -> {
            json.writeStringProperty("event", change);
            json.writeObjectPropertyStart("member");
            write(json, member);
            json.writeEndObject();
        });
    }

    static byte[] of(Member member) {
        return object(json -> write(json, member));
    }

    static byte[] of(Client client) {
        return object(json -> {
            json.writeStringProperty("nodeId", client.nodeId());
            json.writeStringProperty("since", client.since().toString());
            json.writeStringProperty("lastSeen", client.lastSeen().toString());
            write(json, client.metadata());
        });
    }

    private static void write(JsonGenerator json, Member member) {
        json.writeStringProperty("name", member.name());
        json.writeStringProperty("id", member.id());
        json.writeStringProperty("nodeId", member.nodeId());
        json.writeStringProperty("since", member.since().toString());
        write(json, member.metadata());
    }

    private static void write(JsonGenerator json, Map<String, String> metadata) {
        json.writeObjectPropertyStart("metadata");
        new TreeMap<>(metadata).forEach(json::writeStringProperty);
        json.writeEndObject();
    }

    private static byte[] object(Consumer<JsonGenerator> properties) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(256);
        try (JsonGenerator json = FACTORY.createGenerator(ObjectWriteContext.empty(), bytes)) {
            json.writeStartObject();
            properties.accept(json);
            json.writeEndObject();
        }
        return bytes.toByteArray();
    }
}
