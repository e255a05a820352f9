package dev.pubsub.testkit.history;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** A topic or a glob, with the streams that it takes worked out independently of the bus. */
record Selector(String text, boolean pattern, Predicate<String> topics) {
    static final List<Selector> EXACT = Note.TOPICS.stream()
            .map(topic -> new Selector(topic, false, topic::equals))
            .toList();
    static final List<Selector> PATTERNS = List.of(
            new Selector("*", true, topic -> true),
            new Selector("a:*", true, topic -> topic.startsWith("a:")),
            new Selector("?:1", true, topic -> topic.endsWith(":1")));

    IntStream streams() {
        return IntStream.range(0, Note.STREAMS).filter(stream -> topics.test(Note.TOPICS.get(Note.topicOf(stream))));
    }
}
