package dev.pubsub.local;

import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Log.Entry;
import dev.pubsub.spi.Log.Page;
import dev.pubsub.spi.Slice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One partition's log, guarded by the server's lock.
 *
 * <p>An id is the log's random name and a number that is never used twice, so any loss shows as a missing number.
 */
final class MemoryLog {
    /** Roughly what the heap spends on an entry, a slice and a message, so that empty payloads fill the log too. */
    private static final int ENTRY_BYTES = 128;

    private static final int SLICE_BYTES = 32;
    private static final int MESSAGE_BYTES = 16;
    private static final Batch MARKER = new Batch("", 0, List.of());
    private static final Pattern ID = Pattern.compile("([0-9a-f]+)-([1-9][0-9]{0,17})");
    private static final long FOREIGN = -1;

    private final String name = Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
    private final long capacity;
    private final NavigableMap<Long, Stored> entries = new TreeMap<>();
    private final Map<String, Long> lastSequences = new HashMap<>();
    private long bytes;
    private long lastNumber;
    private long lastEvicted;

    private record Stored(Entry entry, Batch batch, long bytes) {}

    MemoryLog(long capacity) {
        this.capacity = capacity;
        append(MARKER);
    }

    static long sizeOf(Slice slice) {
        long size = (long) SLICE_BYTES + slice.topic().length();
        for (byte[] payload : slice.payloads()) {
            size += MESSAGE_BYTES + payload.length;
        }
        return size;
    }

    long capacity() {
        return capacity;
    }

    boolean holds(Batch batch) {
        return batch.sequence() <= lastSequences.getOrDefault(batch.sender(), -1L);
    }

    Entry append(Batch batch) {
        Entry entry = new Entry(name + "-" + ++lastNumber, batch.slices());
        long size = ENTRY_BYTES;
        for (Slice slice : batch.slices()) {
            size += sizeOf(slice);
        }
        entries.put(lastNumber, new Stored(entry, batch, size));
        lastSequences.put(batch.sender(), batch.sequence());
        bytes += size;
        while (bytes > capacity && entries.size() > 1) {
            lastEvicted = entries.firstKey();
            forget(entries.pollFirstEntry().getValue());
        }
        return entry;
    }

    void loseTail(int batches) {
        for (int lost = 0; lost < batches && !entries.isEmpty(); ) {
            Stored newest = entries.pollLastEntry().getValue();
            forget(newest);
            lost += newest.entry().slices().isEmpty() ? 0 : 1;
        }
        // A real server cannot say what it lost, so even a reader that had every entry finds a number missing.
        lastNumber++;
        append(MARKER);
    }

    String oldest() {
        return entries.firstEntry().getValue().entry().id();
    }

    String newest() {
        return entries.lastEntry().getValue().entry().id();
    }

    Page read(String from, boolean inclusive, String upTo, int maxBytes) {
        long last = numberOf(upTo);
        long start = numberOf(from);
        if (start == FOREIGN || start > last) {
            return new Page("the id is not from this network's log", run(FOREIGN, last, maxBytes));
        }
        long first = inclusive || start == last ? start : start + 1;
        List<Entry> run = run(first, last, maxBytes);
        if (entries.containsKey(first)) {
            return new Page(null, run);
        }
        return new Page(
                first <= lastEvicted
                        ? "the log rolled past them; raise logSize, or shorten the outage or the lag"
                        : "the log was wiped or lost its newest entries",
                run);
    }

    /** The first entries held from one number to another, up to the first number that is missing after them. */
    private List<Entry> run(long first, long last, int maxBytes) {
        List<Entry> run = new ArrayList<>();
        long size = 0;
        long next = 0;
        for (Map.Entry<Long, Stored> held :
                entries.subMap(first, true, last, true).entrySet()) {
            size += held.getValue().bytes();
            if (!run.isEmpty() && (held.getKey() != next || size > maxBytes)) {
                break;
            }
            run.add(held.getValue().entry());
            next = held.getKey() + 1;
        }
        return run;
    }

    private long numberOf(String id) {
        Matcher parts = ID.matcher(id);
        return parts.matches() && parts.group(1).equals(name) ? Long.parseLong(parts.group(2)) : FOREIGN;
    }

    private void forget(Stored stored) {
        bytes -= stored.bytes();
        lastSequences.remove(stored.batch().sender(), stored.batch().sequence());
    }
}
