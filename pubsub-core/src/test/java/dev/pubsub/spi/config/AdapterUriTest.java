package dev.pubsub.spi.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pubsub.PubSubException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AdapterUriTest {
    @Test
    void takesItsOwnParametersAndLeavesTheRestToTheDriver() {
        AdapterUri uri = AdapterUri.parse(" MongoDB://ada:secret@a:1,b:2/db?NAMESPACE=a%3Ab&tls=true&logSize=8192\n");

        assertThat(uri.takeSettings()).isEqualTo(new Settings("a:b", 8192));
        assertThat(uri.scheme()).isEqualTo("mongodb");
        assertThat(uri.parameterNames()).containsExactly("tls");
        assertThat(uri.forDriver()).isEqualTo("mongodb://ada:secret@a:1,b:2/db?tls=true");
    }

    @Test
    void hasDefaults() {
        assertThat(AdapterUri.parse("redis://host").takeSettings()).isEqualTo(new Settings("pubsub", 64 << 20));
    }

    @Test
    void printsNeitherCredentialsNorParameters() {
        assertThat(AdapterUri.parse("redis-sentinel://:sec@ret@[::1]:26379/0?password=secret#main"))
                .hasToString("redis-sentinel://[::1]:26379/0#main");
    }

    @ParameterizedTest
    @ValueSource(strings = {"#main?a=b&password=secret", "?a=b#main&password=secret", "?a=b#main?password=secret"})
    void takesParametersAfterTheFragment(String end) {
        AdapterUri uri = AdapterUri.parse("redis-sentinel://host" + end);

        assertThat(uri).hasToString("redis-sentinel://host#main");
        assertThat(uri.take("password")).hasValue("secret");
        assertThat(uri.forDriver()).isEqualTo("redis-sentinel://host?a=b#main");
    }

    @ParameterizedTest
    @CsvSource({"4096, 4096", "8k, 8192", "16MiB, 16777216", "16%20mb, 16777216", "3G, 3221225472"})
    void readsSizes(String text, long bytes) {
        assertThat(AdapterUri.parse("redis://host?logSize=" + text)
                        .takeSettings()
                        .logSize())
                .isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource({
        "ada:secret@host, expected scheme://",
        "redis://ada:secret@, expected scheme://",
        "redis://ada:secret/x@host, percent-encoded",
        "redis://ada:secret?x@host, percent-encoded",
        "redis://ada:secret#x@host, percent-encoded",
        "redis://ada:secret#x?y=z@host, percent-encoded",
        "'redis://host:6379,password=secret', expected scheme://",
        "'redis-sentinel://host#main,password=secret', expected scheme://",
        "redis://ada:secret@host?namespace=a&namespace=b, more than once",
        "redis://ada:secret@host?namespace=%zz, two hex digits",
        "redis://ada:secret@host?namespace=, namespace must be",
        "redis://ada:secret@host?logSize=-1, logSize must be",
        "redis://ada:secret@host?logSize=999999999999g, logSize must be",
        "redis://host?password=secret&logSize=big, logSize must be"
    })
    void anErrorNamesTheCauseAndNoPassword(String uri, String cause) {
        assertThatThrownBy(() -> AdapterUri.parse(uri).takeSettings())
                .isInstanceOf(PubSubException.class)
                .hasMessageContaining(cause)
                .hasMessageNotContaining("secret")
                .hasNoCause();
    }

    @ParameterizedTest
    @ValueSource(strings = {"redis://:secret@host", "redis://ada:secret@host/0?a=b"})
    void aDriversComplaintShowsTheServerAlone(String uri) {
        assertThat(AdapterUri.parse(uri).malformed("why"))
                .hasMessageStartingWith("Malformed URI redis://host")
                .hasMessageNotContaining("secret");
    }
}
