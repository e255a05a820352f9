package dev.pubsub.mongo.provider;

import dev.pubsub.mongo.MongoAdapter;
import dev.pubsub.spi.Adapter;
import dev.pubsub.spi.AdapterProvider;
import java.util.Set;

/** Serves routes whose URI is a MongoDB connection string. */
public final class MongoAdapterProvider implements AdapterProvider {

    /** Called by {@link java.util.ServiceLoader}. */
    public MongoAdapterProvider() {}

    @Override
    public Set<String> schemes() {
        return Set.of("mongodb", "mongodb+srv");
    }

    @Override
    public Adapter create(String uri) {
        return MongoAdapter.create(uri);
    }
}
