package dev.pubsub.spring;

import static dev.pubsub.spring.AutoConfigurationTest.RUNNER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.PubSub;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.DisposableBean;

class DetachingTest {

    static class Stuck {
        static final int TOPICS = 16;

        final CountDownLatch entered = new CountDownLatch(TOPICS);

        @PubSubListener({"0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15"})
        void on(String text) throws InterruptedException {
            entered.countDown();
            new CountDownLatch(1).await();
        }
    }

    static class HalfBad implements DisposableBean {
        final PubSub pubsub;
        final List<String> heard;

        HalfBad(PubSub pubsub, List<String> heard) {
            this.pubsub = pubsub;
            this.heard = heard;
        }

        @PubSubListener({"good", "bad\\"})
        void on(String text) {
            heard.add(text);
        }

        @Override
        public void destroy() {
            pubsub.broadcast("good", "after destroy");
            pubsub.flush();
        }
    }

    @Test
    void stuckListenersShareOneTimeout() {
        RUNNER.withPropertyValues("pubsub.timeout=1s").withBean(Stuck.class).run(context -> {
            for (int topic = 0; topic < Stuck.TOPICS; topic++) {
                context.getBean(PubSub.class).broadcast(Integer.toString(topic), "");
            }
            context.getBean(Stuck.class).entered.await();
            long start = System.nanoTime();
            context.close();
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(Stuck.TOPICS));
        });
    }

    @Test
    void aFailedStartLeavesNoListenerOnADestroyedBean() {
        List<String> heard = new CopyOnWriteArrayList<>();
        try (PubSub node = PubSub.create()) {
            RUNNER.withBean(PubSub.class, () -> node)
                    .withBean(HalfBad.class, () -> new HalfBad(node, heard))
                    .run(context -> assertThat(context).hasFailed());
        }
        assertThat(heard).isEmpty();
    }
}
