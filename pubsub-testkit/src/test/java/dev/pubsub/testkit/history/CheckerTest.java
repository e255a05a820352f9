package dev.pubsub.testkit.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.Gap;
import dev.pubsub.Member;
import dev.pubsub.Message;
import dev.pubsub.testkit.history.Trail.Kind;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

/** Feeds the checker histories that are wrong on purpose, beside the nearest ones that are right. */
class CheckerTest {
    private static final Selector TOPIC = Selector.EXACT.get(0);
    private static final Selector ALL = Selector.PATTERNS.get(0);
    private static final int OWN = Note.stream(0, 0);
    private static final int REMOTE = Note.stream(1, 0);
    private static final int OTHER_TOPIC = Note.stream(1, 1);
    private static final Gap GAP = new Gap("a:0", "the log rolled past", OptionalLong.empty());
    private static final Gap DROP = new Gap("a:0", "the queue was full", OptionalLong.of(1));

    private final Ledger ledger = new Ledger(4096);

    @Test
    void acceptsAWholeHistory() {
        Trail trail = listening(Kind.ORDINARY, TOPIC);
        sendOnEveryStream();
        assertThat(trail.lack()).isPresent();
        TOPIC.streams().forEach(stream -> deliver(trail, stream, 1));
        assertThat(trail.lack()).isEmpty();
        assertThat(ledger.violations()).isEmpty();
    }

    @Test
    void catchesARepeatEvenBehindAGap() {
        Trail trail = listening(Kind.ORDINARY, TOPIC);
        send(REMOTE, 2);
        ledger.expectLoss();
        deliver(trail, REMOTE, 1, 2);
        trail.gap(GAP);
        deliver(trail, REMOTE, 2);
        assertViolation("again or out of order");
    }

    @Test
    void catchesReordering() {
        Trail trail = listening(Kind.ORDINARY, TOPIC);
        send(REMOTE, 2);
        ledger.expectLoss();
        trail.gap(GAP);
        deliver(trail, REMOTE, 2, 1);
        assertViolation("again or out of order");
    }

    @Test
    void catchesASilentLoss() {
        Trail trail = listening(Kind.ORDINARY, TOPIC);
        send(REMOTE, 3);
        deliver(trail, REMOTE, 1, 3);
        assertViolation("no gap covers");
    }

    @Test
    void owesTheFirstMessageAfterSubscribingAndNoneBefore() {
        send(REMOTE, 2);
        Trail right = listening(Kind.ORDINARY, TOPIC);
        Trail wrong = listening(Kind.ORDINARY, TOPIC);
        send(REMOTE, 2);
        deliver(right, REMOTE, 3);
        deliver(wrong, REMOTE, 4);
        assertViolation("got #4");
    }

    @Test
    void aGapExcusesALossOnlyAtItsPlace() {
        Trail trail = listening(Kind.ORDINARY, TOPIC);
        send(REMOTE, 5);
        ledger.expectLoss();
        deliver(trail, REMOTE, 1);
        trail.gap(GAP);
        deliver(trail, REMOTE, 3, 5);
        assertViolation("got #5");
    }

    @Test
    void aGapExcusesNothingThatWasBroadcastAfterIt() {
        Trail trail = listening(Kind.ORDINARY, TOPIC);
        send(REMOTE, 1);
        ledger.expectLoss();
        trail.gap(GAP);
        send(REMOTE, 2);
        deliver(trail, REMOTE, 3);
        assertViolation("one covers up to #1");
    }

    @Test
    void aGapDoesNotExcuseTheNodesOwnMessages() {
        Trail trail = listening(Kind.ORDINARY, TOPIC);
        send(OWN, 2);
        ledger.expectLoss();
        trail.gap(GAP);
        deliver(trail, OWN, 2);
        assertViolation("no gap covers");
    }

    @Test
    void aLossIsACauseOnlyUntilEveryoneHasPassedIt() {
        Trail trail = listening(Kind.ORDINARY, TOPIC);
        ledger.expectLoss();
        trail.gap(GAP);
        ledger.passed(ledger.bytes());
        trail.gap(GAP);
        assertViolation("no cause");
    }

    @Test
    void aFullLogIsACause() {
        Trail trail = listening(Kind.FROM_NOW, TOPIC);
        trail.gap(GAP);
        ledger.charge(new byte[4096]);
        trail.gap(GAP);
        assertViolation("no cause");
    }

    @Test
    void onlyADroppingSubscriptionMayDrop() {
        listening(Kind.DROPPING, TOPIC).gap(DROP);
        listening(Kind.ORDINARY, TOPIC).gap(DROP);
        assertViolation("no cause");
    }

