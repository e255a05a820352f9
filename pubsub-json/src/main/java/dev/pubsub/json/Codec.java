package dev.pubsub.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Type;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.node.StringNode;

/** Writes and reads one type of event with one mapper. */
final class Codec<T extends @Nullable Object> {
    private final ObjectMapper mapper;
    private final ObjectWriter writer;
    private final ObjectReader reader;
    private final byte[] opening;
    private final boolean hasData;

    Codec(ObjectMapper mapper, String name, Type type) {
        JavaType javaType = mapper.constructType(type);
        this.mapper = mapper;
        this.writer = mapper.writerFor(javaType);
        // The rest of the envelope follows the data.
        this.reader = mapper.readerFor(javaType).without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
        this.opening = ("{\"event\":" + StringNode.valueOf(name) + ",\"data\":").getBytes(UTF_8);
        this.hasData = type != Void.class;
    }

    boolean uses(ObjectMapper other) {
        return mapper == other;
    }

    /** The whole payload. */
    byte[] write(T data) {
        byte[] json = writer.writeValueAsBytes(checked(data));
        byte[] payload = Arrays.copyOf(opening, opening.length + json.length + 1);
        System.arraycopy(json, 0, payload, opening.length, json.length);
        payload[payload.length - 1] = '}';
        return payload;
    }

    /** Reads the data, at whose first token the parser stands. */
    T read(JsonParser parser) {
        return checked(reader.readValue(parser));
    }

    /** The data of an envelope that has none. */
    T absent() {
        return checked(reader.readValue("null"));
    }

    /** A handler would throw on null, and a log-fed subscription would then offer that message for ever. */
    private T checked(T data) {
        if (data == null && hasData) {
            throw new IllegalArgumentException("its data is missing or null");
        }
        return data;
    }
}
