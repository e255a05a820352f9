package dev.pubsub.examples.chat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.pubsub.testkit.ChildJvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The chat's main class with its embedded bus, asked in plain HTTP so that any header can be set. */
class ChatHttpTest {
    private static ChildJvm chat;
    private static int first;
    private static int second;

    @BeforeAll
    static void start() {
        chat = ChildJvm.start(Chat.class, "--port", "0");
        first = port("node 1 is at ");
        second = port("node 2 is at ");
    }

    @AfterAll
    static void stop() {
        chat.close();
    }

    @Test
    void lastEventIdResumesOnTheOtherNode() throws IOException {
        try (Call tab = new Call(first, "GET /events?room=resume&name=Otter", "")) {
            String token = tab.token();
            assertThat(status(first, "POST /say", "one", token)).isEqualTo(204);
            assertThat(status(first, "POST /say", "two", token)).isEqualTo(204);
            String id = tab.idOfNextMessage();

            try (Call again = new Call(second, "GET /events?room=resume&name=Otter", "", "Last-Event-ID: " + id)) {
                again.idOfNextMessage();
                assertThat(again.in.readLine()).contains("two");
            }
        }
    }

    @Test
    void otherSitesAndBadInputAreRefused() throws IOException {
        try (Call tab = new Call(first, "GET /events?room=guards&name=Otter", "")) {
            String token = tab.token();

            assertThat(status(first, "POST /say", "x", token, "Origin: http://127.0.0.1:" + second))
                    .isEqualTo(403);
            assertThat(status(first, "POST /say", "x", token, "Sec-Fetch-Site: cross-site"))
                    .isEqualTo(403);
            assertThat(status(first, "POST /say", "x", token, "Host: other.example:" + first))
                    .isEqualTo(403);
            assertThat(status(first, "POST /say", "x")).isEqualTo(403);
            assertThat(status(first, "POST /say", " ", token)).isEqualTo(400);
            assertThat(status(first, "POST /say", "x".repeat(2001), token)).isEqualTo(400);
            assertThat(status(first, "GET /events?room=guards", "")).isEqualTo(400);
            assertThat(status(first, "GET /events?room=a&name=b", "", "Last-Event-ID: nonsense"))
                    .isEqualTo(400);
            assertThat(status(first, "GET /Chat.class", "")).isEqualTo(404);

            assertThat(status(first, "POST /say", "allowed", token)).isEqualTo(204);
            tab.idOfNextMessage();
            assertThat(tab.in.readLine()).contains("allowed");
        }
    }

    @Test
    void typingANodesNumberStopsAndStartsIt() throws IOException {
        chat.send("2");
        chat.awaitLine("node 2 is stopped"::equals);
        chat.send("2");
        await().until(() -> chat.lines().stream()
                        .filter(line -> line.startsWith("node 2 is at"))
                        .count()
                == 2);

        assertThat(status(second, "GET /", "")).isEqualTo(200);
    }

    @Test
    void aBusyPortIsOneLine() {
        try (ChildJvm other = ChildJvm.start(Chat.class, "--port", Integer.toString(first))) {
            assertThat(other.awaitExit()).isEqualTo(1);
            assertThat(other.errors()).singleElement().asString().startsWith("chat: Cannot listen on port " + first);
        }
    }

    private static int port(String prefix) {
        return URI.create(chat.awaitLine(line -> line.startsWith(prefix)).substring(prefix.length()))
                .getPort();
    }

    private static int status(int port, String request, String body, String... headers) throws IOException {
        try (Call call = new Call(port, request, body, headers)) {
            return Integer.parseInt(call.in.readLine().substring(9, 12));
        }
    }

    /** HTTP/1.0, whose responses are not cut into chunks. */
    private static final class Call implements AutoCloseable {
        final Socket socket;
        final BufferedReader in;

        Call(int port, String request, String body, String... headers) throws IOException {
            socket = new Socket(InetAddress.getLoopbackAddress(), port);
            socket.setSoTimeout(60_000);
            in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
            StringBuilder text = new StringBuilder(request + " HTTP/1.0\r\n");
            List.of(headers).forEach(header -> text.append(header).append("\r\n"));
            if (text.indexOf("\nHost:") < 0) {
                text.append("Host: 127.0.0.1:" + port + "\r\n");
            }
            text.append("Content-Length: " + body.length() + "\r\n\r\n" + body);
            socket.getOutputStream().write(text.toString().getBytes(UTF_8));
        }

        String token() {
            String hello = in.lines()
                    .filter(line -> line.contains("\"token\""))
                    .findFirst()
                    .orElseThrow();
            return hello.replaceAll(".*\"token\":\"([^\"]+)\".*", "Chat-Token: $1");
        }

        /** Reads up to that message's data. */
        String idOfNextMessage() throws IOException {
            String previous = "";
            for (String line = in.readLine(); !line.equals("event: said"); line = in.readLine()) {
                previous = line;
            }
            return previous.substring("id: ".length());
        }

        @Override
        public void close() throws IOException {
            socket.close();
        }
    }
}
