package dev.pubsub;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class DistanceTest {

    @Test
    void aServerIsFarOnlyAfterSeveralSlowAnswers() {
        assertThat(isFarAfter()).isFalse();
        assertThat(isFarAfter(20, 20)).isFalse();
        assertThat(isFarAfter(20, 20, 20)).isTrue();
    }

    @Test
    void oneQuickAnswerSettlesIt() {
        assertThat(isFarAfter(2, 300, 300, 300)).isFalse();
        assertThat(isFarAfter(300, 300, 300, 2)).isFalse();
    }

    private static boolean isFarAfter(long... millis) {
        Distance distance = new Distance();
        Arrays.stream(millis)
                .forEach(took -> distance.answeredIn(Duration.ofMillis(took).toNanos()));
        return distance.isFar();
    }
}
