package dev.pubsub.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.Event;
import dev.pubsub.Events;
import dev.pubsub.Inbox;
import dev.pubsub.Message;
import dev.pubsub.MessageId;
import dev.pubsub.PubSub;
import dev.pubsub.Subscription;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class InboxTest extends Rig {
    private static List<String> texts(Events events) {
        return events.messages().stream().map(Message::text).toList();
    }

    private static List<Event> take(Inbox inbox, int count) {
        List<Event> events = new ArrayList<>();
        while (events.size() < count) {
            Events next = inbox.poll(count - events.size(), PATIENCE);
            assertThat(next.all()).as("after %s", events).isNotEmpty();
            events.addAll(next.all());
        }
        return events;
    }

    @Test
    void rule4_aPollTakesAtMostItsLimitInOrderWithTheTimesOfArrival() {
        PubSub node = build(builder());
        Inbox inbox = node.on("t").inbox();
        Instant before = Instant.now().minusMillis(1);
        broadcastAll(node, "t", numbers(0, 5));
        Instant after = Instant.now();
        await().until(() -> Instant.now().isAfter(after.plusMillis(5)));
        Events first = inbox.poll(3, Duration.ZERO);
        assertThat(texts(first)).isEqualTo(numbers(0, 3));
        assertThat(first.first().orElseThrow()).isBetween(before, after);
        assertThat(first.last().orElseThrow()).isBetween(first.first().orElseThrow(), after);
        assertThat(texts(inbox.poll(10, Duration.ZERO))).isEqualTo(numbers(3, 5));
        assertThat(inbox.poll(10, Duration.ofMillis(20)).isEmpty()).isTrue();
    }

    @Test
    void rule2_aWaitingPollWakesForAMessageAndForClose() {
        PubSub node = node();
        Inbox inbox = node.on("t").inbox();
        Future<Events> first = inThread(() -> inbox.poll(10, Duration.ofDays(1)));
        stays().until(() -> !first.isDone());
        send(node(), "t", "wakes");
        assertThat(texts(done(first))).containsExactly("wakes");
        CountDownLatch polling = new CountDownLatch(1);
        Future<Events> second = inThread(() -> {
            polling.countDown();
            return inbox.poll(10, Duration.ofSeconds(Long.MAX_VALUE));
        });
        stays().until(() -> polling.getCount() == 0 && !second.isDone());
        inbox.close();
        assertThat(done(second).isEmpty()).isTrue();
        refusal(() -> inbox.poll(1, Duration.ZERO)).hasMessageContaining("closed");
    }

    @Test
    void rule7_aBreakDoesNotEndAPollEarly() {
        PubSub node = node();
        Inbox inbox = node.on("t").inbox();
        Future<Events> poll = inThread(() -> inbox.poll(10, PATIENCE));
        cut(node);
        send(node(), "t", "missed");
        network.heal(node);
        assertThat(texts(done(poll))).containsExactly("missed");
    }

    @Test
    void rule15_joinsUpdatesPartsAndGapsArriveAmongTheMessages() {
        PubSub node = node();
        PubSub other = node();
        Inbox inbox = node.on("t").withPresence().inbox();
        Subscription ada = other.on("t").name("ada").subscribe(recorder());
        assertThat(take(inbox, 1).get(0)).isInstanceOf(Event.Joined.class);
        ada.updateMetadata(Map.of("mood", "fine"));
        assertThat(take(inbox, 1).get(0)).isInstanceOf(Event.Updated.class);
        ada.close();
        assertThat(take(inbox, 1).get(0)).isInstanceOf(Event.Parted.class);
        network.loseTail(0);
        send(other, "t", "after");
        assertThat(take(inbox, 2)).hasExactlyElementsOfTypes(Event.Missed.class, Event.Received.class);
    }

    @Test
    void rule11_lastIdCoversExactlyWhatPollsReturned() {
        PubSub node = node();
        Inbox inbox = node.on("t").fromNow().inbox();
        inOneBatch(node, () -> broadcastAll(node, "t", numbers(0, 6)));
        List<Event> events = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            events.addAll(take(inbox, 2));
            inbox.close();
            inbox = node().on("t").after(inbox.lastId().orElseThrow()).inbox();
        }
        send(node, "t", "6");
        events.addAll(take(inbox, 1));
        assertThat(texts(new Events(events))).isEqualTo(numbers(0, 7));
    }

    @Test
    void rule11_lastIdAdvancesOnAQuietInbox() {
        PubSub node = node();
        Inbox quiet = node.on("t").fromNow().inbox();
        send(node, "other", "moves the log on");
        Optional<MessageId> end = node.on("t").fromNow().inbox().lastId();
        await().until(() ->
                quiet.poll(1, Duration.ZERO).isEmpty() && quiet.lastId().equals(end));
    }

    @Test
    void rule9_anInboxThatIsNotPolledCatchesUpFromTheLog() {
        Inbox inbox = node().on("t").queueLimit(4, 1024).inbox();
        PubSub sender = node();
        numbers(0, 100).forEach(number -> send(sender, "t", number));
        assertThat(texts(new Events(take(inbox, 100)))).isEqualTo(numbers(0, 100));
    }

    @Test
    void rule11_pollsThatNeverWaitStillGetThroughAReplay() {
        PubSub node = node();
        send(node, "t", "old");
        Inbox inbox = node.on("t").fromStart().inbox();
        await().until(() -> texts(inbox.poll(1, Duration.ZERO)).equals(List.of("old")));
    }

    @Test
    void rule3_severalThreadsPollOneInboxAndEachMessageGoesToOne() {
        PubSub node = build(builder());
        Inbox inbox = node.on("t").queueLimit(16, 1 << 20).inbox();
        Queue<String> got = new ConcurrentLinkedQueue<>();
        List<Future<?>> pollers = Stream.<Future<?>>generate(() -> runInThread(() -> {
                    while (got.size() < 2000) {
                        got.addAll(texts(inbox.poll(3, Duration.ofMillis(50))));
                    }
                }))
                .limit(3)
                .toList();
        broadcastAll(node, "t", numbers(0, 2000));
        pollers.forEach(Rig::done);
        assertThat(got).hasSize(2000).doesNotHaveDuplicates();
    }

    @Test
    void rule14_anInboxThatIsNotPolledHoldsUpNeitherFlushNorClose() {
        PubSub node = build(builder().timeout(PATIENCE.multipliedBy(2)));
        Inbox inbox = node.on("t").inbox();
        node.broadcast("t", "unread");
        done(runInThread(node::flush));
        done(runInThread(node::close));
        refusal(() -> inbox.poll(1, Duration.ZERO));
    }
}
