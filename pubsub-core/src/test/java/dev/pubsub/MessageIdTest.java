package dev.pubsub;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.CharRange;

class MessageIdTest {
    @Provide
    Arbitrary<MessageId> ids() {
        Arbitrary<Integer> counts = Arbitraries.integers().greaterOrEqual(0);
        return Combinators.combine(Arbitraries.strings().withCharRange(' ', 'я').ofMaxLength(40), counts, counts)
                .as(Position::new)
                .map(MessageId::new);
    }

    @Property(seed = "11", tries = 300)
    void itsTextIsUrlSafeAndReadsBack(@ForAll("ids") MessageId id) {
        assertThat(id.toString()).matches("[A-Za-z0-9_-]+");
        assertThat(MessageId.parse(" " + id + "\r\n")).isEqualTo(id).hasSameHashCodeAs(id);
    }

    @Property(seed = "12", tries = 50)
    void everyTruncationIsRefused(@ForAll("ids") MessageId id) {
        String text = id.toString();
        for (int length = 0; length < text.length(); length++) {
            assertRefused(text.substring(0, length));
        }
    }

    @Property(seed = "13")
    void anAlteredIdNeverNamesAnotherPlace(
            @ForAll("ids") MessageId id, @ForAll int at, @ForAll @CharRange(from = '!', to = '~') char other) {
        char[] text = id.toString().toCharArray();
        text[Math.floorMod(at, text.length)] = other;
        try {
            // The last character has bits to spare, so a change there may mean the same.
            assertThat(MessageId.parse(new String(text))).isEqualTo(id);
        } catch (PubSubException e) {
            assertThat(e).hasMessageStartingWith("Cannot read the message id");
        }
    }

    @Example
    void hugeTextGetsAShortError() {
        assertThatThrownBy(() -> MessageId.parse("A".repeat(1 << 20)))
                .isInstanceOf(PubSubException.class)
                .message()
                .contains("too long")
                .hasSizeLessThan(200);
    }

    private static void assertRefused(String text) {
        assertThatThrownBy(() -> MessageId.parse(text))
                .isInstanceOf(PubSubException.class)
                .hasMessageContaining("cut short");
    }
}
