package dev.pubsub.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pubsub.Dispatcher;
import dev.pubsub.Message;
import dev.pubsub.PubSub;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Dispatchers that leave and come back from within a callback. */
class ResubscribingTest extends Rig {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 4})
    void rule3_anInlineDispatcherThatSubscribesAgainGetsNoSecondCopy(int bystanders) {
        PubSub node = build(builder());
        for (int i = 0; i < bystanders; i++) {
            node.on("t").inline().subscribe(recorder());
        }
        List<String> seen = new ArrayList<>();
        node.on("t").inline().subscribe(new Dispatcher() {
            @Override
            public void dispatch(Message message) {
                seen.add(message.text());
                node.unsubscribe("t", this);
                node.on("t").inline().subscribe(this);
            }
        });

        send(node, "t", "a", "b");

        assertThat(seen).containsExactly("a", "b");
    }
}
