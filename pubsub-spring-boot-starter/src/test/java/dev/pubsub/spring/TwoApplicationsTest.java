package dev.pubsub.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pubsub.PubSub;
import dev.pubsub.spring.shop.ShopApplication;
import dev.pubsub.testkit.ChildJvm;
import dev.pubsub.testkit.MongoServer;
import dev.pubsub.testkit.RedisServer;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.health.registry.HealthContributorRegistry;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;

/** Whole Spring Boot applications on real servers. */
@ExtendWith(OutputCaptureExtension.class)
class TwoApplicationsTest {
    private static final String PASSWORD = "s3cret-of-the-test";

    @EnableAutoConfiguration
    static class Storefront {
        final List<String> packed = new CopyOnWriteArrayList<>();

        @PubSubListener("packed")
        void onPacked(String text) {
            packed.add(text);
        }
    }

    @AfterEach
    void noPasswordWasLogged(CapturedOutput output) {
        assertThat(output).doesNotContain(PASSWORD);
    }

    @Test
    void twoApplicationsExchangeMessagesAndHealthFollowsTheServer() {
        try (RedisServer redis = RedisServer.startWithPassword(PASSWORD);
                ChildJvm shop = ChildJvm.start(ShopApplication.class, shopArguments(redis.uri()));
                ConfigurableApplicationContext front = storefront("*", redis.uri())) {
            PubSub pubsub = front.getBean(PubSub.class);
            List<String> packed = front.getBean(Storefront.class).packed;
            shop.awaitLine("started"::equals);
            assertThat(health(front).getStatus()).isEqualTo(Status.UP);

            pubsub.broadcast("order:1", "{\"id\":1,\"item\":\"tea\"}");
            await().until(() -> packed.equals(List.of("tea from order:1")));
            assertThat(pubsub.clients()).anyMatch(client -> client.metadata().containsKey("java"));

            redis.stop();
            await().until(() -> health(front).getStatus().equals(Status.DOWN));
            assertThat(health(front).toString()).contains(redis.address()).doesNotContain(PASSWORD);
            MeterRegistry meters = front.getBean(MeterRegistry.class);
            await().until(() -> meters.get("pubsub.connected").gauge().value() == 0);
            pubsub.broadcast("order:2", "{\"id\":2,\"item\":\"jam\"}");

            redis.restart();
            await().until(() -> health(front).getStatus().equals(Status.UP));
            await().until(() -> packed.equals(List.of("tea from order:1", "jam from order:2")));
            await().until(() ->
                    meters.get("pubsub.messages.in").functionCounter().count() == 2);
            assertThat(shop.lines()).noneMatch(line -> line.contains(PASSWORD));
        }
    }

    @Test
    void startsWhileRedisIsDownAndItsListenersAttachLater() {
        try (RedisServer redis = RedisServer.startWithPassword(PASSWORD)) {
            redis.stop();
            try (ConfigurableApplicationContext front = storefront("*", redis.uri())) {
                List<String> packed = front.getBean(Storefront.class).packed;
                assertThat(health(front).getStatus()).isEqualTo(Status.DOWN);
                assertThat(health(front).toString()).contains("Storefront.onPacked: attaching");
                front.getBean(PubSub.class).broadcast("packed", "local");
                await().until(() -> packed.equals(List.of("local")));

                redis.restart();
                await().until(() -> health(front).getStatus().equals(Status.UP));
                try (PubSub other = PubSub.builder().route("*", redis.uri()).build()) {
                    other.broadcast("packed", "remote");
                }
                await().until(() -> packed.equals(List.of("local", "remote")));
            }
        }
    }

    @Test
    void aWrongPasswordStopsTheStartAndIsNotShown() {
        try (RedisServer redis = RedisServer.startWithPassword("another")) {
            assertThatThrownBy(() -> storefront("*", "redis://:" + PASSWORD + "@" + redis.address())
                            .close())
                    .cause()
                    .hasMessageContainingAll("Storefront.onPacked", redis.address())
                    .hasMessageNotContaining(PASSWORD);
        }
    }

    @Test
    void routesAreTakenInOrderAcrossMongoAndRedis() {
        try (RedisServer redis = RedisServer.start();
                MongoServer mongo = MongoServer.start();
                ConfigurableApplicationContext front = storefront("pack*", mongo.uri("shop"), "*", redis.uri());
                PubSub onRedis = PubSub.builder().route("*", redis.uri()).build();
                PubSub onMongo = PubSub.builder().route("*", mongo.uri("shop")).build()) {
            List<String> others = new CopyOnWriteArrayList<>();
            front.getBean(PubSub.class).subscribe("other", message -> others.add(message.text()));
            await().until(() -> health(front).getStatus().equals(Status.UP));

            onRedis.broadcast("packed", "by Redis").join();
            onRedis.broadcast("other", "by Redis").join();
            await().until(() -> others.equals(List.of("by Redis")));
            onMongo.broadcast("packed", "by MongoDB").join();

            await().until(() -> front.getBean(Storefront.class).packed.equals(List.of("by MongoDB")));
        }
    }

    private static ConfigurableApplicationContext storefront(String... globsAndUris) {
        List<String> arguments = new ArrayList<>(List.of("--pubsub.timeout=60s"));
        for (int i = 0; i < globsAndUris.length; i += 2) {
            arguments.add("--pubsub.routes[" + i / 2 + "].topics=" + globsAndUris[i]);
            arguments.add("--pubsub.routes[" + i / 2 + "].uri=" + globsAndUris[i + 1]);
        }
        return SpringApplication.run(Storefront.class, arguments.toArray(String[]::new));
    }

    private static String[] shopArguments(String uri) {
        return new String[] {
            "--spring.main.keep-alive=true",
            "--pubsub.timeout=60s",
            "--pubsub.routes[0].topics=*",
            "--pubsub.routes[0].uri=" + uri
        };
    }

    private static Health health(ConfigurableApplicationContext context) {
        return ((HealthIndicator)
                        context.getBean(HealthContributorRegistry.class).getContributor("pubsub"))
                .health();
    }

    private static ConditionFactory await() {
        return Awaitility.await().atMost(Duration.ofSeconds(60));
    }
}
