package dev.pubsub.cli;

import dev.pubsub.PubSub;
import dev.pubsub.spi.Adapter;
import dev.pubsub.spi.AdapterProvider;
import dev.pubsub.spi.config.AdapterUri;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A glob and the URI of the server that carries its topics. */
record Route(String glob, String uri) {
    // Both halves may hold an equals sign, so the split is at the first that a scheme follows.
    private static final Pattern SHAPE = Pattern.compile("(?s)(.*?)\\s*=\\s*([A-Za-z][A-Za-z0-9+.-]*://.*)");

    static Route parse(String option) {
        Matcher parts = SHAPE.matcher(option);
        if (!parts.matches()) {
            throw new Misuse("--route must be GLOB=URI, as in 'admin:*=redis://localhost'");
        }
        return new Route(parts.group(1), parts.group(2));
    }

    static Adapter adapterFor(String uri) {
        String scheme = AdapterUri.parse(uri).scheme();
        for (AdapterProvider provider : ServiceLoader.load(AdapterProvider.class)) {
            if (provider.schemes().contains(scheme)) {
                return provider.create(uri);
            }
        }
        throw new Misuse("No adapter has the scheme '" + scheme + "': try redis:// or mongodb://");
    }

    /** Asks an in-process bus, so that a glob means here just what it means to the library. */
    boolean takes(String topic) {
        AtomicBoolean heard = new AtomicBoolean();
        try (PubSub bus = PubSub.create()) {
            bus.onPattern(glob).inline().subscribe(message -> heard.set(true));
            bus.broadcastLocal(topic, "");
        }
        return heard.get();
    }

    /** Asks the library too: with a silent server, a pattern is listening at once only if it needs no route. */
    boolean takesSomeOf(String pattern) {
        Adapter silent = (partition, receiver) -> new CompletableFuture<>();
        try (PubSub bus = PubSub.builder().route(glob, silent).build()) {
            return !bus.onPattern(pattern).subscribeAsync(message -> {}).isDone();
        }
    }

    @Override
    public String toString() {
        return glob; // The URI may hold a password.
    }
}
