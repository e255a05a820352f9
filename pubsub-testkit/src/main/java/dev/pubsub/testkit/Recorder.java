package dev.pubsub.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.Dispatcher;
import dev.pubsub.Gap;
import dev.pubsub.Message;
import dev.pubsub.Subscription;
import dev.pubsub.SubscriptionBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.core.ConditionTimeoutException;
import org.jspecify.annotations.Nullable;

/** Writes down messages and gaps exactly as they come. Its monitor guards the lists. */
final class Recorder implements Dispatcher {
    /** Stands for a gap among the texts of messages. */
    static final String GAP = "<gap>";

    private final Dispatcher first;
    private final AtomicInteger running = new AtomicInteger();
    private final List<String> texts = new ArrayList<>();
    private final List<Message> messages = new ArrayList<>();
    private final List<Gap> gaps = new ArrayList<>();
    private final List<Boolean> staleness = new ArrayList<>();
    private volatile boolean overlapped;
    private @Nullable Subscription subscription;

    /** Records a message once {@code first}, which may block or throw, has handled it. */
    Recorder(Dispatcher first) {
        this.first = first;
    }

    static Recorder of(SubscriptionBuilder options) {
        return of(options, message -> {});
    }

    static Recorder of(SubscriptionBuilder options, Dispatcher first) {
        Recorder recorder = new Recorder(first);
        recorder.subscription = options.subscribe(recorder);
        return recorder;
    }

    @Override
    public void dispatch(Message message) throws Exception {
        if (running.incrementAndGet() > 1) {
            overlapped = true;
        }
        try {
            first.dispatch(message);
            synchronized (this) {
                messages.add(message);
                texts.add(message.text());
            }
        } finally {
            running.decrementAndGet();
        }
    }

    @Override
    public synchronized void onGap(Gap gap) {
        gaps.add(gap);
        texts.add(GAP);
    }

    @Override
    public synchronized void onStale(boolean stale) {
        staleness.add(stale);
    }

    Subscription subscription() {
        return Objects.requireNonNull(subscription);
    }

    synchronized List<String> texts() {
        return List.copyOf(texts);
    }

    synchronized List<Message> messages() {
        return List.copyOf(messages);
    }

    synchronized List<Gap> gaps() {
        return List.copyOf(gaps);
    }

    synchronized List<Boolean> staleness() {
        return List.copyOf(staleness);
    }

    void expect(String... expected) {
        expect(List.of(expected));
    }

    /** Waits until exactly this has come since the start, and fails as soon as anything else has. */
    void expect(List<String> expected) {
        AtomicInteger checked = new AtomicInteger();
        try {
            Wait.until("the messages arrive", () -> settles(expected, checked));
        } catch (ConditionTimeoutException late) {
            // The assertion below says what is missing.
        }
        List<String> seen = texts();
        int agreed = agreed(seen, expected, 0);
        assertThat(excerpt(seen, agreed))
                .as("what arrived from place %d on; the gaps were %s", agreed, gaps())
                .isEqualTo(excerpt(expected, agreed));
        assertThat(overlapped).as("callbacks overlapped").isFalse();
    }

    /** Waits for a message or {@link #GAP}, and gives all that has come. */
    List<String> await(String text) {
        Wait.until("'" + text + "' arrives", () -> has(text));
        assertThat(overlapped).as("callbacks overlapped").isFalse();
        return texts();
    }

    /** Waits for the last of the numbers below {@code end}. They must rise, with a gap wherever some are missing. */
    void expectNumbersOrGaps(int end) {
        int next = 0;
        boolean told = false;
        for (String text : await(Integer.toString(end - 1))) {
            if (!text.equals(GAP)) {
                int number = Integer.parseInt(text);
                assertThat(number).as("the next message").isBetween(next, told ? end : next);
                next = number + 1;
            }
            told = text.equals(GAP);
        }
    }

    private synchronized boolean has(String text) {
        return texts.contains(text);
    }

    /** Whether all that is expected has come, or anything else has. */
    private synchronized boolean settles(List<String> expected, AtomicInteger checked) {
        checked.set(agreed(texts, expected, checked.get()));
        return checked.get() == expected.size() || checked.get() < texts.size();
    }

    private static int agreed(List<String> seen, List<String> expected, int from) {
        int count = from;
        while (count < Math.min(seen.size(), expected.size()) && seen.get(count).equals(expected.get(count))) {
            count++;
        }
        return count;
    }

    private static List<String> excerpt(List<String> texts, int from) {
        return texts.stream()
                .skip(from)
                .limit(8)
                .map(text -> text.length() > 80 ? text.substring(0, 40) + "... (" + text.length() + ")" : text)
                .toList();
    }
}
