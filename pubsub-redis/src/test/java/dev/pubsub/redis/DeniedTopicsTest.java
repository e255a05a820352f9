package dev.pubsub.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pubsub.PubSub;
import dev.pubsub.Subscription;
import dev.pubsub.spi.Interest;
import dev.pubsub.spi.Link;
import dev.pubsub.spi.RefusedException;
import dev.pubsub.testkit.FaultProxy;
import dev.pubsub.testkit.RedisServer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An ACL that allows some topics and not others. */
class DeniedTopicsTest extends Nodes {
    private final RedisServer server = closing(RedisServer.start());
    private final FaultProxy proxy = closing(FaultProxy.to(server.port()));

    private void allow(String... rules) {
        Stream<String> user = Stream.of("ACL", "SETUSER", "app", "on", ">secret", "~*", "+@all", "resetchannels");
        server.command(Stream.concat(user, Stream.of(rules)).toArray());
    }

    private String limited() {
        return "redis://app:secret@" + proxy.address();
    }

    private PubSub connect(String uri, boolean plain) {
        return plain ? node(RedisAdapter.plain(uri)) : node(uri);
    }

    @ParameterizedTest(name = "plain: {0}")
    @ValueSource(booleans = {false, true})
    void rule6_aDeniedTopicFailsOnlyItsOwnMessages(boolean plain) {
        allow("&*open*");
        PubSub writer = connect(limited(), plain);
        PubSub reader = connect(server.uri(), plain);
        Heard first = Heard.on(reader.on("open:1"));
        Heard second = Heard.on(reader.on("open:2"));
        send(writer, "open:0", "connected");

        proxy.freeze();
        List<CompletableFuture<Void>> denied = new ArrayList<>();
        List<CompletableFuture<Void>> allowed = new ArrayList<>();
        for (String number : numbers(0, 100)) {
            denied.add(writer.broadcast("closed:1", number));
            allowed.add(writer.broadcast("open:1", number));
            denied.add(writer.broadcast("closed:2", number));
            allowed.add(writer.broadcast("open:2", number));
        }
        proxy.restore();

        assertThat(allowed).allSatisfy(future -> assertThat(future).succeedsWithin(LIMIT));
        assertThat(denied)
                .allSatisfy(future -> assertThat(future)
                        .failsWithin(LIMIT)
                        .withThrowableThat()
                        .withMessageContainingAll("broadcast to 'closed:", "ACL permission"));
        assertThatThrownBy(writer::flush).hasMessageContaining("'closed:");
        first.expect(numbers(0, 100));
        second.expect(numbers(0, 100));
        if (!plain) {
            Heard.on(reader.on("open:2").fromStart()).expect(numbers(0, 100));
        }
        assertThat(writer.stats().reconnects()).isZero();
    }

    @ParameterizedTest(name = "plain: {0}")
    @ValueSource(booleans = {false, true})
    void rule2_aDeniedTopicFailsOnlyItsOwnSubscriptions(boolean plain) {
        String start = plain ? "&" : "&" + key("0:");
        allow(start + "open*", start + "listed*");
        proxy.refuse();
        PubSub reader = connect(limited(), plain);
        Heard topics = new Heard();
        Heard pattern = new Heard();
        List<CompletableFuture<Subscription>> denied = new ArrayList<>();
        List<CompletableFuture<Subscription>> allowed = new ArrayList<>();
        for (String number : numbers(0, 600)) {
            denied.add(reader.on("closed:" + number).subscribeAsync(topics));
            allowed.add(reader.on("open:" + number).subscribeAsync(topics));
        }
        denied.add(reader.onPattern("open:1*").subscribeAsync(pattern));
        allowed.add(reader.on("open:1*").subscribeAsync(topics));
        allowed.add(reader.onPattern("open*").subscribeAsync(pattern));
        proxy.restore();

        allowed.forEach(future -> assertThat(future).succeedsWithin(LIMIT));
        denied.forEach(future ->
                assertThat(future).failsWithin(LIMIT).withThrowableThat().withMessageContaining("ACL permission"));
        Heard later = Heard.on(reader.onPattern("listed*"));
        PubSub writer = connect(server.uri(), plain);
        send(writer, "open:1", "one");
        send(writer, "listed:1", "two");
        topics.expect("one");
        pattern.expect("one");
        later.expect("two");
    }

    @Test
    void aRefusedSubscribeOfAnySizeNamesEveryDeniedTopicAndAddsTheOthers() {
        allow("&*open*");
        RedisAdapter adapter = closing(adapter(limited()).build());
        Link link = closing(adapter.connect(0, new Deaf()).toCompletableFuture().join());
        Set<Interest> interests = new LinkedHashSet<>(Set.of(new Interest("closed:first", false)));
        numbers(0, 9_000).forEach(number -> interests.add(new Interest("open:" + number, false)));
        interests.add(new Interest("closed:last", false));

        assertThat(link.subscribe(interests))
                .failsWithin(LIMIT)
                .withThrowableThat()
                .havingCause()
                .isInstanceOfSatisfying(
                        RefusedException.class,
                        refusal ->
                                assertThat(refusal.topics()).containsExactlyInAnyOrder("closed:first", "closed:last"));
        assertThat(server.info("pubsub_channels")).isEqualTo("9000");
    }

    @Test
    void aUserWhoMayNotUnsubscribeKeepsTheConnection() {
        allow("&*", "-unsubscribe");
        PubSub reader = node(limited());
        Heard.on(reader.on("first")).close();
        Heard second = Heard.on(reader.on("second"));

        send(node(server.uri()), "second", "heard");
        second.expect("heard");
        assertThat(reader.stats().reconnects()).isZero();
    }

    @Test
    void rule7_aTopicThatIsDeniedLaterIsNamedAndMissesNothingOnceItIsAllowedAgain() {
        allow("&*");
        PubSub reader = node(limited());
        Heard revoked = Heard.on(reader.on("closed"));
        Heard kept = Heard.on(reader.on("open"));

        allow("&*open");
        awaitProblem(reader, "'closed'");
        PubSub writer = node(server.uri());
        send(writer, "closed", "one");
        allow("&*");
        revoked.expect("one");

        allow("&*open");
        awaitProblem(reader, "'closed'");
        send(writer, "open", "two");
        revoked.close();
        kept.expect("two");
    }
}
