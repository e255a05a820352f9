package dev.pubsub.spring;

import static dev.pubsub.spring.AutoConfigurationTest.RUNNER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.pubsub.Gap;
import dev.pubsub.Message;
import dev.pubsub.PubSub;
import dev.pubsub.json.EventType;
import dev.pubsub.json.JsonChannel;
import dev.pubsub.local.LocalNetwork;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.event.EventListener;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

class ListenerTest {
    private static final List<Object> got = new CopyOnWriteArrayList<>();

    record Order(int orderId, String item) {}

    @BeforeEach
    void forget() {
        got.clear();
    }

    private static void send(ApplicationContext context, String topic, String text) {
        context.getBean(PubSub.class).broadcast(topic, text);
        context.getBean(PubSub.class).flush();
    }

    abstract static class Generic<T> {
        @PubSubListener("inherited")
        void inherited(T value) {
            got.add(value);
        }
    }

    static class Shapes extends Generic<Order> {
        @PubSubListener("message:*")
        void message(Message message) {
            got.add(message.topic());
        }

        @PubSubListener({"text", "${text.topic}", "${absent:fallback}"})
        @SuppressWarnings("UnusedMethod") // A private method may be a listener.
        private void text(String text) {
            got.add(text);
        }

        @PubSubListener("bytes")
        void bytes(Message message, byte[] bytes) {
            got.add(message.topic() + bytes.length);
        }

        @PubSubListener("buffer")
        void buffer(ByteBuffer buffer, Message message) {
            got.add(message.topic() + UTF_8.decode(buffer));
        }

        @PubSubListener("orders")
        void orders(List<Order> orders) {
            got.add(orders);
        }

        @PubSubListener("number")
        void number(long number) throws IOException {
            if (number < 0) {
                throw new IOException("negative");
            }
            got.add(number);
        }

        @PubSubListener(value = "shop:*", event = "placed")
        void placed(Order order) {
            got.add(order);
        }
    }

    @Test
    void methodsTakeMessagesTextBytesAndJson() {
        RUNNER.withBean(Shapes.class)
                .withPropertyValues("text.topic=configured")
                .run(context -> {
                    send(context, "message:1", "");
                    send(context, "text", "żółć");
                    send(context, "configured", "by placeholder");
                    send(context, "fallback", "by default");
                    send(context, "bytes", "abc");
                    send(context, "buffer", "!");
                    send(context, "orders", "[{\"orderId\":1,\"item\":\"tea\"}]");
                    send(context, "inherited", "{\"orderId\":2,\"item\":\"jam\"}");
                    send(context, "number", "7");

                    assertThat(got)
                            .containsExactly(
                                    "message:1",
                                    "żółć",
                                    "by placeholder",
                                    "by default",
                                    "bytes3",
                                    "buffer!",
                                    List.of(new Order(1, "tea")),
                                    new Order(2, "jam"),
                                    7L);
                });
    }

    @Test
    void anEventTakesWhatAJsonChannelSentUnderItsName() {
        RUNNER.withBean(Shapes.class).withPropertyValues("text.topic=x").run(context -> {
            JsonChannel shop = JsonChannel.of(context.getBean(PubSub.class), "shop:1");
            shop.send(EventType.of("cancelled", Order.class), new Order(1, "tea"));
            shop.send(EventType.of("placed", Order.class), new Order(2, "jam"));
            context.getBean(PubSub.class).flush();

            assertThat(got).containsExactly(new Order(2, "jam"));
        });
    }

    @Test
    void badJsonAndExceptionsAreCountedAndDeliveryGoesOn() {
        RUNNER.withBean(Shapes.class).withPropertyValues("text.topic=x").run(context -> {
            List.of("{oops", "-1", "3").forEach(text -> send(context, "number", text));

            assertThat(got).containsExactly(3L);
            assertThat(context.getBean(PubSub.class).stats().dispatcherErrors()).isEqualTo(2);
        });
    }

    @Test
    void jsonIsReadByTheApplicationsMapper() {
        JsonMapper snakes = JsonMapper.builder()
                .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                .build();
        RUNNER.withBean(Shapes.class)
                .withBean(JsonMapper.class, () -> snakes)
                .withPropertyValues("text.topic=x")
                .run(context -> {
                    send(context, "inherited", "{\"order_id\":5,\"item\":\"tea\"}");
                    assertThat(got).containsExactly(new Order(5, "tea"));
                });
    }

    static class Plain implements Consumer<String> {
        @Override
        @PubSubListener("plain")
        public void accept(String text) {
            got.add(text);
        }
    }

    static Object advised(Object target, boolean subclass) {
        ProxyFactory factory = new ProxyFactory(target);
        factory.setProxyTargetClass(subclass);
        factory.addAdvice((MethodInterceptor) call -> {
            if (call.getMethod().getName().equals("accept")) {
                got.add("advice");
            }
            return call.proceed();
        });
        return factory.getProxy();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void callsGoThroughSubclassAndInterfaceProxies(boolean subclass) {
        RUNNER.withBean(Object.class, () -> advised(new Plain(), subclass)).run(context -> {
            send(context, "plain", "hello");
            assertThat(got).containsExactly("advice", "hello");
        });
    }

    @Test
    void aLazyBeanListensToo() {
        RUNNER.withBean(Plain.class, Plain::new, definition -> definition.setLazyInit(true))
                .run(context -> {
                    send(context, "plain", "hello");
                    assertThat(got).containsExactly("hello");
                });
    }

    @Test
    void aStoppedContextHearsNothingAndARestartedOneHearsOnce() {
        RUNNER.withBean(Plain.class).run(context -> {
            context.stop();
            send(context, "plain", "stopped");
            context.start();
            send(context, "plain", "restarted");

            assertThat(got).containsExactly("restarted");
        });
    }

    static class Gaps {
        @EventListener
        void onGap(Gap gap) {
            got.add("gap on " + gap.topic());
        }
    }

    @Test
    void aGapIsAnApplicationEventInOrderWithTheMessages() {
        LocalNetwork network = LocalNetwork.create();
        RUNNER.withBean(PubSubCustomizer.class, () -> builder -> builder.route("*", network.adapter()))
                .withBean(Plain.class)
                .withBean(Gaps.class)
                .run(context -> {
                    try (PubSub other =
                            PubSub.builder().route("*", network.adapter()).build()) {
                        network.wipe();
                        other.broadcast("plain", "after").join();
                        await().atMost(Duration.ofSeconds(30))
                                .untilAsserted(() -> assertThat(got).containsExactly("gap on plain", "after"));
                    }
                });
    }
}
