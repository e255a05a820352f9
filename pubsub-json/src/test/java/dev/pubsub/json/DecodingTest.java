package dev.pubsub.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.pubsub.Dispatcher;
import dev.pubsub.Gap;
import dev.pubsub.Member;
import dev.pubsub.Message;
import dev.pubsub.PubSubException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JavaType;

class DecodingTest {
    record Said(String who, String text, int votes) {}

    private static final EventType<Said> SAID = EventType.of("said", Said.class);
    private static final Said HELLO = new Said("ada", "hello", 0);
    private static final AtomicBoolean LOADED = new AtomicBoolean();

    private final List<Object> heard = new ArrayList<>();
    private final List<PubSubException> skipped = new ArrayList<>();

    @Test
    void thePayloadIsTheEventAndItsData() {
        assertThat(new String(SAID.codec(DefaultMapper.INSTANCE).write(HELLO), UTF_8))
                .isEqualTo("{\"event\":\"said\",\"data\":{\"who\":\"ada\",\"text\":\"hello\",\"votes\":0}}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'event':'said','data':{'who':'ada','text':'hello','votes':0}}",
                "{'data':{'who':'ada','text':'hello','votes':0},'event':'said'}",
                "{'event':'said','data':{'who':'ada','text':'hello'}}",
                "{'event':'said','data':{'who':'ada','mood':{'event':[1]},'text':'hello'}}",
                " {'v':{'event':'x'}, 'data':{'who':'ada','text':'hello'}, 'w':[{}], 'event':'s\\u0061id', 'x':1}\n"
            })
    void orderAndUnknownOrMissingFieldsMakeNoDifference(String json) throws Exception {
        receive(SAID, json);
        assertThat(heard).containsExactly(HELLO);
        assertThat(skipped).isEmpty();
    }

