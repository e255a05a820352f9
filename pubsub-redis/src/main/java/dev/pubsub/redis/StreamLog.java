package dev.pubsub.redis;

import static dev.pubsub.redis.Request.bytes;
import static dev.pubsub.redis.Request.text;

import dev.pubsub.spi.Log;
import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.Slice;
import io.lettuce.core.RedisException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a partition's stream. Redis says nothing when entries are missing, so this checks each id against the last. */
final class StreamLog implements Log {
    static final String NEW_PRIMARY = "Redis restarted or its primary changed, which can lose the newest messages";
    private static final String OTHER_LOG = "the Redis log was wiped, or the id is of another log";
    private static final String TRIMMED = "the Redis log no longer holds them: raise logSize or logAge";
    private static final Script READ = new Script("read.lua");
    private static final Script OLDEST = new Script("oldest.lua");

    private final Connection connection;
    private final int partition;
    private final List<byte[]> keys;
    private final Appender appender;
    private final Receiver receiver;

    StreamLog(Connection connection, Names names, Appender appender, Receiver receiver) {
        this.connection = connection;
        this.partition = names.partition();
        this.keys = names.logKeys();
        this.appender = appender;
        this.receiver = receiver;
    }

    /** The mark makes the log again if it was wiped. */
    @Override
    public CompletionStage<String> oldest() {
        return appender.mark()
                .run(connection, Function.identity())
                .thenCompose(head -> OLDEST.call(keys, List.of()).run(connection, reply -> {
                    if (reply.isEmpty()) {
                        throw new RedisException("the log was wiped while it was being read");
                    }
                    return text(reply.get(0));
                }));
    }

    @Override
    public CompletionStage<Page> read(String from, boolean inclusive, String upTo, int maxBytes) {
        EntryId start = EntryId.parse(from);
        EntryId end = EntryId.of(upTo);
        EntryId wanted = start == null || inclusive ? start : start.next();
        List<byte[]> arguments = List.of(
                bytes(wanted == null ? "" : wanted.log()),
                bytes(wanted == null ? "" : wanted.streamId()),
                bytes(end.log()),
                bytes(end.streamId()),
                bytes(maxBytes));
        return connection.transfer(
                partition, READ.call(keys, arguments).run(connection, reply -> page(reply, wanted, end)));
    }

    private Page page(List<byte[]> reply, @Nullable EntryId wanted, EntryId end) {
        String log = text(reply.get(0));
        List<Entry> entries = new ArrayList<>();
        String gap = reply.size() == 1 ? whyMissing(wanted, log, end) : null;
        EntryId expected = wanted;
        for (int at = 1; at < reply.size(); ) {
            EntryId id = EntryId.of(log + "-" + text(reply.get(at)));
            int next = at + 2 + Integer.parseInt(text(reply.get(at + 1)));
            String missing = id.equals(expected) ? null : whyMissing(expected, log, id);
            if (missing != null && !entries.isEmpty()) {
                break;
            }
            List<Slice> slices = List.of();
            try {
                slices = slices(id, reply.subList(at + 2, next));
            } catch (IllegalArgumentException e) {
                if (!entries.isEmpty()) {
                    break;
                }
                missing = "entry " + id.streamId() + " of the Redis log is damaged (" + e.getMessage() + ")";
            }
            gap = missing == null ? gap : missing;
            entries.add(new Entry(id.toString(), slices));
            expected = id.next();
            at = next;
        }
        return new Page(gap, entries);
    }

    private static String whyMissing(@Nullable EntryId wanted, String log, EntryId found) {
        if (wanted == null || !wanted.log().equals(log) || !found.log().equals(log)) {
            return OTHER_LOG;
        }
        return wanted.epoch() == found.epoch() ? TRIMMED : NEW_PRIMARY;
    }

    /** The first field gives the frames' sizes. The values of the others hold the frames, one or more in each. */
    private List<Slice> slices(EntryId id, List<byte[]> fields) {
        String format = text(fields.get(0));
        if (!format.equals("v1")) {
            require(!format.matches("v\\d+"), "its format is of a newer release");
            receiver.skipped("entry " + id.streamId() + " of the Redis log is not ours");
            return List.of();
        }
        ByteBuffer sizes = ByteBuffer.wrap(fields.get(1));
        List<Slice> slices = new ArrayList<>();
        for (int field = 3; field < fields.size(); field += 2) {
            byte[] frames = fields.get(field);
            for (int at = 0; at < frames.length; ) {
                int size = sizes.remaining() < Integer.BYTES ? 0 : sizes.getInt();
                require(size > 0 && size <= frames.length - at, "its sizes do not fit its frames");
                slices.add(Slice.decode(ByteBuffer.wrap(frames, at, size)));
                at += size;
            }
        }
        require(!sizes.hasRemaining(), "it is cut short");
        return slices;
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
