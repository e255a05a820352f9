package dev.pubsub.json;

import dev.pubsub.PubSubException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.ObjectMapper;

/**
 * An event's name and the Java type of its data. Keep it in a constant: it holds the prepared reader and writer.
 *
 * @param <T> the type of the data, which is never null unless it is {@link Void}, for an event without data
 */
public final class EventType<T extends @Nullable Object> {
    private final String name;
    private final Type type;
    // Kept here and not in the channel, as channels are often made for one send. A race only prepares it twice.
    private volatile @Nullable Codec<T> latest;

    private EventType(String name, Type type) {
        if (name.isEmpty()) {
            throw new PubSubException("An event's name must not be empty");
        }
        this.name = name;
        this.type = type;
    }

    /** An event whose data is of this class. */
    public static <T> EventType<T> of(String name, Class<T> type) {
        return new EventType<>(name, type);
    }

    /** An event whose data is of a generic type, such as {@code new TypeReference<List<String>>() {}}. */
    public static <T> EventType<T> of(String name, TypeReference<T> type) {
        return new EventType<>(name, type.getType());
    }

    /** The value of {@code event} in the payload. */
    public String name() {
        return name;
    }

    Codec<T> codec(ObjectMapper mapper) {
        Codec<T> codec = latest;
        if (codec == null || !codec.uses(mapper)) {
            codec = new Codec<>(mapper, name, type);
            latest = codec;
        }
        return codec;
    }

    @Override
    public String toString() {
        return name + " (" + type.getTypeName() + ")";
    }
}