    @Test
    void catchesAResumeThatRepeatsOrSkips() {
        Trail trail = listening(Kind.FROM_NOW, TOPIC);
        send(REMOTE, 4);
        deliver(trail, REMOTE, 1, 2);
        trail.resuming();
        deliver(trail, REMOTE, 2);
        trail.listening();
        deliver(trail, REMOTE, 4);
        assertThat(ledger.violations()).hasSize(2);
    }

    @Test
    void catchesAWrongStart() {
        send(REMOTE, 2);
        ledger.stored(new Note(REMOTE, 2));
        deliver(listening(Kind.FROM_NOW, TOPIC), REMOTE, 2);
        assertViolation("stored before it subscribed");
        deliver(listening(Kind.FROM_START, TOPIC), REMOTE, 2);
        assertThat(ledger.violations()).last().asString().contains("no gap covers");
    }

    @Test
    void catchesTwoOrdersOfOneTopic() {
        Trail exact = listening(Kind.FROM_NOW, TOPIC);
        Trail pattern = listening(Kind.FROM_NOW, ALL);
        send(REMOTE, 2);
        send(OWN, 1);
        deliver(exact, REMOTE, 1, 2);
        deliver(pattern, REMOTE, 1);
        deliver(pattern, OWN, 1);
        assertViolation("another order");
    }

    @Test
    void catchesTwoOrdersAcrossTopics() {
        Trail one = listening(Kind.FROM_NOW, ALL);
        Trail other = listening(Kind.FROM_NOW, ALL);
        send(REMOTE, 2);
        send(OTHER_TOPIC, 1);
        deliver(one, REMOTE, 1, 2);
        deliver(other, REMOTE, 1);
        deliver(other, OTHER_TOPIC, 1);
        assertViolation("another order");
    }

    @Test
    void catchesAnotherTopicsMessage() {
        send(OTHER_TOPIC, 1);
        deliver(listening(Kind.ORDINARY, TOPIC), OTHER_TOPIC, 1);
        assertViolation("not sent to it");
    }

    @Test
    void readsOnlyAnUnchangedPayload() {
        Note note = new Note(REMOTE, 7);
        byte[] payload = note.encode();
        assertThat(Note.decode(ByteBuffer.wrap(payload))).contains(note);
        assertThat(Note.decode(ByteBuffer.wrap(Arrays.copyOf(payload, payload.length - 1))))
                .isEmpty();
        payload[payload.length - 1]++;
        assertThat(Note.decode(ByteBuffer.wrap(payload))).isEmpty();
    }

    @Test
    void catchesDoubleJoinsAndPartsAndEmptyUpdates() {
        Listener watcher = watcher(() -> true);
        Member ada = new Member("1", "ada", "node", Map.of(), Instant.EPOCH);
        watcher.onJoin(ada);
        assertThat(watcher.lack(List.of("ada{}"))).isEmpty();
        assertThat(watcher.lack(List.of())).isPresent();
        assertThat(ledger.violations()).isEmpty();
        watcher.onJoin(ada);
        watcher.onUpdate(ada);
        watcher.onPart(ada);
        watcher.onPart(ada);
        assertThat(ledger.violations())
                .satisfiesExactly(
                        first -> assertThat(first).contains("a second join"),
                        second -> assertThat(second).contains("changes nothing"),
                        third -> assertThat(third).contains("a part without a join"));
    }

    @Test
    void catchesOverlappingCallbacks() throws Exception {
        Listener[] watcher = new Listener[1];
        watcher[0] = watcher(() -> {
            watcher[0].onStale(true);
            return true;
        });
        watcher[0].dispatch(Message.of("a:0", "not a note"));
        assertThat(ledger.violations())
                .satisfiesExactly(
                        first -> assertThat(first).contains("two callbacks at once"),
                        second -> assertThat(second).contains("nobody sent"));
    }

    @Test
    void catchesACallbackAfterClose() {
        Listener watcher = watcher(() -> true);
        watcher.closed();
        watcher.onStale(true);
        assertViolation("after close");
        assertThat(watcher.lack(List.of())).contains("watcher is stale");
    }

    private Listener watcher(BooleanSupplier takes) {
        Plan plan = new Plan(TOPIC, Kind.ORDINARY, 0, false, false, false, true);
        return new Listener(ledger, "watcher", plan, List.of(), listening(Kind.ORDINARY, TOPIC), takes);
    }

    private Trail listening(Kind kind, Selector selector) {
        Trail trail = new Trail(ledger, "subscriber", selector, kind, 0);
        trail.listening();
        return trail;
    }

    private void send(int stream, int count) {
        for (int i = 0; i < count; i++) {
            ledger.begin(stream);
        }
    }

    private void sendOnEveryStream() {
        ALL.streams().forEach(ledger::begin);
    }

    private static void deliver(Trail trail, int stream, int... numbers) {
        Arrays.stream(numbers).forEach(number -> trail.message(new Note(stream, number)));
    }

    private void assertViolation(String words) {
        assertThat(ledger.violations()).singleElement().asString().contains(words);
    }
}
