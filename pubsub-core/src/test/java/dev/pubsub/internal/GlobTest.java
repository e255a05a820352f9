package dev.pubsub.internal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** The oracle is a regular expression, tried on every short topic. */
class GlobTest {
    private static final Map<String, String> REGEX = Map.of("a", "a", "😀", "😀", "\\*", "\\*", "?", ".", "*", ".*");

    /** Two globs of four tokens that overlap do so on a topic of at most six characters. */
    private static final List<String> TOPICS = topics(6);

    @Provide
    Arbitrary<List<String>> globs() {
        return Arbitraries.of("*", "?", "a", "😀", "\\*").list().ofMaxSize(4);
    }

    @Property(seed = "31", tries = 200)
    void rule1_matchesAsTheOracleDoes(@ForAll("globs") List<String> tokens) {
        Glob glob = glob(tokens);
        List<String> expected = TOPICS.stream().filter(oracle(tokens)).toList();

        assertThat(TOPICS.stream().filter(glob::matches).toList()).isEqualTo(expected);
        assertThat(expected).allMatch(topic -> topic.startsWith(glob.prefix()));
        assertThat(glob.isLiteral()).isEqualTo(expected.size() == 1);
    }

    @Property(seed = "32", tries = 500)
    void rule1_overlapsIfSomeTopicMatchesBoth(@ForAll("globs") List<String> a, @ForAll("globs") List<String> b) {
        assertThat(glob(a).overlaps(glob(b)))
                .isEqualTo(TOPICS.stream().anyMatch(oracle(a).and(oracle(b))));
    }

    @Property(seed = "33", tries = 500)
    void rule1_coversOnlyIfItMatchesAllThatTheOtherDoes(
            @ForAll("globs") List<String> a, @ForAll("globs") List<String> b) {
        if (glob(a).covers(glob(b))) {
            assertThat(TOPICS.stream().filter(oracle(b))).allMatch(oracle(a));
        }
        assertThat(glob(a).covers(glob(a))).isTrue();
        assertThat(Glob.parse(String.join("", a) + "*").covers(glob(a))).isTrue();
    }

    @Example
    void rule1_neverBacktracksExponentially() {
        Glob hard = Glob.parse("*a".repeat(500) + "b");
        String topic = "a".repeat(1024);
        assertTimeoutPreemptively(Duration.ofSeconds(30), () -> {
            assertThat(hard.matches(topic)).isFalse();
            assertThat(hard.covers(Glob.parse(topic))).isFalse();
            assertThat(hard.overlaps(Glob.parse("a*".repeat(500) + "c"))).isFalse();
        });
    }

    @Example
    void aDanglingEscapeIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Glob.parse("a\\"))
                .withMessageContaining("escapes nothing");
    }

    private static Glob glob(List<String> tokens) {
        return Glob.parse(String.join("", tokens));
    }

    private static Predicate<String> oracle(List<String> tokens) {
        return Pattern.compile(tokens.stream().map(REGEX::get).collect(joining()))
                .asMatchPredicate();
    }

    private static List<String> topics(int maxLength) {
        List<String> topics = new ArrayList<>(List.of(""));
        if (maxLength > 0) {
            for (String rest : topics(maxLength - 1)) {
                List.of("a", "😀", "*", "z").forEach(first -> topics.add(first + rest));
            }
        }
        return topics;
    }
}
