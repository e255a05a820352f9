package dev.pubsub.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.Socket;
import java.net.URI;
import java.security.KeyStore;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;

class RedisServerTest {

    @Test
    void restartsWithOrWithoutItsDataAndLeavesNothingBehind() {
        RedisServer redis = RedisServer.startWithPassword("p w\"@", "maxmemory 50mb");
        try (redis) {
            assertThat(redis.uri()).isEqualTo("redis://:p%20w%22%40@" + redis.address());
            assertThat(redis.info("maxmemory")).isEqualTo("52428800");
            redis.command("SET", "k", "v");
            redis.restart();
            assertThat(redis.command("MGET", "k")).isEqualTo(List.of("v"));
            redis.restartEmpty();
            assertThat(redis.command("GET", "k")).isNull();
            redis.pause();
        }
        assertThat(redis.isRunning()).isFalse();
        assertThat(redis.file("")).doesNotExist();
    }

    @Test
    void servesTlsThatItsTrustStoreAccepts() throws Exception {
        try (RedisServer redis = RedisServer.startWithTls()) {
            TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
            trust.init(
                    KeyStore.getInstance(redis.trustStore().toFile(), RedisServer.TRUST_STORE_PASSWORD.toCharArray()));
            SSLContext tls = SSLContext.getInstance("TLS");
            tls.init(null, trust.getTrustManagers(), null);
            try (Socket socket = tls.getSocketFactory()
                    .createSocket(Port.LOOPBACK, URI.create(redis.uri()).getPort())) {
                socket.getOutputStream().write("PING\r\n".getBytes(UTF_8));
                assertThat(socket.getInputStream().readNBytes(5))
                        .asString(UTF_8)
                        .isEqualTo("+PONG");
            }
        }
    }

    @Test
    void saysWhyItCannotStart() {
        assertThatThrownBy(() -> RedisServer.start("no-such-setting 1")).hasMessageContaining("no-such-setting");
        assertThatThrownBy(() -> Program.find("no-such-server")).hasMessageContaining("no-such-server on the PATH");
    }
}