    @Test
    void unknownEventsAreIgnored() throws Exception {
        receive(SAID, "{'event':'left','data':7}");
        receive(SAID, "{'data':[7],'event':'left'}");
        assertThat(heard).isEmpty();
        assertThat(skipped).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "hello\u001b[2J\nforged",
                "null",
                "[]",
                "{}",
                "{'data':{}}",
                "{'event':7,'data':{}}",
                "{'event':'said'}",
                "{'event':'said','data':null}",
                "{'event':'said','data':[]}",
                "{'event':'said','data':{'votes':'many\\n\\u001b'}}",
                "{'event':'said','data':{'who':'ada'}",
                "{'event':'said','data':{}} {}",
                "{'event':'said','data':{},'data':{}}",
                "{'event':'said','data':{},'event':'left'}"
            })
    void anUndecodablePayloadIsReportedInOneLineAndSkipped(String json) throws Exception {
        receive(SAID, json);
        assertThat(heard).isEmpty();
        assertThat(skipped).hasSize(1);
        assertThat(skipped.get(0).getMessage()).contains("'room'").doesNotContainPattern("\\p{Cc}");
    }

    @Test
    void deepNestingIsSkipped() throws Exception {
        receive(EventType.of("any", Object.class), "{'event':'any','data':" + "[".repeat(100_000));
        assertThat(skipped).hasSize(1);
    }

    @Test
    void noDamageToAPayloadMakesTheDispatcherThrow() throws Exception {
        long seed = Long.getLong("seed", System.nanoTime());
        System.out.println("seed " + seed);
        Random random = new Random(seed);
        byte[] whole = SAID.codec(DefaultMapper.INSTANCE).write(HELLO);
        Dispatcher dispatcher = dispatcher(SAID);
        for (int length = 0; length < whole.length; length++) {
            dispatcher.dispatch(Message.of("room", Arrays.copyOf(whole, length)));
        }
        assertThat(skipped).hasSize(whole.length);
        for (int i = 0; i < 2000; i++) {
            byte[] altered = whole.clone();
            altered[random.nextInt(altered.length)] = (byte) random.nextInt();
            dispatcher.dispatch(Message.of("room", altered));
        }
        assertThat(heard).as("seed %d", seed).doesNotContainNull();
    }

    @Test
    void aHandlersExceptionReachesTheBusEvenIfItIsJacksons() {
        Message message = Message.of("room", SAID.codec(DefaultMapper.INSTANCE).write(HELLO));
        IOException failure = new IOException("disk full");
        Dispatcher throwing = builder()
                .on(SAID, (said, carrier) -> {
                    throw failure;
                })
                .build();
        Dispatcher parsing = builder()
                .on(SAID, (said, carrier) -> DefaultMapper.INSTANCE.readTree("{"))
                .build();
        assertThatThrownBy(() -> throwing.dispatch(message)).isSameAs(failure);
        assertThatThrownBy(() -> parsing.dispatch(message)).hasMessageContaining("end-of-input");
        assertThat(skipped).isEmpty();
    }

    record Page<T>(List<T> items, Optional<String> next) {}

    record Times(Instant at, LocalDate day, Duration took, OffsetDateTime offset, ZonedDateTime zoned) {}

    record Nothing() {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonSubTypes(@JsonSubTypes.Type(value = Circle.class, name = "circle"))
    sealed interface Shape {}

    record Circle(double radius) implements Shape {}

    @Test
    void recordsGenericsAndTimesArriveEqual() throws Exception {
        roundTrip(
                EventType.of("page", new TypeReference<Page<Said>>() {}), new Page<>(List.of(HELLO), Optional.empty()));
        roundTrip(EventType.of("shapes", new TypeReference<List<Shape>>() {}), List.of(new Circle(2)));
        roundTrip(EventType.of("shape", Shape.class), new Circle(1));
        roundTrip(EventType.of("any", Object.class), Map.of("a", List.of(1)));
        roundTrip(EventType.of("nothing", Nothing.class), new Nothing());
        roundTrip(EventType.of("\"quoted\" \\ 名前\n", String.class), "héllo 🌍");
        roundTrip(EventType.of("number", Long.class), Long.MAX_VALUE);
        roundTrip(EventType.of("ping", Void.class), null);
        roundTrip(
                EventType.of("times", Times.class),
                new Times(
                        Instant.parse("2026-03-01T10:15:30.123456789Z"),
                        LocalDate.of(2026, 3, 1),
                        Duration.ofMillis(1500),
                        OffsetDateTime.parse("2026-03-01T10:15:30+05:30"),
                        ZonedDateTime.parse("2026-03-01T10:15:30+01:00[Europe/Paris]")));
    }

    @Test
    void aVoidEventNeedsNoData() throws Exception {
        receive(EventType.of("ping", Void.class), "{'event':'ping'}");
        assertThat(heard).hasSize(1);
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS)
    interface Named {}

    record Witness() implements Named {
        static {
            LOADED.set(true);
        }
    }

    record Holder(Named named, Class<?> type, JavaType javaType, Map<Class<?>, String> byType) {}

    @ParameterizedTest
    @ValueSource(strings = {"'named':{'@class':'X'}", "'type':'X'", "'javaType':'X'", "'byType':{'X':''}"})
    void rule13NothingIsDeserializedByClassName(String field) throws Exception {
        String data = field.replace("X", DecodingTest.class.getName() + "$Witness");
        receive(EventType.of("held", Holder.class), "{'event':'held','data':{" + data + "}}");
        assertThat(heard).isEmpty();
        assertThat(skipped).hasSize(1);
        assertThat(LOADED).isFalse();
    }

    @Test
    void noticesReachTheirHandlers() {
        Gap gap = new Gap("room", "the log rolled past", OptionalLong.empty());
        Member ada = new Member("1", "ada", "node", Map.of(), Instant.EPOCH);
        Dispatcher dispatcher = builder()
                .onGap(heard::add)
                .onStale(heard::add)
                .onJoin(member -> heard.add("join " + member.name()))
                .onUpdate(member -> heard.add("update " + member.name()))
                .onPart(member -> heard.add("part " + member.name()))
                .build();
        dispatcher.onStale(true);
        dispatcher.onGap(gap);
        dispatcher.onJoin(ada);
        dispatcher.onUpdate(ada);
        dispatcher.onPart(ada);
        assertThat(heard).containsExactly(true, gap, "join ada", "update ada", "part ada");
    }

    @Test
    void anEmptyNameAndASecondHandlerAreRefused() {
        assertThatThrownBy(() -> EventType.of("", Said.class)).isInstanceOf(PubSubException.class);
        assertThatThrownBy(() -> builder().on(SAID, (said, message) -> {}).on(SAID, (said, message) -> {}))
                .isInstanceOf(PubSubException.class)
                .hasMessageContaining("'said' already has a handler");
    }

    private <T> void roundTrip(EventType<T> type, T data) throws Exception {
        heard.clear();
        dispatcher(type)
                .dispatch(Message.of("room", type.codec(DefaultMapper.INSTANCE).write(data)));
        assertThat(skipped).isEmpty();
        assertThat(heard).containsExactly(data);
    }

    private void receive(EventType<?> type, String json) throws Exception {
        dispatcher(type).dispatch(Message.of("room", json.replace('\'', '"')));
    }

    private Dispatcher dispatcher(EventType<?> type) {
        return builder().on(type, (data, message) -> heard.add(data)).build();
    }

    private DispatcherBuilder builder() {
        return new DispatcherBuilder(DefaultMapper.INSTANCE).onUndecodable((message, error) -> skipped.add(error));
    }
}
