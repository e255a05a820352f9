package dev.pubsub.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pubsub.Message;
import dev.pubsub.PubSub;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class BadInputTest extends Rig {
    static Stream<String> badNames() {
        return Stream.of("", "x".repeat(1025), "é".repeat(513), "half \uD83D");
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("badNames")
    void rule13_aBadTopicOrNameIsRefusedEverywhere(String text) {
        for (PubSub node : List.of(node(), build(builder()))) {
            refusal(() -> node.broadcast(text, "x")).hasMessageContaining("topic");
            refusal(() -> node.broadcastLocal(text, "x")).hasMessageContaining("topic");
            refusal(() -> node.subscribe(text, recorder())).hasMessageContaining("topic");
            refusal(() -> node.onPattern(text).subscribe(recorder()));
            refusal(() -> node.members(text)).hasMessageContaining("topic");
            refusal(() -> node.on("t").name(text).subscribe(recorder())).hasMessageContaining("name");
            assertThat(node.stats().messagesOut() + node.stats().subscriptions())
                    .isZero();
        }
    }

    @Test
    void rule13_aPayloadPastTheLimitIsRefusedAndNobodyGetsIt() {
        useLogOf(16_384);
        PubSub node = node();
        Recorder local = subscribe(node, "t");
        refusal(() -> node.broadcast("t", new byte[4097])).hasMessageContainingAll("'t'", "4097", "4096");
        refusal(() -> node.broadcastLocal("t", new byte[(8 << 20) + 1]));
        refusal(() -> build(builder()).broadcast("t", new byte[(8 << 20) + 1]));
        done(node.broadcast("t", new byte[4096]));
        local.expect("<large>");
    }

    @Test
    void rule13_changingAnArrayAffectsNobody() {
        PubSub node = node();
        node.on("t").inline().subscribe(message -> message.bytes()[0] = 'B');
        List<Recorder> recorders = List.of(subscribe(node, "t"), subscribe(node(), "t"));
        cut(node);
        byte[] payload = {'a'};
        node.broadcast("t", payload);
        payload[0] = 'C';
        network.heal(node);
        for (Recorder recorder : recorders) {
            recorder.expect("a");
            assertThat(recorder.messages().get(0).text()).isEqualTo("a");
            assertThat(recorder.messages().get(0).buffer().isReadOnly()).isTrue();
        }
    }

    @Test
    void rule13_aMessageThatAnInlineDispatcherKeepsDoesNotChangeLater() {
        PubSub node = build(builder());
        Recorder inline = recorder();
        node.on("t").inline().subscribe(inline);
        byte[] payload = {'a'};
        node.broadcast("t", payload);
        payload[0] = 'b';
        node.broadcastLocal("t", payload);
        payload[0] = 'c';
        assertThat(inline.messages()).extracting(Message::text).containsExactly("a", "b");
    }

    @Test
    void rule13_anExactTopicWithGlobCharactersIsOnlyText() {
        Recorder recorder = subscribe(node(), "a*\\");
        PubSub sender = node();
        send(sender, "ab\\", "no");
        send(sender, "a*\\", "yes");
        recorder.expect("yes");
    }

    @Test
    void rule1_aMalformedGlobOrUriIsRefusedWithoutItsPassword() {
        refusal(() -> node().onPattern("a\\").subscribe(recorder())).hasMessageContaining("a\\");
        refusal(() -> build(builder().route("a\\", network.adapter())));
        for (String uri : List.of("nats://u:hunter2@127.0.0.1", "redis://u:hunter2@127.0.0.1", "u:hunter2@x", "")) {
            refusal(() -> build(builder().route("*", uri))).hasMessageNotContaining("hunter2");
        }
        refusal(() -> build(builder().route("*", "redis://127.0.0.1"))).hasMessageContaining("pubsub-redis");
    }

    @Test
    void rule13_aBadSettingFailsAtOnceAndIsNamed() {
        refusal(() -> builder().timeout(Duration.ZERO)).hasMessageContaining("timeout");
        refusal(() -> builder().lease(Duration.ofSeconds(-1))).hasMessageContaining("lease");
        refusal(() -> builder().metadata(Map.of("k", "x".repeat(70_000)))).hasMessageContaining("metadata");
        PubSub node = node();
        refusal(() -> node.on("t").queueLimit(0, 1)).hasMessageContaining("queueLimit");
        refusal(() -> node.on("t").queueLimit(1, -1)).hasMessageContaining("queueLimit");
        refusal(() -> node.on("t").inbox().poll(0, Duration.ZERO)).hasMessageContaining("max");
    }

    @Test
    void rule13_theLargestSettingsWork() {
        Duration forever = Duration.ofSeconds(Long.MAX_VALUE);
        PubSub node = node(builder -> builder.timeout(forever));
        Recorder recorder = recorder();
        node.on("t").queueLimit(Integer.MAX_VALUE, Long.MAX_VALUE).subscribe(recorder);
        node.broadcast("t", "local");
        node.flush();
        send(node(), "t", "remote");
        recorder.expect("local", "remote");
    }

    @Test
    void rule13_optionsThatContradictEachOtherAreRefused() {
        PubSub node = node();
        Stream.<Runnable>of(
                        () -> node.on("t").metadata(Map.of("k", "v")).subscribe(recorder()),
                        () -> node.onPattern("t*").withPresence().subscribe(recorder()),
                        () -> node.on("t").fromNow().inline().subscribe(recorder()),
                        () -> node.on("t").inline().inbox())
                .forEach(options -> refusal(options::run));
        assertThat(node.stats().subscriptions()).isZero();
        refusal(() -> node.subscribe("t", recorder()).updateMetadata(Map.of())).hasMessageContaining("name");
    }

    @Test
    void rule13_aNullArgumentFailsAtOnceAndLeavesNothingBehind() {
        PubSub node = node();
        assertThatThrownBy(() -> node.subscribe("t", null));
        assertThatThrownBy(() -> node.on("t").after(null).subscribe(recorder()));
        assertThatThrownBy(() -> node.broadcast("t", (byte[]) null));
        assertThat(node.stats().subscriptions() + node.stats().messagesOut()).isZero();
    }
}
