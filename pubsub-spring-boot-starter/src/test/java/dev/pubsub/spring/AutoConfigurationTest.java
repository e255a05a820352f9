package dev.pubsub.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.PubSub;
import dev.pubsub.PubSubException;
import dev.pubsub.local.LocalNetwork;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.NestedExceptionUtils;

class AutoConfigurationTest {
    static final ApplicationContextRunner RUNNER =
            new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(PubSubAutoConfiguration.class));

    @Test
    void withNoPropertiesTheBusIsInProcessAndHealthy() {
        RUNNER.run(context -> {
            PubSub pubsub = context.getBean(PubSub.class);
            List<String> got = new ArrayList<>();
            pubsub.on("a").inline().subscribe(message -> got.add(message.text()));
            pubsub.broadcast("a", "hello");

            assertThat(got).containsExactly("hello");
            assertThat(pubsub.stats().connections()).isEmpty();
            assertThat(context.getBean(HealthIndicator.class).health().getStatus())
                    .isEqualTo(Status.UP);
        });
    }

    @Test
    void backsOffForTheApplicationsOwnBean() {
        PubSub own = PubSub.create();
        RUNNER.withBean("own", PubSub.class, () -> own)
                .withPropertyValues("pubsub.routes[0].topics=*", "pubsub.routes[0].uri=unknown://never-read")
                .run(context -> {
                    assertThat(context.getBeansOfType(PubSub.class).values()).containsExactly(own);
                    assertThat(context).hasSingleBean(HealthIndicator.class).hasSingleBean(MeterBinder.class);
                });
    }

    @Test
    void customizersAddRoutesAndPropertiesSetTheMetadata() {
        LocalNetwork network = LocalNetwork.create();
        RUNNER.withBean(PubSubCustomizer.class, () -> builder -> builder.route("*", network.adapter()))
                .withPropertyValues("pubsub.metadata.role=api", "pubsub.timeout=30s", "pubsub.lease=20s")
                .run(context -> assertThat(context.getBean(PubSub.class).clients())
                        .singleElement()
                        .satisfies(client -> assertThat(client.metadata()).isEqualTo(Map.of("role", "api"))));
    }

    @Test
    void worksWithoutActuatorOrMicrometer() {
        RUNNER.withClassLoader(new FilteredClassLoader("org.springframework.boot.health", "io.micrometer"))
                .run(context -> assertThat(context)
                        .hasSingleBean(PubSub.class)
                        .doesNotHaveBean("pubsubHealthIndicator")
                        .doesNotHaveBean("pubsubMetrics"));
    }

    @Test
    void healthCanBeSwitchedOff() {
        RUNNER.withPropertyValues("management.health.pubsub.enabled=false")
                .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean(HealthIndicator.class));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            pubsub.routes[0].uri=redis://:s3cret@127.0.0.1:1                                | pubsub.routes[0].topics is missing
            pubsub.routes[0].topics=* pubsub.routes[0].url=redis://:s3cret@127.0.0.1:1      | pubsub.routes
            pubsub.routes[1].topics=* pubsub.routes[1].uri=redis://:s3cret@127.0.0.1:1      | numbered from 0
            pubsub.routes=redis://:s3cret@127.0.0.1:1                                       | must be a list
            pubsub.routes[0].topics=* pubsub.routes[0].uri=amqp://guest:s3cret@127.0.0.1:1  | amqp
            pubsub.routes[0].topics=* pubsub.routes[0].uri=redis:/:s3cret@127.0.0.1:1       | URI
            """)
    void aBadRouteIsNamedWithoutItsPassword(String properties, String expected) {
        RUNNER.withPropertyValues(properties.split(" ", -1)).run(context -> {
            Throwable failure = context.getStartupFailure();
            assertThat(failure).hasMessageContaining(expected);
            assertThat(NestedExceptionUtils.getRootCause(failure)).isInstanceOf(PubSubException.class);
            for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                assertThat(cause).hasMessageNotContaining("s3cret");
            }
        });
    }

    @Test
    void theJarDescribesItsPropertiesToEditors() throws IOException {
        String path = "META-INF/spring-configuration-metadata.json";
        try (InputStream json = getClass().getClassLoader().getResourceAsStream(path)) {
            assertThat(new String(json.readAllBytes(), UTF_8))
                    .contains("\"pubsub.routes\"", "\"pubsub.metadata\"", "\"pubsub.timeout\"", "\"pubsub.lease\"")
                    .contains("Routes in order", "\"10s\"");
        }
    }
}
