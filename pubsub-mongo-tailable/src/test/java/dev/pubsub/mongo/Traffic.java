package dev.pubsub.mongo;

import static dev.pubsub.mongo.Servers.patiently;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.PubSub;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Writers that each broadcast numbered messages, the next as soon as the last is stored. */
final class Traffic {
    static final String END = "end";

    private final List<PubSub> writers = new ArrayList<>();
    private final List<CompletableFuture<Integer>> counts = new ArrayList<>();
    private final AtomicInteger stored = new AtomicInteger();
    private volatile boolean stopping;

    Traffic(Nodes nodes, String uri, int size) {
        for (int writer = 0; writer < size; writer++) {
            writers.add(nodes.start(uri));
            counts.add(new CompletableFuture<>());
        }
        IntStream.range(0, size).forEach(writer -> send(writer, 0));
    }

    /** Waits until so many more are stored. */
    void flow(int messages) {
        int target = stored.get() + messages;
        patiently().until(() -> stored.get() >= target);
    }

    void stop() {
        stopping = true;
        counts.forEach(Probe::await);
        Probe.await(writers.get(0).broadcast(Heard.TOPIC, END));
    }

    void assertEachOnceAndInOrder(Heard heard) {
        Map<String, List<String>> byWriter =
                heard.through(END).stream().collect(groupingBy(text -> text.split(" ", -1)[0]));
        assertThat(byWriter.get(END)).hasSize(1);
        for (int i = 0; i < writers.size(); i++) {
            String writer = "w" + i;
            assertThat(byWriter.get(writer))
                    .isEqualTo(IntStream.range(0, counts.get(i).join())
                            .mapToObj(number -> writer + " " + number)
                            .toList());
        }
    }

    private void send(int writer, int number) {
        writers.get(writer).broadcast(Heard.TOPIC, "w" + writer + " " + number).whenCompleteAsync((done, error) -> {
            stored.incrementAndGet();
            if (error != null) {
                counts.get(writer).completeExceptionally(error);
            } else if (stopping) {
                counts.get(writer).complete(number + 1);
            } else {
                send(writer, number + 1);
            }
        });
    }
}
