package dev.pubsub;

import dev.pubsub.internal.Serial;
import dev.pubsub.spi.Log;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads pages for a partition's lagging subscriptions: one read at a time however many they are, shared through a
 * cache, and carried across broken links. Its state belongs to its serial executor.
 */
final class LogReader {
    private record Request(Range range, BooleanSupplier wanted, Consumer<Log.Page> answer) {}

    private final Serial serial;
    private final Queue<Request> requests = new ArrayDeque<>();
    private final Backend backend;
    private final LogCache cache;
    private @Nullable Session session;
    private boolean reading;
    private boolean refused;
    private boolean usedLately;

    LogReader(Backend backend, Serial serial, long cacheBytes) {
        this.serial = serial;
        this.backend = backend;
        cache = new LogCache(cacheBytes);
    }

    /** Gets the range's next page, which the caller leaves unchanged until then. The answer must not block. */
    void read(Range range, BooleanSupplier wanted, Consumer<Log.Page> answer) {
        serial.execute(() -> {
            usedLately = true;
            Request request = new Request(range, wanted, answer);
            if (!answerFromCache(request)) {
                requests.add(request);
                readNext();
            }
        });
    }

    void linkJoined(Session joined) {
        serial.execute(() -> {
            session = joined;
            // The new link may lead to another history.
            cache.clear();
            readNext();
        });
    }

    /** Lets go of what nobody needs any more. */
    void tick() {
        serial.execute(() -> {
            if (!usedLately) {
                cache.clear();
            }
            usedLately = false;
            requests.removeIf(request -> !request.wanted.getAsBoolean());
            readNext();
        });
    }

    private void readNext() {
        Session link = session;
        while (!reading && link != null && link.isOpen() && !requests.isEmpty()) {
            Request request = requests.remove();
            if (request.wanted.getAsBoolean() && !answerFromCache(request)) {
                reading = true;
                link.read(request.range)
                        .whenCompleteAsync((page, failure) -> done(link, request, page, failure), serial);
            }
        }
    }

    private void done(Session link, Request request, Log.Page page, @Nullable Throwable failure) {
        reading = false;
        if (failure == null) {
            refused = false;
            cache.put(request.range.from(), page);
            request.answer.accept(page);
        } else {
            requests.add(request);
            if (link.isOpen()) {
                // Only the laggards need the log, so the link stays, and they ask again at the next tick.
                if (!refused) {
                    Reporter.LOG.error(
                            "{}", backend.refused("read the log", failure).getMessage());
                }
                refused = true;
                return;
            }
        }
        readNext();
    }

    private boolean answerFromCache(Request request) {
        Log.Page page = cache.page(request.range);
        if (page != null) {
            request.answer.accept(page);
        }
        return page != null;
    }
}
