package dev.pubsub.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.Dispatcher;
import dev.pubsub.Gap;
import dev.pubsub.Message;
import dev.pubsub.MessageId;
import dev.pubsub.Subscription;
import dev.pubsub.SubscriptionBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Writes down a subscription's messages and gaps as they come. */
final class Heard implements Dispatcher {
    static final String GAP = "<gap>";

    private final List<String> texts = new ArrayList<>();
    private final List<Gap> gaps = new ArrayList<>();
    private final Map<String, MessageId> ids = new ConcurrentHashMap<>();
    private Subscription subscription;

    static Heard on(SubscriptionBuilder options) {
        Heard heard = new Heard();
        heard.subscription = options.subscribe(heard);
        return heard;
    }

    @Override
    public synchronized void dispatch(Message message) {
        texts.add(message.text());
        message.id().ifPresent(id -> ids.put(message.text(), id));
    }

    @Override
    public synchronized void onGap(Gap gap) {
        gaps.add(gap);
        texts.add(GAP);
    }

    synchronized List<String> texts() {
        return List.copyOf(texts);
    }

    synchronized List<Gap> gaps() {
        return List.copyOf(gaps);
    }

    MessageId lastId() {
        return subscription.lastId().orElseThrow();
    }

    /** Waits for a message. Its id is the place after it, which {@link #lastId} reaches only after the dispatch. */
    MessageId idOf(String text) {
        await(text);
        return ids.get(text);
    }

    void close() {
        subscription.close();
    }

    /** Waits for a message or {@link #GAP}, and gives all that has come. */
    List<String> await(String text) {
        Nodes.await().until(() -> texts().contains(text));
        return texts();
    }

    void expect(String... expected) {
        expect(List.of(expected));
    }

    /** Waits until exactly this has come since the start. */
    void expect(List<String> expected) {
        Nodes.await().untilAsserted(() -> assertThat(texts()).hasSizeGreaterThanOrEqualTo(expected.size()));
        assertThat(texts()).as("what arrived, with the gaps %s", gaps()).isEqualTo(expected);
    }

    /** Waits for the last of the numbers below {@code end}. They must rise, with a gap wherever some are missing. */
    void expectNumbersOrGaps(int end) {
        int next = 0;
        boolean told = false;
        for (String text : await(Integer.toString(end - 1))) {
            if (!text.equals(GAP)) {
                assertThat(Integer.parseInt(text)).as("the next message").isBetween(next, told ? end : next);
                next = Integer.parseInt(text) + 1;
            }
            told = text.equals(GAP);
        }
    }
}
