package dev.pubsub.cli;

import static dev.pubsub.cli.Run.command;
import static dev.pubsub.cli.Run.patiently;
import static dev.pubsub.cli.Run.pubsub;
import static dev.pubsub.cli.Run.quote;
import static dev.pubsub.cli.Run.shell;
import static dev.pubsub.testkit.FaultProxy.Direction.TO_SERVER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.Inbox;
import dev.pubsub.Message;
import dev.pubsub.PubSub;
import dev.pubsub.testkit.FaultProxy;
import dev.pubsub.testkit.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.bson.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(Run.Cleanup.class)
class PubSubIT {
    private final String url = Servers.REDIS.freshBus();

    @ParameterizedTest
    @EnumSource
    void aTextFileComesOutLineForLine(Servers server, @TempDir Path folder) throws IOException {
        String bus = server.freshBus();
        String text = "\n" + Files.readString(Run.ROOT.resolve("LICENSE"))
                + "Grüße, 世界 🌍\r\n\r\n\tpadded \rold Mac\r\r" + "long ".repeat(50_000) + "\n\u001b[31m\0 no line end";
        Path file = Files.writeString(folder.resolve("text"), text);
        List<String> lines = text.lines().toList();

        Run sub = pubsub("sub", "tópico:日本", "--count", "" + lines.size(), "--url", bus)
                .listening();
        Run pub = shell("cat " + quote(file) + " | " + command("pub", "tópico:日本", "--url", bus));

        assertThat(pub.succeeds().out() + pub.err()).isEmpty();
        assertThat(sub.succeeds().out()).isEqualTo(String.join("\n", lines) + "\n");
        assertThat(sub.err()).isEqualTo("listening\n");
    }

    @Test
    void argumentsAreUtf8AndTakenLiterally() {
        try (PubSub app = Servers.node(url).build()) {
            Inbox inbox = app.on("café 🌍").inbox();
            shell("PUBSUB_URL=" + quote(url) + " " + command("pub", "café 🌍", "@/dev/null ${HOME} naïve %n"))
                    .succeeds();
            assertThat(inbox.poll(9, Duration.ofMinutes(1)).messages())
                    .extracting(Message::text)
                    .containsExactly("@/dev/null ${HOME} naïve %n");
        }
    }

    @Test
    void pubStreamsMoreThanItsHeap() {
        String pub =
                "JDK_JAVA_OPTIONS=-Xmx64m " + command("pub", "big", "--timeout=1m", "--url", url + "&logSize=4MiB");
        shell("perl -e 'print \"x\" x 999, \"\\n\" for 1..200000' | " + pub).succeeds();
    }

    @Test
    void eachLineShowsAtOnceAndBytesPassUntouched() throws IOException {
        Run sub = pubsub("sub", "t", "--count=2", "--url", url).listening();
        Run json = pubsub("sub", "t", "--count=2", "--json", "--url", url).listening();
        Run pub = pubsub("pub", "t", "--url", url).type("one\n");
        sub.awaitOut("one\n");

        pub.type(new byte[] {'c', (byte) 0xE9, '\n'}).endInput().succeeds();

        assertThat(pub.err()).contains("line 2 is not UTF-8");
        assertThat(sub.succeeds().outBytes()).endsWith('c', 0xE9, '\n');
        assertThat(json.succeeds().lines().get(0)).doesNotContain("base64");
        assertThat(Document.parse(json.lines().get(1))).containsEntry("base64", "Y+k=");
    }

    @ParameterizedTest
    @EnumSource
    void subResumesAfterAnIdFromJson(Servers server) {
        String bus = server.freshBus();
        try (PubSub app = Servers.node(bus).build()) {
            Run first = pubsub("sub", "--pattern", "user:*", "--json", "--count=2", "--url", bus)
                    .listening();
            List.of("a", "say \"é\"\n", "c", "d").forEach(text -> app.broadcast("user:7", text));
            app.broadcast("other", "x");
            app.flush();
            Document last = Document.parse(first.succeeds().lines().get(1));
            assertThat(last.keySet()).containsExactly("id", "topic", "sender", "data");
            assertThat(last.values()).endsWith("user:7", app.nodeId(), "say \"é\"\n");

            Run rest = pubsub("sub", "user:7", "--after", last.getString("id"), "--count=3", "--url", bus);
            Run all = pubsub("sub", "user:7", "--from-start", "--count=4", "--url", bus);
            rest.awaitOut("d\n");
            app.broadcast("user:7", "live");

            assertThat(rest.succeeds().out()).isEqualTo("c\nd\nlive\n");
            assertThat(all.succeeds().out()).isEqualTo("a\nsay \"é\"\n\nc\nd\n");
        }
    }

