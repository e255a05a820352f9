package dev.pubsub.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.spi.Adapter;
import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Host;
import dev.pubsub.spi.Interest;
import dev.pubsub.spi.Link;
import dev.pubsub.spi.Log;
import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.Slice;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Plays core's part on one link, and writes down what the adapter hands over. */
final class BareLink implements Receiver, Host {
    private final String id = UUID.randomUUID().toString();
    private final List<Push> pushes = new CopyOnWriteArrayList<>();
    private final List<String> troubles = new CopyOnWriteArrayList<>();
    private final AtomicBoolean closed = new AtomicBoolean();
    private final Link link;
    private volatile String progress = "";
    private long sequence;

    record Push(Slice slice, @Nullable String entry) {}

    BareLink(Adapter adapter, int partition) {
        adapter.attach(this);
        link = Wait.result(adapter.connect(partition, this));
    }

    /** The texts of the messages in these slices. */
    static List<String> texts(List<Slice> slices) {
        return slices.stream()
                .flatMap(slice -> slice.payloads().stream())
                .map(payload -> new String(payload, UTF_8))
                .toList();
    }

    static List<String> textsOf(List<Log.Entry> entries) {
        return texts(entries.stream().flatMap(entry -> entry.slices().stream()).toList());
    }

    Link link() {
        return link;
    }

    BareLink listen(String topic) {
        Wait.result(link.subscribe(Set.of(new Interest(topic, false))));
        return this;
    }

    /** Sends a new batch of one message. */
    Batch send(String topic, String text) {
        sequence++;
        Slice slice = new Slice(id, sequence, 0, topic, Slice.Kind.MESSAGES, List.of(text.getBytes(UTF_8)));
        Batch batch = new Batch(id, sequence, List.of(slice));
        Wait.result(link.broadcast(batch));
        return batch;
    }

    /** Marks, and gives the entry that the link has then been brought to. */
    String mark() {
        Wait.result(link.mark());
        assertThat(progress).as("the entry reported before mark() completed").isNotEmpty();
        return progress;
    }

    List<Push> pushes() {
        assertThat(troubles).as("what the link reported besides slices").isEmpty();
        return List.copyOf(pushes);
    }

    List<Slice> slices() {
        return pushes().stream().map(Push::slice).toList();
    }

    /** Reads page after page to the end of a stretch that has no gap. */
    List<Log.Entry> read(String from, boolean inclusive, String upTo, int maxBytes) {
        List<Log.Entry> entries = new ArrayList<>();
        String last = from;
        do {
            Log.Page page = Wait.result(link.log().read(last, inclusive && entries.isEmpty(), upTo, maxBytes));
            assertThat(page.gap()).as("the gap after %s", last).isNull();
            assertThat(page.entries()).as("the page after %s", last).isNotEmpty();
            entries.addAll(page.entries());
            assertThat(entries).extracting(Log.Entry::id).doesNotHaveDuplicates();
            last = entries.get(entries.size() - 1).id();
        } while (!last.equals(upTo));
        return entries;
    }

    void close() {
        if (!closed.getAndSet(true)) {
            link.close();
        }
    }

    @Override
    public void receive(Slice slice, @Nullable String entry) {
        pushes.add(new Push(slice, entry));
    }

    @Override
    public void progress(String entry) {
        progress = entry;
    }

    @Override
    public void gap(String reason) {
        troubles.add("gap: " + reason);
    }

    @Override
    public void skipped(String reason) {
        troubles.add("skipped: " + reason);
    }

    @Override
    public void broken(Throwable cause) {
        troubles.add("broken: " + cause);
    }

    @Override
    public String nodeId() {
        return id;
    }

    @Override
    public Duration timeout() {
        return Wait.LIMIT;
    }

    @Override
    public void beforeAppend(String topic, int payloadLength) {}

    @Override
    public void afterAppend(String topic) {}
}
