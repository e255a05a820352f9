package dev.pubsub.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.Dispatcher;
import dev.pubsub.Gap;
import dev.pubsub.Member;
import dev.pubsub.Message;
import dev.pubsub.MessageId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** Writes down its callbacks as lines of text, and blocks in a dispatch on request. */
final class Recorder implements Dispatcher {
    static final String GAP = "<gap>";
    static final String STALE = "<stale>";
    static final String FRESH = "<fresh>";

    private final List<String> lines = new ArrayList<>();
    private final List<Message> messages = new ArrayList<>();
    private final List<Gap> gaps = new ArrayList<>();
    private volatile CountDownLatch gate = new CountDownLatch(0);

    /** The next dispatch records its message, then waits for {@link #release}. */
    Recorder blocking() {
        gate = new CountDownLatch(1);
        return this;
    }

    void release() {
        gate.countDown();
    }

    @Override
    public void dispatch(Message message) throws InterruptedException {
        CountDownLatch waitFor = gate;
        synchronized (this) {
            messages.add(message);
            lines.add(message.buffer().remaining() > 1000 ? "<large>" : message.text());
        }
        waitFor.await();
    }

    @Override
    public synchronized void onGap(Gap gap) {
        gaps.add(gap);
        lines.add(GAP);
    }

    @Override
    public synchronized void onStale(boolean stale) {
        lines.add(stale ? STALE : FRESH);
    }

    @Override
    public synchronized void onJoin(Member member) {
        lines.add("join " + member.name());
    }

    @Override
    public synchronized void onUpdate(Member member) {
        lines.add("update " + member.name() + member.metadata());
    }

    @Override
    public synchronized void onPart(Member member) {
        lines.add("part " + member.name());
    }

    synchronized List<String> linesWithStaleness() {
        return List.copyOf(lines);
    }

    List<String> lines() {
        return linesWithStaleness().stream()
                .filter(line -> !line.equals(STALE) && !line.equals(FRESH))
                .toList();
    }

    synchronized List<Message> messages() {
        return List.copyOf(messages);
    }

    synchronized int count() {
        return messages.size();
    }

    synchronized List<Gap> gaps() {
        return List.copyOf(gaps);
    }

    MessageId idOf(int index) {
        Rig.await().until(() -> count() > index);
        return messages().get(index).id().orElseThrow();
    }

    void expect(String... expected) {
        expect(List.of(expected));
    }

    /** Waits for as many lines as are expected, which must then be these. */
    void expect(List<String> expected) {
        Rig.await().untilAsserted(() -> assertThat(lines()).hasSizeGreaterThanOrEqualTo(expected.size()));
        assertThat(lines()).isEqualTo(expected);
    }

    void awaitLine(String line) {
        Rig.await().untilAsserted(() -> assertThat(linesWithStaleness()).contains(line));
    }
}
