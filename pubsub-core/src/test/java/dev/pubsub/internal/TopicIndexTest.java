package dev.pubsub.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TopicIndexTest {
    private final TopicIndex<String> index = new TopicIndex<>();

    @Test
    void aLookUpSeesEveryFinishedChangeWhileOthersRefillTheCache() throws Exception {
        index.update(pattern("r*"), group -> "steady");

        Race.run(4, thread -> {
            Selector own = pattern("room:".substring(0, thread + 1) + "*7");
            String name = own.text();
            for (int i = 0; i < 5_000; i++) {
                index.update(own, group -> name);
                assertThat(index.matching("room:7")).containsOnlyOnce("steady", name);
                index.update(own, group -> null);
                assertThat(index.matching("room:7")).contains("steady").doesNotContain(name);
            }
        });

        assertThat(index.all()).containsExactly("steady");
    }

    @Test
    void changesToOneGroupAreAtomic() throws Exception {
        TopicIndex<Integer> counts = new TopicIndex<>();

        Race.run(4, thread -> {
            Selector selector = thread % 2 == 0 ? pattern("t*") : new Selector("t", null);
            for (int i = 0; i < 20_000; i++) {
                counts.update(selector, count -> count == null ? 1 : count + 1);
            }
        });

        assertThat(counts.exact("t")).isEqualTo(40_000);
        assertThat(counts.matching("t")).containsExactly(40_000);
    }

    private static Selector pattern(String glob) {
        return new Selector(glob, Glob.parse(glob));
    }
}
