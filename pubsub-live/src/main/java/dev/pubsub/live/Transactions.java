package dev.pubsub.live;

import com.mongodb.TransactionOptions;
import com.mongodb.client.ClientSession;
import com.mongodb.client.TransactionBody;
import dev.pubsub.PubSubException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Holds back the announcements of running transactions. Each, like its session, is for one thread. */
final class Transactions {
    private static final class Running {
        final Map<Announcer, Announcement> held = new LinkedHashMap<>();
        boolean committing;

        void end(boolean announce) {
            held.forEach((announcer, announcement) -> {
                if (announce) {
                    announcer.end(announcement);
                } else {
                    announcer.abandon();
                }
            });
            held.clear();
        }
    }

    private final Map<ClientSession, Running> running = new ConcurrentHashMap<>();

    <T> T run(ClientSession session, TransactionOptions options, TransactionBody<T> body) {
        Running transaction = new Running();
        if (running.putIfAbsent(session, transaction) != null) {
            throw new PubSubException("The session is already in a transaction");
        }
        try {
            T result = session.withTransaction(
                    () -> {
                        transaction.end(false); // The driver runs the body again only after an abort.
                        transaction.committing = false;
                        T value = body.execute();
                        transaction.committing = true;
                        return value;
                    },
                    options);
            transaction.end(true);
            return result;
        } finally {
            // Anything still held failed. If that was in the commit, it may have happened all the same.
            transaction.held.values().forEach(Announcement::doubt);
            transaction.end(transaction.committing);
            running.remove(session);
        }
    }

    /** Where a write in this session gathers its changes, or null if it is in no transaction. */
    @Nullable
    Announcement held(ClientSession session, Announcer announcer) {
        Running transaction = running.get(session);
        if (transaction != null) {
            return transaction.held.computeIfAbsent(announcer, Announcer::beginTransaction);
        } else if (session.hasActiveTransaction()) {
            throw new PubSubException(
                    "Cannot announce a write in a transaction that LiveDatabase.withTransaction did not start");
        }
        return null;
    }
}