    @Test
    void aClosedPipeEndsSubQuietly() {
        try (PubSub app = Servers.node(url).build()) {
            Run sub = shell(command("sub", "t", "--name=ada", "--url", url) + " | head -n 1")
                    .listening();
            patiently().until(() -> {
                app.broadcast("t", "line");
                return !sub.out().isEmpty() && app.members("t").isEmpty();
            });
            assertThat(sub.succeeds().out()).isEqualTo("line\n");
            assertThat(sub.err()).isEqualTo("listening\n");
        }
    }

    @Test
    void aFailedWriteToAFileIsAnError() {
        try (PubSub app = Servers.node(url).build()) {
            app.broadcast("t", "line").join();
            Run sub = shell(command("sub", "t", "--from-start", "--url", url) + " 1</dev/null");
            assertThat(sub.exits(1).err()).contains("Cannot write to stdout");
        }
    }

    @Test
    void aPayloadCannotDriveATerminal() {
        try (PubSub app = Servers.node(url).build()) {
            app.broadcast("t", "\u001b[2Jé\t\u009b\r".getBytes(UTF_8)).join();
            String sub = command("sub", "t", "--from-start", "--count=1", "--url", url) + " </dev/null";
            Run terminal = shell("if [ $(uname) = Linux ]; then script -qec " + quote(sub)
                    + " /dev/null; else script -q /dev/null sh -c " + quote(sub) + "; fi");
            assertThat(terminal.succeeds().lines()).contains("\\u001b[2Jé\t\\u009b\\u000d");
        }
    }

    @Test
    void subTellsOfAnOutageAndOfAGap() {
        try (RedisServer redis = RedisServer.start();
                FaultProxy proxy = FaultProxy.to(redis.port());
                PubSub app = Servers.node(redis.uri()).build()) {
            Run sub = pubsub("sub", "t", "--url", "redis://" + proxy.address()).listening();
            proxy.refuse();
            sub.awaitErr("disconnected");
            app.broadcast("t", "while away").join();
            proxy.restore();
            sub.awaitErr("reconnected").awaitOut("while away\n");
            assertThat(sub.err()).doesNotContain("gap");

            redis.restartEmpty();
            sub.awaitErr("gap: ");
            app.broadcast("t", "after");
            assertThat(sub.awaitOut("after\n").lines()).containsExactly("while away", "after");
        }
    }

    @Test
    void pubRidesOutAnOutageAndSaysWhatCtrlCLeavesUnsent() {
        try (FaultProxy proxy = FaultProxy.to(Servers.REDIS_SERVER.port())) {
            String throughProxy = url.replace(Servers.REDIS_SERVER.address(), proxy.address());
            Run sub = pubsub("sub", "t", "--url", url).listening();
            Run pub = pubsub("pub", "t", "--timeout=2m", "--verbose", "--url", throughProxy)
                    .type("one\n");
            sub.awaitOut("one\n");

            proxy.cutBefore(TO_SERVER, "second line");
            pub.type("second line\n").awaitErr("Lost");
            sub.awaitOut("second line\n");

            // More than a pipe holds, so pub is reading again; and the warning shows that it has taken the line.
            pub.type("x".repeat(500_000));
            proxy.refuse();
            patiently().until(() -> pub.err().split("Lost", -1).length > 2);
            pub.type(new byte[] {(byte) 0xE9, '\n'}).awaitErr("not UTF-8");

            assertThat(pub.interrupt().exits(130).err()).contains("not known to be stored: 1");
            assertThat(sub.lines()).containsExactly("one", "second line");
        }
    }

    @Test
    void pubFailsWhileItsInputIsStillOpen() {
        try (RedisServer redis = RedisServer.start()) {
            Run sub = pubsub("sub", "t", "--url", redis.uri()).listening();
            Run pub = pubsub("pub", "t", "--url", redis.uri()).type("one\n");
            sub.awaitOut("one\n");
            redis.command("ACL", "SETUSER", "default", "-@write", "-@scripting");
            pub.type("two\n").fails(1, "Lines from 2 on may not be stored", "NOPERM");
        }
    }
}
