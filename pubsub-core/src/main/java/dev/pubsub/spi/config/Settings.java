package dev.pubsub.spi.config;

import dev.pubsub.PubSubException;
import dev.pubsub.spi.Adapter;
import java.util.regex.Pattern;

/**
 * The checked settings of an adapter with a log.
 *
 * @param namespace keeps one bus apart from others in the same server
 * @param logSize the log's bound in bytes
 */
public record Settings(String namespace, long logSize) {
    private static final Pattern NAMESPACE = Pattern.compile("[\\p{L}\\p{N}_.:-]{1,48}");
    private static final long MIN_LOG_SIZE = 4096;

    /** The namespace {@code pubsub} and a log of 64 MiB. */
    public static final Settings DEFAULT = new Settings("pubsub", 64L << 20);

    /** Refuses a namespace that could not be part of a key or a collection's name, and a log too small to be of use. */
    public Settings {
        if (!NAMESPACE.matcher(namespace).matches()) {
            throw new PubSubException(
                    "namespace must be 1 to 48 letters, digits or _ . : -, but is '" + namespace + "'");
        }
        if (logSize < MIN_LOG_SIZE) {
            throw new PubSubException("logSize must be at least " + MIN_LOG_SIZE + " bytes, but is " + logSize);
        }
    }

    /** These settings with another namespace. */
    public Settings withNamespace(String namespace) {
        return new Settings(namespace, logSize);
    }

    /** These settings with another log size. */
    public Settings withLogSize(long logSize) {
        return new Settings(namespace, logSize);
    }

    /** The largest payload: a quarter of the log, so that one message cannot push out all the others. */
    public int maxPayload() {
        return (int) Math.min(Adapter.MAX_PAYLOAD, logSize / 4);
    }
}
