package dev.pubsub;

import dev.pubsub.spi.Log;
import dev.pubsub.spi.Slice;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The entries of a log that were read lately, each linked to the one that follows it with nothing missing between. So
 * readers share them wherever their own ranges start and end. Not safe for several threads.
 */
final class LogCache {
    /** About what the objects around a payload or a slice take on the heap. */
    static final int OVERHEAD = 64;

    private static final long PAGE_BYTES = 1 << 20;

    private final long maxBytes;
    private final Map<String, Cached> byId = new LinkedHashMap<>();
    private long bytes;

    LogCache(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    static long weight(Slice slice) {
        long weight = 2L * OVERHEAD + slice.topic().length();
        for (byte[] payload : slice.payloads()) {
            weight += payload.length + OVERHEAD / 2;
        }
        return weight;
    }

    /** The next page of the range, or null if its start is not here. */
    Log.@Nullable Page page(Range range) {
        Cached at = byId.get(range.from().entry());
        if (at != null && range.from().endsEntry()) {
            at = byId.get(at.next);
        }
        List<Log.Entry> entries = new ArrayList<>();
        for (long size = 0; at != null && at.entry != null && size < PAGE_BYTES; at = byId.get(at.next)) {
            entries.add(at.entry);
            size += at.bytes;
            if (at.entry.id().equals(range.to().entry())) {
                break;
            }
        }
        return entries.isEmpty() ? null : new Log.Page(null, entries);
    }

    /** Keeps a page that was read from this place. An entry right after a gap may be damaged, so it must be read. */
    void put(Position from, Log.Page page) {
        Cached previous = page.gap() == null && from.endsEntry() ? cached(from.entry()) : null;
        boolean sound = page.gap() == null;
        for (Log.Entry entry : page.entries()) {
            Cached cached = cached(entry.id());
            if (sound && cached.entry == null) {
                long weight =
                        entry.slices().stream().mapToLong(LogCache::weight).sum();
                cached.entry = entry;
                cached.bytes += weight;
                bytes += weight;
            }
            if (previous != null) {
                previous.next = entry.id();
            }
            previous = cached;
            sound = true;
        }
        for (var oldest = byId.values().iterator(); bytes > maxBytes; oldest.remove()) {
            bytes -= oldest.next().bytes;
        }
    }

    void clear() {
        byId.clear();
        bytes = 0;
    }

    private Cached cached(String id) {
        return byId.computeIfAbsent(id, unused -> {
            Cached fresh = new Cached();
            bytes += fresh.bytes;
            return fresh;
        });
    }

    private static final class Cached {
        Log.@Nullable Entry entry;

        @Nullable
        String next;

        long bytes = 4L * OVERHEAD;
    }
}
