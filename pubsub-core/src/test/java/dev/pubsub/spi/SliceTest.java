package dev.pubsub.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class SliceTest {
    private static final String ERROR = "not a pubsub frame: ";

    @Provide
    Arbitrary<Slice> slices() {
        Arbitrary<String> text = Arbitraries.strings().withCharRange('\0', '語').ofMaxLength(12);
        return Combinators.combine(
                        text,
                        Arbitraries.longs().greaterOrEqual(0),
                        Arbitraries.integers().between(0, Integer.MAX_VALUE - 1),
                        text,
                        Arbitraries.of(Slice.Kind.class),
                        Arbitraries.bytes()
                                .array(byte[].class)
                                .ofMaxSize(140)
                                .list()
                                .ofMaxSize(3))
                .as(Slice::new);
    }

    @Property(seed = "21", tries = 200)
    void rule13_aFrameReadsBack(@ForAll("slices") Slice slice) {
        assertThat(Slice.decode(ByteBuffer.wrap(slice.encode())))
                .usingRecursiveComparison()
                .isEqualTo(slice);
    }

    @Property(seed = "22", tries = 30)
    void rule13_aFrameOfAnyOtherLengthIsRefused(@ForAll("slices") Slice slice) {
        byte[] frame = slice.encode();
        for (int length = 0; length < frame.length; length++) {
            assertRefused(Arrays.copyOf(frame, length), "it is cut short");
        }
        assertRefused(Arrays.copyOf(frame, frame.length + 1), "bytes follow its end");
    }

    @Property(seed = "23")
    void rule13_anAlteredFrameIsRefusedOrHoldsNoMoreThanItsBytes(
            @ForAll("slices") Slice slice, @ForAll int at, @ForAll byte other) {
        byte[] frame = slice.encode();
        frame[Math.floorMod(at, frame.length)] = other;
        try {
            Slice read = Slice.decode(ByteBuffer.wrap(frame));
            assertThat(read.payloads().stream()
                            .mapToInt(payload -> payload.length + 1)
                            .sum())
                    .isLessThan(frame.length);
            assertThat(read.index()).isNotNegative();
            assertThat(read.sequence()).isNotNegative();
        } catch (IllegalArgumentException e) {
            assertThat(e).hasMessageStartingWith(ERROR);
        }
    }

    /** The length claimed is more than the tests' heap. */
    @Example
    void rule13_aFalseLengthAllocatesNothing() {
        for (String before : List.of("", "000000", "00000000", "0000000001")) {
            assertRefused(HexFormat.of().parseHex("b50100" + before + "f0ffffff07"), "it is cut short");
        }
    }

    @Example
    void aNewerVersionIsNamed() {
        assertRefused(HexFormat.of().parseHex("b50200"), "its version is 2, and this release reads 1");
    }

    private static void assertRefused(byte[] frame, String why) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Slice.decode(ByteBuffer.wrap(frame)))
                .withMessage(ERROR + why);
    }
}
