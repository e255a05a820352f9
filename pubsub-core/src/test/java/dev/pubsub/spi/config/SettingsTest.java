package dev.pubsub.spi.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pubsub.PubSubException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    @ParameterizedTest
    @ValueSource(strings = {"shop", "shop.eu-1:a_b", "größe"})
    void takesOrdinaryNamespaces(String namespace) {
        assertThat(Settings.DEFAULT.withNamespace(namespace).namespace()).isEqualTo(namespace);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a b", "a*", "{a}", "a$", "a\n", "0123456789012345678901234567890123456789012345678"})
    void refusesANamespaceThatCouldNotBePartOfAKey(String namespace) {
        assertThatThrownBy(() -> Settings.DEFAULT.withNamespace(namespace))
                .isInstanceOf(PubSubException.class)
                .hasMessageStartingWith("namespace must be");
    }

    @Test
    void refusesATinyLog() {
        assertThatThrownBy(() -> Settings.DEFAULT.withLogSize(4095))
                .isInstanceOf(PubSubException.class)
                .hasMessageContaining("at least 4096");
    }

    @ParameterizedTest
    @CsvSource({"4096, 1024", "33554432, 8388608", "9223372036854775807, 8388608"})
    void rule13_aPayloadIsAtMostAQuarterOfTheLogAnd8MiB(long logSize, int maxPayload) {
        assertThat(Settings.DEFAULT.withLogSize(logSize).maxPayload()).isEqualTo(maxPayload);
    }
}
