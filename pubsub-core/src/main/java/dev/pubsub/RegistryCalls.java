package dev.pubsub;

import dev.pubsub.spi.Registry;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/**
 * Blocking calls to one link's registry. A failure is thrown as a {@link java.util.concurrent.CompletionException}.
 *
 * @param session the link, whose deadlines bound each call
 */
record RegistryCalls(Session session) {
    /** The most rows or keys that one call may carry. */
    private static final int MAX_PER_CALL = 1_000;

    static <T> List<List<T>> chunks(List<T> all) {
        List<List<T>> chunks = new ArrayList<>();
        for (int from = 0; from < all.size(); from += MAX_PER_CALL) {
            chunks.add(all.subList(from, Math.min(all.size(), from + MAX_PER_CALL)));
        }
        return chunks;
    }

    <T> T call(Function<Registry, CompletionStage<T>> call) {
        return session.call(link -> call.apply(link.registry())).join();
    }

    List<Registry.Row> rows(List<Registry.Key> keys) {
        List<Registry.Row> rows = new ArrayList<>();
        chunks(keys).forEach(chunk -> rows.addAll(call(registry -> registry.rows(chunk))));
        return rows;
    }
}
