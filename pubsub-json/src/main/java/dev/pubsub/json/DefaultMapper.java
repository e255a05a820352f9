package dev.pubsub.json;

import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.KeyDeserializer;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.BasicPolymorphicTypeValidator;
import tools.jackson.databind.module.SimpleModule;

/** The mapper of channels that were given none: it lets nodes differ by a release, and loads no class by name. */
final class DefaultMapper {
    private static final String REFUSAL = "a class is never loaded by its name";

    static final ObjectMapper INSTANCE = JsonMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            // An older sender leaves out a record's new int, which Jackson takes for a null.
            .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            // Otherwise a time arrives in UTC, and no longer equals the one that was sent.
            .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
            .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
            // With no rule, this validator allows no class.
            .polymorphicTypeValidator(BasicPolymorphicTypeValidator.builder().build())
            .addModule(new SimpleModule("no-class-names")
                    .addDeserializer(Class.class, new RefusedValue<>())
                    .addDeserializer(JavaType.class, new RefusedValue<>())
                    .addKeyDeserializer(Class.class, new RefusedKey()))
            .build();

    private DefaultMapper() {}

    private static final class RefusedValue<T> extends ValueDeserializer<T> {
        @Override
        public T deserialize(JsonParser parser, DeserializationContext context) {
            return context.reportInputMismatch(Class.class, REFUSAL);
        }
    }

    private static final class RefusedKey extends KeyDeserializer {
        @Override
        public Object deserializeKey(String key, DeserializationContext context) {
            return context.reportInputMismatch(Class.class, REFUSAL);
        }
    }
}
