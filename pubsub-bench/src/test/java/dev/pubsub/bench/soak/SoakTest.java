package dev.pubsub.bench.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.testkit.history.Totals;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SoakTest {
    static Set<String> topologies() {
        return Soak.TOPOLOGIES.keySet();
    }

    @ParameterizedTest
    @MethodSource("topologies")
    void aShortSoakKeepsEveryRule(String topology) {
        Totals totals = Soak.run(topology, new Random().nextLong(), Soak.Length.SHORT);

        assertThat(totals.deliveries()).isGreaterThan(Soak.Length.SHORT.messages());
        assertThat(totals.faults()).isEqualTo(10);
    }
}
