package dev.pubsub.mongo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.pubsub.spi.Batch;
import dev.pubsub.spi.Interest;
import dev.pubsub.spi.Link;
import dev.pubsub.spi.Log;
import dev.pubsub.spi.Receiver;
import dev.pubsub.spi.Slice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Stands where core does: holds one link, and records what it says. */
final class Probe implements Receiver, AutoCloseable {
    final Queue<String> received = new ConcurrentLinkedQueue<>();
    final Queue<String> gaps = new ConcurrentLinkedQueue<>();
    final Queue<String> skips = new ConcurrentLinkedQueue<>();
    final CompletableFuture<Throwable> broken = new CompletableFuture<>();
    final MongoAdapter adapter;
    final Link link;

    private final String sender = UUID.randomUUID().toString();
    private long sequence;
    private volatile String position;

    Probe(String uri) {
        this(MongoAdapter.create(uri));
    }

    Probe(MongoAdapter adapter) {
        this.adapter = adapter;
        try {
            link = await(adapter.connect(0, this));
        } catch (RuntimeException e) {
            adapter.close();
            throw e;
        }
    }

    static <T> T await(CompletionStage<T> stage) {
        return stage.toCompletableFuture().orTimeout(60, SECONDS).join();
    }

    static List<String> texts(Slice slice) {
        return slice.payloads().stream().map(bytes -> new String(bytes, UTF_8)).toList();
    }

    static List<String> texts(Log.Page page) {
        return page.entries().stream()
                .flatMap(entry -> entry.slices().stream())
                .flatMap(slice -> texts(slice).stream())
                .toList();
    }

    Probe listen(String prefix) {
        await(link.subscribe(Set.of(new Interest(prefix, true))));
        return this;
    }

    Batch batch(String topic, String... texts) {
        List<byte[]> payloads =
                Arrays.stream(texts).map(text -> text.getBytes(UTF_8)).toList();
        sequence++;
        return new Batch(
                sender, sequence, List.of(new Slice(sender, sequence, 0, topic, Slice.Kind.MESSAGES, payloads)));
    }

    void send(String topic, String... texts) {
        await(link.broadcast(batch(topic, texts)));
    }

    /** The id of the newest entry. */
    String mark() {
        await(link.mark());
        return position;
    }

    Log.Page read(String from, String upTo, int maxBytes) {
        return await(link.log().read(from, false, upTo, maxBytes));
    }

    /** The pages of a whole stretch. */
    List<Log.Page> pages(String from, String upTo, int maxBytes) {
        List<Log.Page> pages = new ArrayList<>();
        for (String at = from; !at.equals(upTo); ) {
            Log.Page page = read(at, upTo, maxBytes);
            pages.add(page);
            at = page.entries().get(page.entries().size() - 1).id();
        }
        return pages;
    }

    @Override
    public void receive(Slice slice, String entry) {
        received.addAll(texts(slice));
    }

    @Override
    public void progress(String entry) {
        position = entry;
    }

    @Override
    public void gap(String reason) {
        gaps.add(reason);
    }

    @Override
    public void skipped(String reason) {
        skips.add(reason);
    }

    @Override
    public void broken(Throwable cause) {
        broken.complete(cause);
    }

    @Override
    public void close() {
        link.close();
        adapter.close();
    }
}
