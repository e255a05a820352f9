package dev.pubsub.testkit;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.pubsub.spi.Adapter;
import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Interest;
import dev.pubsub.spi.Link;
import dev.pubsub.spi.Log;
import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.Slice;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;

/** A backend with a log, sound or with one flaw. Its monitor guards the log and orders the pushes. */
final class MemoryBackend implements Log {
    private final Flaw flaw;
    private final long logSize;
    private final Set<MemoryLink> links = ConcurrentHashMap.newKeySet();
    private final Map<String, Long> sequences = new HashMap<>();
    private final NavigableMap<Long, Entry> entries = new TreeMap<>();
    private final Map<String, Long> numbers = new HashMap<>();
    private final Queue<Runnable> turns = new ArrayDeque<>();
    private List<Slice> delayed = List.of();
    private long bytes;
    private int batches;

    enum Flaw {
        NONE,
        DROPS,
        REPEATS,
        REORDERS,
        ECHOES,
        STORES_A_RETRY_AGAIN,
        HIDES_GAPS
    }

    MemoryBackend(Flaw flaw, long logSize) {
        this.flaw = flaw;
        this.logSize = logSize;
        append(List.of());
    }

    Adapter adapter(boolean logged) {
        return new Adapter() {
            @Override
            public CompletionStage<Link> connect(int partition, Receiver receiver) {
                MemoryLink link = new MemoryLink(receiver, logged);
                links.add(link);
                return completedFuture(link);
            }

            @Override
            public String server() {
                return "memory";
            }

            @Override
            public Set<Capability> capabilities() {
                return logged ? Set.of(Capability.LOG) : Set.of();
            }

            @Override
            public int maxPayload() {
                return (int) Math.min(MAX_PAYLOAD, logSize / 4);
            }
        };
    }

    @Override
    public synchronized CompletionStage<String> oldest() {
        return completedFuture(entries.firstEntry().getValue().id());
    }

    @Override
    public synchronized CompletionStage<Page> read(String from, boolean inclusive, String upTo, int maxBytes) {
        Long start = numbers.get(from);
        long first = start == null ? entries.firstKey() : inclusive ? start : start + 1;
        long last = numbers.getOrDefault(upTo, -1L);
        String gap = start == null && flaw != Flaw.HIDES_GAPS ? "the log does not hold that entry" : null;
        List<Entry> page = new ArrayList<>();
        for (long next = first, size = 0; next <= last && size < maxBytes; next++) {
            page.add(entries.get(next));
            size += size(entries.get(next));
        }
        return completedFuture(new Page(gap, page));
    }

    /** A receiver may call its link back in the middle of a push, and that call must wait for the push to end. */
    private synchronized CompletionStage<Void> inTurn(Runnable request) {
        return CompletableFuture.runAsync(request, task -> {
            turns.add(task);
            if (turns.size() == 1) {
                while (!turns.isEmpty()) {
                    turns.element().run();
                    turns.remove();
                }
            }
        });
    }

    private void store(Batch batch, boolean logged) {
        Long last = sequences.put(batch.sender(), batch.sequence());
        if (logged && last != null && last == batch.sequence() && flaw != Flaw.STORES_A_RETRY_AGAIN) {
            return;
        }
        List<Slice> slices = batch.slices();
        batches++;
        switch (flaw) {
            case DROPS -> append(batches % 3 == 0 ? List.of() : slices);
            case REPEATS -> List.of(slices, slices).forEach(copy -> append(restamp(copy, batch.sender())));
            case ECHOES -> append(restamp(slices, "someone-else"));
            case REORDERS -> {
                if (batches % 2 == 0) {
                    append(restamp(slices, batch.sender()));
                    append(restamp(delayed, batch.sender()));
                }
                delayed = slices;
            }
            default -> append(slices);
        }
    }

    /** Core filters repeats and echoes by sender and sequence, so a flaw shows only if it changes those. */
    private static List<Slice> restamp(List<Slice> slices, String sender) {
        return slices.stream()
                .map(slice -> new Slice(sender, 0, slice.index(), slice.topic(), slice.kind(), slice.payloads()))
                .toList();
    }

    private void append(List<Slice> slices) {
        Entry entry = new Entry(UUID.randomUUID().toString(), slices);
        long number = entries.isEmpty() ? 0 : entries.lastKey() + 1;
        entries.put(number, entry);
        numbers.put(entry.id(), number);
        bytes += size(entry);
        while (bytes > logSize) {
            Entry oldest = entries.pollFirstEntry().getValue();
            numbers.remove(oldest.id());
            bytes -= size(oldest);
        }
        links.forEach(link -> link.push(entry));
    }

    private static long size(Entry entry) {
        return entry.slices().stream().mapToLong(slice -> slice.encode().length).sum();
    }

    private final class MemoryLink implements Link {
        private final Set<Interest> wanted = ConcurrentHashMap.newKeySet();
        private final Receiver receiver;
        private final boolean logged;

        MemoryLink(Receiver receiver, boolean logged) {
            this.receiver = receiver;
            this.logged = logged;
        }

        void push(Entry entry) {
            entry.slices().stream()
                    .filter(slice -> wanted.stream().anyMatch(interest -> interest.matches(slice.topic())))
                    .forEach(slice -> receiver.receive(slice, logged ? entry.id() : null));
        }

        @Override
        public CompletionStage<Void> subscribe(Set<Interest> interests) {
            wanted.addAll(interests);
            return completedFuture(null);
        }

        @Override
        public CompletionStage<Void> unsubscribe(Set<Interest> interests) {
            wanted.removeAll(interests);
            return completedFuture(null);
        }

        @Override
        public CompletionStage<Void> broadcast(Batch batch) {
            return inTurn(() -> store(batch, logged));
        }

        @Override
        public CompletionStage<Void> mark() {
            return inTurn(() -> {
                if (logged) {
                    receiver.progress(entries.lastEntry().getValue().id());
                }
            });
        }

        @Override
        public Log log() {
            return MemoryBackend.this;
        }

        @Override
        public void close() {
            links.remove(this);
        }
    }
}
