package dev.pubsub.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.pubsub.Dispatcher;
import dev.pubsub.MessageId;
import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.Subscription;
import dev.pubsub.local.LocalNetwork;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

class JsonChannelTest {
    record Said(String who, String text) {}

    static final EventType<Said> SAID = EventType.of("said", Said.class);
    static final EventType<List<String>> LEFT = EventType.of("left", new TypeReference<List<String>>() {});

    private final LocalNetwork network = LocalNetwork.create();
    private final PubSub pubsub = PubSub.builder().route("*", network.adapter()).build();
    private final PubSub other = PubSub.builder().route("*", network.adapter()).build();
    private final JsonChannel here = JsonChannel.of(pubsub, "room:7");
    private final JsonChannel there = JsonChannel.of(other, "room:7");
    private final List<Object> shown = new CopyOnWriteArrayList<>();

    @AfterEach
    void close() {
        pubsub.close();
        other.close();
    }

    @Test
    void anEventReachesItsHandler() {
        JsonChannel room = JsonChannel.of(pubsub, "room:7");
        Subscription subscription = room.on(SAID, said -> show(said.who() + ": " + said.text()));
        room.send(SAID, new Said("ada", "hello"));

        awaitShown("ada: hello");
        subscription.close();
    }

    @Test
    void malformedJsonIsSkippedAndTheNextEventArrives() {
        here.on(SAID, this::show);
        other.broadcast("room:7", "{\"event\":\"said\",\"data\":{");
        there.send(LEFT, List.of("nobody asked"));
        there.send(SAID, new Said("ada", "next"));

        awaitShown(new Said("ada", "next"));
    }

    @Test
    void severalEventsResumeInOneOrder() {
        JsonChannel room = here;
        MessageId id = pubsub.on("room:7").fromNow().inbox().lastId().orElseThrow();
        there.send(LEFT, List.of("grace"));
        there.send(SAID, new Said("ada", "bye")).join();

        Dispatcher dispatcher = room.dispatcher()
                .on(SAID, (said, message) -> show(said.text()))
                .on(LEFT, (names, message) -> show(names + " left " + message.topic()))
                .onGap(gap -> show("some messages are missing"))
                .build();
        pubsub.on("room:7").after(id).subscribe(dispatcher);

        awaitShown("[grace] left room:7", "bye");
    }

    @Test
    void whenLogFedABadPayloadIsPassedAndAFailedHandlerIsNot() {
        AtomicInteger attempts = new AtomicInteger();
        pubsub.on("room:7")
                .fromNow()
                .subscribe(here.dispatcher()
                        .on(SAID, (said, message) -> {
                            show(said.text());
                            if (attempts.incrementAndGet() == 1) {
                                throw new IOException("disk full");
                            }
                        })
                        .onUndecodable((message, error) -> show("skipped " + message.text()))
                        .build());
        other.broadcast("room:7", "junk");
        there.send(SAID, new Said("ada", "one"));
        there.send(SAID, new Said("ada", "two"));

        awaitShown("skipped junk", "one", "one", "two");
    }

    @Test
    void stalenessAndGapsReachTheirHandlers() {
        pubsub.subscribe(
                "room:7",
                here.dispatcher().onStale(this::show).onGap(gap -> show("gap")).build());
        network.wipe();

        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(shown).startsWith(true).contains("gap", false));
    }

    record Renamed(String newName) {}

    @Test
    void aUsersMapperWritesAndReads() {
        EventType<Renamed> renamed = EventType.of("renamed", Renamed.class);
        JsonMapper mapper = JsonMapper.builder()
                .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                .build();
        JsonChannel room = JsonChannel.of(pubsub, "room:7", mapper);

        Subscription raw = pubsub.on("room:7").inline().subscribe(message -> show(message.text()));
        room.send(renamed, new Renamed("a"));
        here.send(renamed, new Renamed("b"));
        awaitShown(
                "{\"event\":\"renamed\",\"data\":{\"new_name\":\"a\"}}",
                "{\"event\":\"renamed\",\"data\":{\"newName\":\"b\"}}");
        raw.close();
        shown.clear();

        room.on(renamed, this::show);
        room.send(renamed, new Renamed("c"));
        awaitShown(new Renamed("c"));
    }

    @Test
    void dataThatNobodyCouldReadIsRefused() {
        assertThatThrownBy(() -> here.send(SAID, null))
                .isInstanceOf(PubSubException.class)
                .hasMessageContainingAll("said", "room:7", "null");
        assertThat(pubsub.stats().messagesOut()).isZero();
    }

    private void show(Object what) {
        shown.add(what);
    }

    private void awaitShown(Object... expected) {
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(shown).containsExactly(expected));
    }
}
