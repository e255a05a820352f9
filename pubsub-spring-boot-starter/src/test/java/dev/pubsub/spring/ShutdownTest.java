package dev.pubsub.spring;

import static dev.pubsub.spring.AutoConfigurationTest.RUNNER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.pubsub.Inbox;
import dev.pubsub.Message;
import dev.pubsub.PubSub;
import dev.pubsub.local.LocalNetwork;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;

class ShutdownTest {
    private static final List<String> JOBS =
            IntStream.range(0, 50).mapToObj(Integer::toString).toList();

    /** Holds its backlog until shutdown begins, then works slowly, in two steps. */
    static class Worker implements DisposableBean {
        final List<String> history = new CopyOnWriteArrayList<>();
        final CountDownLatch closing = new CountDownLatch(1);
        final PubSub pubsub;

        Worker(PubSub pubsub) {
            this.pubsub = pubsub;
        }

        @PubSubListener("jobs")
        void work(String job) throws InterruptedException {
            closing.await();
            Thread.sleep(job.equals("49") ? 500 : 2); // The last is still at work when every queue is empty.
            pubsub.broadcastLocal("results", job);
        }

        @PubSubListener("results")
        void store(String result) throws InterruptedException {
            Thread.sleep(4);
            history.add(result);
        }

        @EventListener(ContextClosedEvent.class)
        void onClosing() {
            closing.countDown();
        }

        @Override
        public void destroy() {
            history.add("destroyed");
            pubsub.broadcast("farewells", "gone");
        }
    }

    private final LocalNetwork network = LocalNetwork.create();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void listenersFinishTheirBacklogBeforeBeansAreDestroyed(boolean remote) {
        try (PubSub other = PubSub.builder().route("*", network.adapter()).build()) {
            RUNNER.withBean(PubSubCustomizer.class, () -> builder -> builder.route("*", network.adapter()))
                    .withBean(Worker.class)
                    .run(context -> {
                        Worker worker = context.getBean(Worker.class);
                        JOBS.forEach(job -> (remote ? other : worker.pubsub).broadcast("jobs", job));
                        await().atMost(Duration.ofSeconds(30))
                                .until(() -> !remote || worker.pubsub.stats().messagesIn() == JOBS.size());

                        context.close();

                        assertThat(worker.history)
                                .isEqualTo(Stream.concat(JOBS.stream(), Stream.of("destroyed"))
                                        .toList());
                    });
        }
    }

    @Test
    void whatABeanBroadcastsAsItIsDestroyedIsStillSent() {
        try (PubSub other = PubSub.builder().route("*", network.adapter()).build()) {
            Inbox farewells = other.on("farewells").inbox();
            RUNNER.withBean(PubSubCustomizer.class, () -> builder -> builder.route("*", network.adapter()))
                    .withBean(Worker.class)
                    .run(context -> assertThat(context).hasNotFailed());

            assertThat(farewells.poll(10, Duration.ofSeconds(30)).messages())
                    .extracting(Message::text)
                    .containsExactly("gone");
        }
    }
}
