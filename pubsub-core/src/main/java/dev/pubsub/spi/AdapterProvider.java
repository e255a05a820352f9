package dev.pubsub.spi;

import java.util.Set;

/** Makes adapters for routes that are given as URIs. Found with {@link java.util.ServiceLoader}. */
public interface AdapterProvider {

    /** The URI schemes that it serves, in lower case. */
    Set<String> schemes();

    /** Makes an adapter without contacting the server. */
    Adapter create(String uri);
}
