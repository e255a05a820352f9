package dev.pubsub.examples;

import dev.pubsub.PubSub;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Two nodes keep a {@link SharedCache} right through Redis. */
public final class CacheInvalidationExample {
    private CacheInvalidationExample() {}

    /** Takes a URI such as {@code redis://localhost}. */
    public static void main(String[] args) throws InterruptedException {
        String uri = args[0];
        Map<String, String> database = new ConcurrentHashMap<>(Map.of("tea", "3.00"));

        try (PubSub a = PubSub.builder().route("*", uri).build();
                PubSub b = PubSub.builder().route("*", uri).build()) {
            SharedCache onA = SharedCache.open(a, key -> database.getOrDefault(key, "none"));
            SharedCache onB = SharedCache.open(b, key -> database.getOrDefault(key, "none"));
            System.out.println("node B has tea at " + onB.get("tea"));

            database.put("tea", "3.50");
            System.out.println("the price changed, and node B still has " + onB.get("tea"));

            onA.invalidate("tea").join();
            while (onB.get("tea").equals("3.00")) {
                Thread.sleep(1);
            }
            System.out.println("node A invalidated it, and node B has " + onB.get("tea"));
        }
    }
}
