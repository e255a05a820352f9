package dev.pubsub.examples.chat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.pubsub.PubSub;
import dev.pubsub.examples.chat.Browser.Tab;
import dev.pubsub.testkit.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Two chat nodes on a real Redis, used through a real browser. */
class ChatBrowserTest {
    private static RedisServer redis;
    private static ChatNode one;
    private static ChatNode two;
    private static Browser browser;

    @BeforeAll
    static void start() {
        browser = new Browser();
        redis = RedisServer.start();
        one = new ChatNode("node 1", 0, ChatBrowserTest::node);
        two = new ChatNode("node 2", 0, ChatBrowserTest::node);
        one.start();
        two.start();
    }

    @AfterAll
    static void stop() {
        browser.close();
        one.stop();
        two.stop();
        redis.close();
    }

    /** Also leaves target/chat.png, of which docs/chat.png is a copy. */
    @Test
    void aTabThatLosesItsNodeReconnectsAndShowsEachMissedMessageOnce() throws IOException {
        try (Tab otter = enter(one, "lobby", "Otter");
                Tab heron = enter(two, "lobby", "Heron");
                Tab lynx = enter(two, "lobby", "Lynx")) {
            String[] lines = {
                "Node 1 is about to restart. Keep talking without me.",
                "Will do. We are both on node 2.",
                "Node 1 is down now, and Otter has left the list.",
                "So Otter cannot see this one yet.",
                "Back, with both messages: once each, in order."
            };
            otter.say(lines[0]);
            expect(heron, ".text", lines[0]);
            heron.say(lines[1]);
            expect(otter, ".text", lines[0], lines[1]);

            one.stop();
            expect(otter, "#status", "reconnecting");
            expect(heron, "#members .name", "Heron", "Lynx");
            lynx.say(lines[2]);
            expect(heron, ".text", lines[0], lines[1], lines[2]);
            heron.say(lines[3]);
            expect(lynx, ".text", lines[0], lines[1], lines[2], lines[3]);
            expect(otter, ".text", lines[0], lines[1]);

            one.start();
            expect(otter, "#status", "live on node 1");
            otter.say(lines[4]);
            expect(otter, ".text", lines);
            expect(heron, ".text", lines);
            expect(otter, "#members .name", "Heron", "Lynx", "Otter");
            expect(otter, ".gap");

            lynx.type("Welcome b");
            expect(otter, "#typing", "Lynx is typing…");
            Files.write(Path.of("target", "chat.png"), otter.screenshot());
        }
    }

    @Test
    void roomsAreApartHaveAHistoryAndKnowWhoIsThereAndTyping() {
        try (Tab wren = enter(one, "deploys", "Wren");
                Tab ibis = enter(two, "random", "Ibis")) {
            wren.say("before you came");
            ibis.say("elsewhere");
            expect(ibis, ".text", "elsewhere");
            try (Tab gecko = enter(two, "deploys", "Gecko")) {
                expect(gecko, ".text", "before you came");
                expect(wren, "#members .name", "Gecko", "Wren");
                gecko.type("hel");
                expect(wren, "#typing", "Gecko is typing…");
                gecko.say("lo");
                expect(wren, "#typing", "");
            }
            expect(wren, ".text", "before you came", "hello");
            expect(wren, "#members .name", "Wren");
            expect(ibis, "#members .name", "Ibis");
        }
    }

    @Test
    void whatPeopleTypeStaysText() {
        String room = "<i>*&żółć";
        String name = "<b>Tapir</b>";
        String markup = "<img src=x onerror=\"document.title='ran'\"> &amp; \\n ż";
        String lines = "a\n\nevent: gap\ndata: \"forged\"\n\n😀";
        try (Tab tapir = enter(one, room, name);
                PubSub outside = node()) {
            tapir.say(markup);
            expect(tapir, ".text", markup);
            outside.broadcast("chat:" + room, lines);

            expect(tapir, ".text", markup, lines);
            expect(tapir, "#room", room);
            expect(tapir, "#members .name", name);
            expect(tapir, "main img, b, i, .gap");
        }
    }

    @Test
    void aPageOfAnotherOriginCannotEnterARoom() {
        try (Tab marten = enter(one, "private", "Marten");
                Tab other = browser.open(two.address() + "/favicon.svg")) {
            // Sent by navigation, which the page's own policy allows where it forbids fetch.
            other.run("location.assign(arguments[0])", one.address() + "/events?room=private&name=Stranger");
            expect(other, "body", "Only the chat's own page may do this");
            expect(marten, "#members .name", "Marten");
        }
    }

    private static PubSub node() {
        return PubSub.builder().route("*", redis.uri()).build();
    }

    private static Tab enter(ChatNode node, String room, String name) {
        Tab tab = browser.open(node.address(), room, name);
        expect(tab, "#status", "live on " + node.name());
        return tab;
    }

    private static void expect(Tab tab, String selector, String... texts) {
        await().atMost(Duration.ofSeconds(60))
                .pollDelay(Duration.ZERO)
                .untilAsserted(() -> assertThat(tab.texts(selector)).containsExactly(texts));
    }
}
