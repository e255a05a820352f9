package dev.pubsub.live;

import com.mongodb.WriteConcern;
import dev.pubsub.live.Event.Op;
import dev.pubsub.live.bson.ValueKey;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells observers to look at a document while its write still waits for replication or the journal, so that their read
 * overlaps that wait. Nothing rests on a hint: it may be lost, or come too soon, and the announcement follows anyway.
 *
 * <p>A collection has one hint under way at a time, from the start of its write until the write has ended and the bus
 * has answered. So the more threads write, the smaller the share of writes that cost a second read, and hints cannot
 * pile up in an outage. Another thread sends it, as a full bus must not hold up the write.
 */
final class Hints {
    private static final Logger LOG = LoggerFactory.getLogger(Hints.class);

    /** The id is the caller's, and need not be stored. A hint too large to send would become a re-query. */
    private static final int MAX_ID_BYTES = 1 << 16;

    /** One write's hint. The write completes {@code ended} before it is announced, and {@code announced} after. */
    record Hint(ValueKey id, List<String> topics, CompletableFuture<Void> ended, CompletableFuture<Void> announced) {}

    private final Source source;
    private final AtomicReference<@Nullable Hint> underWay = new AtomicReference<>();

    /** Whether writes wait at all. Null until the server has told what its default is. */
    private volatile @Nullable Boolean useful;

    Hints(Source source) {
        this.source = source;
        WriteConcern concern = source.store.collection().getWriteConcern();
        if (source.context.meteor() || !source.config.sendsHints()) {
            useful = false;
        } else if (Boolean.TRUE.equals(concern.getJournal())) {
            useful = true;
        } else if (concern.getWObject() != null) {
            useful = !concern.getWObject().equals(1);
        }
    }

    /** Sends a hint for a write that is about to start, or gives null. */
    @Nullable
    Hint offer(ValueKey id, LiveOptions options) {
        if (Boolean.FALSE.equals(useful) || size(id) > MAX_ID_BYTES) {
            return null;
        }
        Hint hint = new Hint(id, source.topics.of(options), new CompletableFuture<>(), new CompletableFuture<>());
        if (!underWay.compareAndSet(null, hint)) {
            return null;
        }
        source.context.workers().run(() -> send(hint).runAfterBoth(hint.ended(), () -> underWay.set(null)));
        return hint;
    }

    /** Throws what the write would for an id that is not valid BSON, before there is a hint to end. */
    private static int size(ValueKey id) {
        return Documents.bytes(new BsonDocument(Documents.ID, id.value())).remaining();
    }

    /** Whether any hint can have been sent. */
    boolean areUseful() {
        return Boolean.TRUE.equals(useful);
    }

    List<Notice> notices(Op op, Hint hint) {
        return source.topics.address(Event.hint(op, source.context.origin(), hint.id()), hint.topics());
    }

    /** Completes normally, whatever becomes of the hint. */
    private CompletableFuture<?> send(Hint hint) {
        try {
            if (useful == null) {
                useful = source.store.defaultsToMajority();
            }
            if (areUseful() && !hint.ended().isDone()) {
                CompletableFuture<Void> stored = source.broadcast(notices(Op.HINT, hint));
                if (hint.ended().isDone()) {
                    // The announcement may have gone first, and listeners must not wait for another.
                    stored = hint.announced().thenCompose(unused -> source.broadcast(notices(Op.RETRACT, hint)));
                }
                return stored.exceptionally(refused -> null);
            }
        } catch (RuntimeException e) {
            LOG.debug("A write to {} goes without a hint: {}", source, e.toString());
        }
        return CompletableFuture.completedFuture(null);
    }
}
