package dev.pubsub.spring;

import static dev.pubsub.spring.AutoConfigurationTest.RUNNER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class BadListenerTest {

    static class NoParameter {
        @PubSubListener("a")
        void on() {}
    }

    static class TwoPayloads {
        @PubSubListener("a")
        void on(String text, byte[] bytes) {}
    }

    static class Returns {
        @PubSubListener("a")
        String on(String text) {
            return text;
        }
    }

    static class Static {
        @PubSubListener("a")
        static void on(String text) {}
    }

    static class WrongImport {
        interface Message {}

        @PubSubListener("a")
        void on(Message message) {}
    }

    static class NoTopic {
        @PubSubListener({})
        void on(String text) {}
    }

    static class EmptyTopic {
        @PubSubListener("")
        void on(String text) {}
    }

    static class BadGlob {
        @PubSubListener("a\\")
        void on(String text) {}
    }

    static class Unresolved {
        @PubSubListener("${no.such}")
        void on(String text) {}
    }

    static class Final {
        @PubSubListener("a")
        final void on(String text) {}
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                arguments(NoParameter.class, "must take a Message"),
                arguments(TwoPayloads.class, "must take a Message"),
                arguments(Returns.class, "must return void"),
                arguments(Static.class, "must not be static"),
                arguments(WrongImport.class, "dev.pubsub.Message is meant"),
                arguments(NoTopic.class, "names no topic"),
                arguments(EmptyTopic.class, "must not be empty"),
                arguments(BadGlob.class, "glob"),
                arguments(Unresolved.class, "no.such"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void aBadMethodStopsTheStartAndIsNamed(Class<?> bean, String reason) {
        assertRefused(RUNNER.withBean(bean), bean, reason);
    }

    @Test
    void aFinalMethodBehindASubclassProxyIsRefused() {
        assertRefused(
                RUNNER.withBean(Object.class, () -> ListenerTest.advised(new Final(), true)),
                Final.class,
                "neither private nor final");
    }

    @Test
    void aPrototypeIsRefused() {
        assertRefused(
                RUNNER.withBean(Final.class, Final::new, definition -> definition.setScope("prototype")),
                Final.class,
                "must be a singleton");
    }

    private static void assertRefused(ApplicationContextRunner runner, Class<?> bean, String reason) {
        runner.run(context -> assertThat(context.getStartupFailure())
                .cause()
                .hasMessageStartingWith("Cannot use @PubSubListener on " + bean.getSimpleName() + ".on: ")
                .hasMessageContaining(reason));
    }
}
