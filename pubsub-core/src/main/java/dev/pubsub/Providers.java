package dev.pubsub;

import dev.pubsub.spi.AdapterProvider;
import java.util.List;
import java.util.Locale;
import java.util.ServiceLoader;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the adapter module for a URI. Errors show the scheme alone, as the rest may hold a password. */
final class Providers {
    private static final Pattern SCHEME = Pattern.compile("\\s*([A-Za-z][A-Za-z0-9+.-]{0,31})://");

    private Providers() {}

    static AdapterProvider find(String uri) {
        Matcher start = SCHEME.matcher(uri);
        if (!start.lookingAt()) {
            throw new PubSubException("Malformed URI: it must start with a scheme, such as redis:// or mongodb://");
        }
        String scheme = start.group(1).toLowerCase(Locale.ROOT);
        // A thread of a shared pool may have a context class loader that does not see the application.
        List<AdapterProvider> providers = Stream.concat(
                        ServiceLoader.load(AdapterProvider.class).stream(),
                        ServiceLoader.load(AdapterProvider.class, AdapterProvider.class.getClassLoader()).stream())
                .map(ServiceLoader.Provider::get)
                .toList();
        return providers.stream()
                .filter(provider -> provider.schemes().contains(scheme))
                .findFirst()
                .orElseThrow(() -> new PubSubException(
                        "No adapter serves the scheme '" + scheme + "': " + advice(scheme, providers)));
    }

    private static String advice(String scheme, List<AdapterProvider> providers) {
        List<String> known = providers.stream()
                .flatMap(provider -> provider.schemes().stream())
                .distinct()
                .sorted()
                .toList();
        if (scheme.startsWith("redis") && !known.contains("redis")) {
            return "add the dependency dev.pubsub:pubsub-redis";
        }
        if (scheme.startsWith("mongodb") && !known.contains("mongodb")) {
            return "add the dependency dev.pubsub:pubsub-mongo-tailable";
        }
        return known.isEmpty() ? "no adapter module is present" : "the known schemes are " + String.join(", ", known);
    }
}
