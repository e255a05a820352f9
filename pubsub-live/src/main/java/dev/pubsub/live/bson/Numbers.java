package dev.pubsub.live.bson;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.OptionalLong;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;
import org.bson.BsonDecimal128;
import org.bson.BsonDouble;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.BsonValue;
import org.bson.types.Decimal128;

/** Comparison and arithmetic across BSON's four number types. */
final class Numbers {
    /** The server keeps 15 digits of a double that meets a decimal in arithmetic. */
    private static final MathContext DOUBLE_DIGITS = new MathContext(15, RoundingMode.HALF_EVEN);

    private Numbers() {}

    static boolean isNumber(BsonValue value) {
        return isInteger(value) || value.isDouble() || value.isDecimal128();
    }

    static boolean isInteger(BsonValue value) {
        return value.isInt32() || value.isInt64();
    }

    static boolean isNaN(BsonValue value) {
        return value.isDouble()
                ? Double.isNaN(value.asDouble().getValue())
                : value.isDecimal128() && value.asDecimal128().getValue().isNaN();
    }

    static boolean isFinite(BsonValue number) {
        return number.isDecimal128()
                ? number.asDecimal128().getValue().isFinite()
                : Double.isFinite(approximate(number));
    }

    /** The nearest double. */
    static double approximate(BsonValue number) {
        return number.isDecimal128()
                ? number.asDecimal128().getValue().doubleValue()
                : number.asNumber().doubleValue();
    }

    /** The exact value of a finite number. */
    static BigDecimal exact(BsonValue number) {
        if (number.isDecimal128()) {
            // Decimal128.bigDecimalValue refuses a negative zero.
            return new BigDecimal(number.asDecimal128().getValue().toString());
        }
        return number.isDouble()
                ? new BigDecimal(number.asDouble().getValue())
                : BigDecimal.valueOf(number.asNumber().longValue());
    }

    /** The value if it is a whole number, of any type, within the range of an int. */
    static OptionalLong whole(BsonValue value) {
        if (!isNumber(value)) {
            return OptionalLong.empty();
        }
        int truncated = (int) approximate(value);
        return compare(value, new BsonInt32(truncated)) == 0 ? OptionalLong.of(truncated) : OptionalLong.empty();
    }

    /** Compares exactly. NaN equals itself and is below every other number. */
    static int compare(BsonValue a, BsonValue b) {
        if (isInteger(a) && isInteger(b)) {
            return Long.compare(a.asNumber().longValue(), b.asNumber().longValue());
        }
        if (isNaN(a) || isNaN(b)) {
            return Boolean.compare(isNaN(b), isNaN(a));
        }
        double x = approximate(a);
        double y = approximate(b);
        if (x != y) {
            return x < y ? -1 : 1;
        }
        if ((a.isDouble() || a.isInt32()) && (b.isDouble() || b.isInt32())) {
            return 0;
        }
        if (isFinite(a) && isFinite(b)) {
            return exact(a).compareTo(exact(b));
        }
        // A huge decimal rounds to infinity without being infinite.
        return Boolean.compare(isFinite(b), isFinite(a)) * (x > 0 ? 1 : -1);
    }

    /** Whether this decimal is a double rounded to 34 digits: a scan calls the two equal, and an index does not. */
    static boolean isRoundedDouble(BsonValue decimal) {
        double nearest = approximate(decimal);
        if (!Double.isFinite(nearest)) {
            return false;
        }
        BigDecimal value = exact(decimal);
        BigDecimal binary = new BigDecimal(nearest);
        return binary.compareTo(value) != 0
                && binary.round(MathContext.DECIMAL128).compareTo(value) == 0;
    }

    static BsonValue add(BsonValue a, BsonValue b) {
        return calculate(a, b, Math::addExact, Double::sum, BigDecimal::add);
    }

    static BsonValue multiply(BsonValue a, BsonValue b) {
        return calculate(a, b, Math::multiplyExact, (x, y) -> x * y, BigDecimal::multiply);
    }

    /** The result has the wider of the two types. Throws ArithmeticException or NumberFormatException on overflow. */
    private static BsonValue calculate(
            BsonValue a,
            BsonValue b,
            LongBinaryOperator longs,
            DoubleBinaryOperator doubles,
            BinaryOperator<BigDecimal> decimals) {
        if (isInteger(a) && isInteger(b)) {
            long result =
                    longs.applyAsLong(a.asNumber().longValue(), b.asNumber().longValue());
            return a.isInt32() && b.isInt32() && result == (int) result
                    ? new BsonInt32((int) result)
                    : new BsonInt64(result);
        }
        if (!a.isDecimal128() && !b.isDecimal128()) {
            return new BsonDouble(doubles.applyAsDouble(approximate(a), approximate(b)));
        }
        // BigDecimal has no NaN, infinity or negative zero. Those follow from the signs alone.
        double special = doubles.applyAsDouble(sign(a), sign(b));
        if (!Double.isFinite(special)) {
            return new BsonDecimal128(Decimal128.parse(Double.toString(special)));
        }
        BigDecimal result = decimals.apply(decimal(a), decimal(b)).round(MathContext.DECIMAL128);
        boolean negativeZero = result.signum() == 0 && Double.compare(special, -0.0) == 0;
        return new BsonDecimal128(negativeZero ? Decimal128.parse("-" + result) : new Decimal128(result));
    }

    private static BigDecimal decimal(BsonValue number) {
        BigDecimal exact = exact(number);
        if (!number.isDouble() || exact.signum() == 0) {
            return exact;
        }
        BigDecimal rounded = exact.round(DOUBLE_DIGITS);
        return rounded.setScale(
                rounded.scale() + DOUBLE_DIGITS.getPrecision() - rounded.precision(), RoundingMode.UNNECESSARY);
    }

    private static double sign(BsonValue number) {
        return isFinite(number)
                ? Math.copySign((double) exact(number).signum(), approximate(number))
                : approximate(number);
    }
}
