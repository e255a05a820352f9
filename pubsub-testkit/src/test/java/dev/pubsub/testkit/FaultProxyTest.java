package dev.pubsub.testkit;

import static dev.pubsub.testkit.FaultProxy.Direction.TO_CLIENT;
import static dev.pubsub.testkit.FaultProxy.Direction.TO_SERVER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.ConnectException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FaultProxyTest {
    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @AutoClose
    private final FaultProxy proxy = FaultProxy.to(redis.port());

    @Test
    void passesLargeValuesUnchanged() throws IOException {
        String value = "0123456789".repeat(500_000);
        try (Resp client = new Resp(proxy.port())) {
            assertThat(value.equals(client.call("ECHO", value))).isTrue();
        }
        assertThat(proxy.bytes(TO_CLIENT)).isEqualTo(value.length() + "$5000000\r\n\r\n".length());
        Wait.until("the connection is forgotten", () -> proxy.connections() == 0);
    }

    @Test
    void cutsAndRefusesUntilRestored() throws IOException {
        try (Socket client = connect()) {
            proxy.cut();
            assertThat(rest(client)).isEmpty();
        }
        try (Socket client = connect()) {
            proxy.refuse();
            assertThat(rest(client)).isEmpty();
        }
        assertThatThrownBy(this::connect).isInstanceOf(ConnectException.class);
        proxy.restore();
        connect().close();
        assertThat(proxy.accepted()).isEqualTo(3);
    }

    @Test
    void aFreezeDelaysAndLosesNothing() throws IOException {
        try (Socket client = connect()) {
            proxy.freeze();
            write(client, "INCR n\r\nQUIT\r\n");
            assertSilent(client);
            assertThat(redis.command("GET", "n")).isNull();
            proxy.restore();
            assertThat(rest(client)).isEqualTo(":1\r\n+OK\r\n");
        }
    }

    @Test
    void swallowedRepliesHideCommandsThatRan() throws IOException {
        try (Socket client = connect()) {
            proxy.swallowReplies();
            write(client, "INCR n\r\n");
            Wait.until("the command runs", () -> "1".equals(redis.command("GET", "n")));
            assertSilent(client);
            proxy.restore();
            assertThat(rest(client)).isEmpty();
        }
    }

    @Test
    void silenceStrikesOnlyOpenConnections() throws IOException {
        try (Socket client = connect()) {
            proxy.silence();
            write(client, "INCR n\r\n");
            assertSilent(client);
            connect().close();
            assertThat(redis.command("GET", "n")).isNull();
        }
    }

    @Test
    void cutsAfterTextThatSpansTwoReadsAndNoReplyGetsBack() throws IOException {
        try (Socket client = connect()) {
            CompletableFuture<Void> sprung = proxy.cutAfter(TO_SERVER, "INCR n\r\n");
            long before = proxy.bytes(TO_SERVER);
            write(client, "INC");
            Wait.until("the first part passes", () -> proxy.bytes(TO_SERVER) > before);
            write(client, "R n\r\nINCR n\r\n");

            Wait.result(sprung);
            assertThat(rest(client)).isEmpty();
        }
        Wait.until("the connection ends", () -> proxy.connections() == 0);
        assertThat(redis.command("GET", "n")).isEqualTo("1");
    }

    @Test
    void cutsRepliesBeforeTextOrAfterACount() throws IOException {
        try (Socket client = connect()) {
            proxy.cutBefore(TO_CLIENT, "def");
            write(client, "ECHO abcdef\r\n");
            assertThat(rest(client)).isEqualTo("$6\r\nabc");
        }
        try (Socket client = connect()) {
            proxy.cutAfter(TO_CLIENT, 5);
            write(client, "ECHO abcdef\r\n");
            assertThat(rest(client)).isEqualTo("$6\r\na");
        }
    }

    private Socket connect() throws IOException {
        Socket client = new Socket(Port.LOOPBACK, proxy.port());
        write(client, "PING\r\n");
        assertThat(client.getInputStream().readNBytes(7)).asString(UTF_8).isEqualTo("+PONG\r\n");
        return client;
    }

    private static void write(Socket client, String text) throws IOException {
        client.getOutputStream().write(text.getBytes(UTF_8));
    }

    private static String rest(Socket client) throws IOException {
        client.setSoTimeout((int) Wait.LIMIT.toMillis());
        return new String(client.getInputStream().readAllBytes(), UTF_8);
    }

    private static void assertSilent(Socket client) throws IOException {
        client.setSoTimeout(100);
        assertThatThrownBy(client.getInputStream()::read).isInstanceOf(SocketTimeoutException.class);
    }
}
