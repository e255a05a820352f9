package dev.pubsub.mongo;

import dev.pubsub.spi.Slice;

/** The words of the log's stored format, which docs/formats-mongodb.md describes. */
final class Fields {
    static final int CURRENT_VERSION = 1;

    static final String ID = "_id";
    static final String VERSION = "pubsub";
    static final String NONCE = "nonce";
    static final String SENDER = "sender";
    static final String SEQUENCE = "sequence";
    static final String SLICES = "slices";
    static final String TOPIC = "topic";
    static final String KIND = "kind";
    static final String MESSAGES = "messages";

    private Fields() {}

    static String nameOf(Slice.Kind kind) {
        return switch (kind) {
            case MESSAGES -> "messages";
            case LOG_ONLY -> "logOnly";
            case PRESENCE -> "presence";
        };
    }
}
