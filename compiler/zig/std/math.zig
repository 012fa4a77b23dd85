//! Constants, the limits of the number types, and functions of numbers.

const std = @import("std.zig");
const assert = std.debug.assert;

/// Functions of complex numbers.
pub const complex = @import("complex.zig");
/// The complex numbers whose parts are `T`s.
pub const Complex = complex.Complex;

/// The base of the natural logarithm.
pub const e = 2.718281828459045235360287471352662497757;
/// A circle's circumference over its diameter.
pub const pi = 3.141592653589793238462643383279502884197;
/// A full turn, in radians.
pub const tau = 2 * pi;
/// The golden ratio.
pub const phi = 1.618033988749894848204586834365638117720;
/// The logarithm of e to base 2.
pub const log2e = 1.442695040888963407359924681001892137427;
/// The logarithm of e to base 10.
pub const log10e = 0.434294481903251827651128918916605082294;
/// The natural logarithm of 2.
pub const ln2 = 0.693147180559945309417232121458176568076;
/// The natural logarithm of 10.
pub const ln10 = 2.302585092994045684017991454684364207601;
/// 2 over the square root of π.
pub const two_sqrtpi = 1.128379167095512573896158903121545171688;
/// The square root of 2.
pub const sqrt2 = 1.414213562373095048801688724209698078570;
/// The square root of one half.
pub const sqrt1_2 = 0.707106781186547524400844362104849039285;
/// One degree, in radians.
pub const rad_per_deg = 0.01745329251994329576923690768488612713443;
/// One radian, in degrees.
pub const deg_per_rad = 57.29577951308232087679815481410517033241;

// Integer types

/// The greatest value of an integer type.
pub fn maxInt(comptime T: type) comptime_int {
    const int = @typeInfo(T).int;
    if (int.bits == 0) return 0;
    return (1 << (if (int.signedness == .signed) int.bits - 1 else int.bits)) - 1;
}

/// The least value of an integer type.
pub fn minInt(comptime T: type) comptime_int {
    return if (isSigned(T) and @bitSizeOf(T) > 0) -maxInt(T) - 1 else 0;
}

/// The narrowest integer type that holds both `from` and `to`.
pub fn IntFittingRange(comptime from: comptime_int, comptime to: comptime_int) type {
    if (from >= 0) return @Int(.unsigned, bitLength(to));
    return @Int(.signed, 1 + bitLength(@max(-from - 1, to)));
}

/// The type of the amount by which a `T` is shifted.
pub fn Log2Int(comptime T: type) type {
    return if (T == comptime_int) T else IntFittingRange(0, @max(@bitSizeOf(T) - 1, 0));
}

/// The narrowest unsigned type that holds the number of bits in a `T`.
pub fn Log2IntCeil(comptime T: type) type {
    return if (T == comptime_int) T else IntFittingRange(0, @bitSizeOf(T));
}

/// An integer type, widened to whole bytes.
pub fn ByteAlignedInt(comptime T: type) type {
    return Resized(T, (@bitSizeOf(T) + 7) / 8 * 8);
}

fn Resized(comptime T: type, comptime bits: u16) type {
    return @Int(@typeInfo(T).int.signedness, bits);
}

fn bitLength(comptime n: comptime_int) comptime_int {
    var length = 0;
    while (n >> length != 0) length += 1;
    return length;
}

fn isSigned(comptime T: type) bool {
    return @typeInfo(T) == .int and @typeInfo(T).int.signedness == .signed;
}

fn isFloat(comptime T: type) bool {
    return T == comptime_float or @typeInfo(T) == .float;
}

// A function that takes vectors too is written once, over these three.

fn Lane(comptime T: type) type {
    return if (@typeInfo(T) == .vector) @typeInfo(T).vector.child else T;
}

fn WithLane(comptime T: type, comptime Element: type) type {
    return if (@typeInfo(T) == .vector) @Vector(@typeInfo(T).vector.len, Element) else Element;
}

inline fn spread(comptime T: type, value: Lane(T)) T {
    return if (@typeInfo(T) == .vector) @splat(value) else value;
}

// Float types

/// How many bits a float type gives to its exponent.
pub inline fn floatExponentBits(comptime T: type) comptime_int {
    return switch (T) {
        f16 => 5,
        f32 => 8,
        f64 => 11,
        f80, f128 => 15,
        else => @compileError("expected a float type of a fixed width, found " ++ @typeName(T)),
    };
}

/// How many bits of its significand a float type stores.
pub inline fn floatMantissaBits(comptime T: type) comptime_int {
    return @bitSizeOf(T) - floatExponentBits(T) - 1;
}

/// How many bits of a float type's significand follow the binary point.
pub inline fn floatFractionalBits(comptime T: type) comptime_int {
    return if (T == f80) 63 else floatMantissaBits(T);
}

/// The greatest exponent of a finite `T`.
pub inline fn floatExponentMax(comptime T: type) comptime_int {
    return (1 << (floatExponentBits(T) - 1)) - 1;
}

/// The least exponent of a normal `T`.
pub inline fn floatExponentMin(comptime T: type) comptime_int {
    return 1 - floatExponentMax(T);
}

/// The greatest finite `T`.
pub inline fn floatMax(comptime T: type) T {
    return fromBits(T, infinityBits(T) - 1);
}

/// The least positive normal `T`.
pub inline fn floatMin(comptime T: type) T {
    return fromBits(T, 1 << floatMantissaBits(T));
}

/// The least positive `T`, which is subnormal.
pub inline fn floatTrueMin(comptime T: type) T {
    return fromBits(T, 1);
}

/// The distance from 1 to the next greater `T`.
pub inline fn floatEps(comptime T: type) T {
    return fromBits(T, (floatExponentMax(T) - floatMantissaBits(T)) << floatMantissaBits(T));
}

/// The distance between the `T`s around `x`.
pub inline fn floatEpsAt(comptime T: type, x: T) T {
    return @abs(x - fromBits(T, bitsOf(x) ^ 1));
}

/// Positive infinity, as a float or a vector of them.
pub inline fn inf(comptime T: type) T {
    return spread(T, fromBits(Lane(T), infinityBits(Lane(T))));
}

/// A quiet NaN, as a float or a vector of them.
pub inline fn nan(comptime T: type) T {
    return spread(T, fromBits(Lane(T), infinityBits(Lane(T)) | quietBit(Lane(T))));
}

/// A signalling NaN, as a float or a vector of them.
pub inline fn snan(comptime T: type) T {
    return spread(T, fromBits(Lane(T), infinityBits(Lane(T)) | quietBit(Lane(T)) >> 1));
}

fn Bits(comptime T: type) type {
    return @Int(.unsigned, @bitSizeOf(T));
}

inline fn bitsOf(x: anytype) Bits(@TypeOf(x)) {
    return @bitCast(x);
}

inline fn fromBits(comptime T: type, bits: Bits(T)) T {
    return @bitCast(bits);
}

fn infinityBits(comptime T: type) comptime_int {
    return ((1 << floatExponentBits(T)) - 1) << floatMantissaBits(T);
}

fn quietBit(comptime T: type) comptime_int {
    return 1 << (floatMantissaBits(T) - 1);
}

fn signMask(comptime T: type) comptime_int {
    return 1 << (@bitSizeOf(T) - 1);
}

// The kinds and parts of floats

/// Whether `x` is a NaN.
pub fn isNan(x: anytype) bool {
    return x != x;
}

/// Whether `x` is a signalling NaN.
pub fn isSignalNan(x: anytype) bool {
    return isNan(x) and bitsOf(x) & quietBit(@TypeOf(x)) == 0;
}

/// Whether `x` is an infinity, of either sign.
pub inline fn isInf(x: anytype) bool {
    return @abs(x) == inf(@TypeOf(x));
}

/// Whether `x` is +∞.
pub inline fn isPositiveInf(x: anytype) bool {
    return x == inf(@TypeOf(x));
}

/// Whether `x` is -∞.
pub inline fn isNegativeInf(x: anytype) bool {
    return x == -inf(@TypeOf(x));
}

/// Whether `x` is neither an infinity nor a NaN.
pub fn isFinite(x: anytype) bool {
    return @abs(x) < inf(@TypeOf(x));
}

/// Whether `x` is finite, and neither zero nor subnormal.
pub fn isNormal(x: anytype) bool {
    return isFinite(x) and @abs(x) >= floatMin(@TypeOf(x));
}

/// Whether `x` is +0.
pub inline fn isPositiveZero(x: anytype) bool {
    return bitsOf(x) == 0;
}

/// Whether `x` is -0.
pub inline fn isNegativeZero(x: anytype) bool {
    return bitsOf(x) == signMask(@TypeOf(x));
}

/// Whether the sign of `x` is minus, as that of -0 is.
pub fn signbit(x: anytype) bool {
    const T = @TypeOf(x);
    if (T == comptime_float) return signbit(@as(f64, x));
    return if (isFloat(T)) bitsOf(x) >= signMask(T) else x < 0;
}

/// `magnitude`, with the sign of `source`.
pub fn copysign(magnitude: anytype, source: @TypeOf(magnitude)) @TypeOf(magnitude) {
    const T = @TypeOf(magnitude);
    return fromBits(T, (bitsOf(magnitude) & (signMask(T) - 1)) | (bitsOf(source) & signMask(T)));
}

/// What `frexp` returns.
pub fn Frexp(comptime T: type) type {
    return struct { significand: T, exponent: i32 };
}

/// Splits `x` into a significand, whose size is from 0.5 up to 1, and a power of two.
pub fn frexp(x: anytype) Frexp(@TypeOf(x)) {
    const T = @TypeOf(x);
    if (x == 0 or !isFinite(x)) return .{ .significand = x, .exponent = 0 };
    const width = floatMantissaBits(T);
    const is_subnormal = @abs(x) < floatMin(T);
    const bits = bitsOf(if (is_subnormal) x * (1 << width) else x);
    const biased: i32 = @intCast((bits & infinityBits(T)) >> width);
    return .{
        .significand = fromBits(T, (bits ^ (bits & infinityBits(T))) | bitsOf(@as(T, 0.5))),
        .exponent = biased + floatExponentMin(T) - @as(i32, if (is_subnormal) width else 0),
    };
}

/// The exponent of `x`: the logarithm of its size to base 2, rounded down.
pub fn ilogb(x: anytype) i32 {
    if (x == 0 or isNan(x)) return minInt(i32);
    return if (isInf(x)) maxInt(i32) else frexp(x).exponent - 1;
}

/// `x` times 2 to the power `n`.
pub fn ldexp(x: anytype, n: i32) @TypeOf(x) {
    return @libraryMath("ldexp", x, n);
}

/// `x` times 2 to the power `n`.
pub const scalbn = ldexp;

/// What `modf` returns.
pub fn Modf(comptime T: type) type {
    return struct { fpart: T, ipart: T };
}

/// Splits `x` into its fraction and its whole part.
pub fn modf(x: anytype) Modf(@TypeOf(x)) {
    const whole = @trunc(x);
    return .{ .fpart = x - whole, .ipart = whole };
}

/// The `T` that is next to `x`, on the side of `y`.
pub fn nextAfter(comptime T: type, x: T, y: T) T {
    if (x == y) return y;
    if (comptime !isFloat(T)) return if (x < y) x + 1 else x - 1;
    if (isNan(x) or isNan(y)) return nan(T);
    if (x == 0) return copysign(floatTrueMin(T), y);
    return fromBits(T, if ((x < y) == (x > 0)) bitsOf(x) + 1 else bitsOf(x) - 1);
}

// Comparing

/// Whether `x` and `y` differ by at most `tolerance`.
pub fn approxEqAbs(comptime T: type, x: T, y: T, tolerance: T) bool {
    return x == y or @abs(x - y) <= tolerance;
}

/// Whether `x` and `y` differ by at most `tolerance` times the size of the greater.
pub fn approxEqRel(comptime T: type, x: T, y: T, tolerance: T) bool {
    return approxEqAbs(T, x, y, @max(@abs(x), @abs(y)) * tolerance);
}

/// A relation between two numbers.
pub const CompareOperator = enum {
    lt,
    lte,
    eq,
    gte,
    gt,
    neq,

    /// The relation that holds once the operands change places.
    pub fn reverse(op: CompareOperator) CompareOperator {
        return switch (op) {
            .lt => .gt,
            .lte => .gte,
            .gte => .lte,
            .gt => .lt,
            .eq, .neq => op,
        };
    }
};

/// Whether the relation `op` holds from `a` to `b`.
pub fn compare(a: anytype, op: CompareOperator, b: anytype) bool {
    return switch (op) {
        .lt => a < b,
        .lte => a <= b,
        .eq => a == b,
        .gte => a >= b,
        .gt => a > b,
        .neq => a != b,
    };
}

/// How one value stands to another.
pub const Order = enum {
    gt,
    lt,
    eq,

    /// The order once the operands change places.
    pub fn invert(self: Order) Order {
        return if (self == .eq) .eq else if (self == .lt) .gt else .lt;
    }

    /// The order, or null if it is `.eq`.
    pub fn differ(self: Order) ?Order {
        return if (self == .eq) null else self;
    }

    /// Whether operands in this order are in the relation `op`.
    pub fn compare(self: Order, op: CompareOperator) bool {
        return std.math.compare(@intFromBool(self == .gt), op, @intFromBool(self == .lt));
    }
};

/// How `a` stands to `b`. Neither may be a NaN.
pub fn order(a: anytype, b: anytype) Order {
    return if (a < b) .lt else if (a > b) .gt else .eq;
}

/// The number from `lower` to `upper` that is nearest to `value`.
pub fn clamp(value: anytype, lower: anytype, upper: anytype) @TypeOf(value, lower, upper) {
    return @max(lower, @min(value, upper));
}

/// -1, 0 or 1, as the narrowest integer that holds every possible answer.
pub inline fn sign(x: anytype) Signum(@TypeOf(x)) {
    const T = @TypeOf(x);
    if (T == comptime_int or T == comptime_float) return if (x < 0) -1 else @intFromBool(x > 0);
    const above: WithLane(T, i8) = @intFromBool(x > spread(T, 0));
    const below: WithLane(T, i8) = @intFromBool(x < spread(T, 0));
    return @intCast(above - below);
}

fn Signum(comptime T: type) type {
    if (T == comptime_int or T == comptime_float) return comptime_int;
    if (isFloat(Lane(T))) return WithLane(T, i2);
    return WithLane(T, Resized(Lane(T), @min(@bitSizeOf(Lane(T)), if (isSigned(Lane(T))) 2 else 1)));
}

// Converting

/// The integer `x` as a `T`, or null if it does not fit.
pub fn cast(comptime T: type, x: anytype) ?T {
    return if (x < minInt(T) or x > maxInt(T)) null else @as(T, @intCast(x));
}

/// `value` as a `T`. An integer type gets its limit for what is beyond it, and 0 for a NaN.
pub fn lossyCast(comptime T: type, value: anytype) T {
    const From = @TypeOf(value);
    if (comptime isFloat(T)) return if (comptime isFloat(From)) @floatCast(value) else @floatFromInt(value);
    if (comptime !isFloat(From)) return @intCast(clamp(value, minInt(T), maxInt(T)));
    // Both bounds are zero or powers of two, so a float has them exactly or overflows.
    const lowest: From = comptime @floatFromInt(minInt(T));
    const beyond: From = comptime @floatFromInt(maxInt(T) + 1);
    if (value >= beyond) return maxInt(T);
    if (value <= lowest) return minInt(T);
    return if (isNan(value)) 0 else @intFromFloat(value);
}

/// The bits of `n`, widened to a `To` with copies of the highest.
pub fn signExtend(To: type, n: anytype) To {
    const wide: @Int(.signed, @bitSizeOf(To)) = @as(@Int(.signed, @bitSizeOf(@TypeOf(n))), @bitCast(n));
    return @bitCast(wide);
}

/// Every bit set if `value` is true, and none otherwise.
pub inline fn boolMask(comptime T: type, value: bool) T {
    return if (value) ~@as(T, 0) else 0;
}

/// An angle, from degrees to radians.
pub fn degreesToRadians(angle: anytype) Angle(@TypeOf(angle)) {
    return angle * spread(Angle(@TypeOf(angle)), rad_per_deg);
}

/// An angle, from radians to degrees.
pub fn radiansToDegrees(angle: anytype) Angle(@TypeOf(angle)) {
    return angle * spread(Angle(@TypeOf(angle)), deg_per_rad);
}

fn Angle(comptime T: type) type {
    if (T == comptime_int) return comptime_float;
    return if (isFloat(Lane(T))) T else @compileError("an angle must be a float, not " ++ @typeName(T));
}

/// The point that is the fraction `t` of the way from `a` to `b`.
pub fn lerp(a: anytype, b: anytype, t: anytype) @TypeOf(a, b, t) {
    return @mulAdd(@TypeOf(a, b, t), b - a, t, a);
}

/// `x`, moved by a multiple of `2 * r` to lie from `-r` up to `r`.
pub fn wrap(x: anytype, r: anytype) @TypeOf(x) {
    const T = @TypeOf(x);
    const is_fixed = @typeInfo(Lane(T)) == .int;
    const Wide = if (is_fixed) WithLane(T, @Int(.signed, @bitSizeOf(Lane(T)) + 2)) else T;
    const half: Wide = r;
    const wrapped = @mod(x + half, half + half) - half;
    return if (is_fixed) @intCast(wrapped) else wrapped;
}

// Arithmetic that reports its faults

/// `a + b`, or an error if it does not fit.
pub fn add(comptime T: type, a: T, b: T) error{Overflow}!T {
    return if (T == comptime_int) a + b else checked(T, @addWithOverflow(a, b));
}

/// `a - b`, or an error if it does not fit.
pub fn sub(comptime T: type, a: T, b: T) error{Overflow}!T {
    return if (T == comptime_int) a - b else checked(T, @subWithOverflow(a, b));
}

/// `a * b`, or an error if it does not fit.
pub fn mul(comptime T: type, a: T, b: T) error{Overflow}!T {
    return if (T == comptime_int) a * b else checked(T, @mulWithOverflow(a, b));
}

/// `-x`, or an error if it does not fit.
pub fn negate(x: anytype) error{Overflow}!@TypeOf(x) {
    return sub(@TypeOf(x), 0, x);
}

/// `a << amount`, or an error if bits are lost.
pub fn shlExact(comptime T: type, a: T, amount: Log2Int(T)) error{Overflow}!T {
    return if (T == comptime_int) a << amount else checked(T, @shlWithOverflow(a, amount));
}

fn checked(comptime T: type, result: struct { T, u1 }) error{Overflow}!T {
    return if (result[1] == 0) result[0] else error.Overflow;
}

/// The quotient rounded towards zero, or an error if there is none.
pub fn divTrunc(comptime T: type, numerator: T, denominator: T) DivisionError(T)!T {
    try checkDivision(T, numerator, denominator);
    return @divTrunc(numerator, denominator);
}

/// The quotient rounded down, or an error if there is none.
pub fn divFloor(comptime T: type, numerator: T, denominator: T) DivisionError(T)!T {
    try checkDivision(T, numerator, denominator);
    return @divFloor(numerator, denominator);
}

/// The quotient rounded up, or an error if there is none.
pub fn divCeil(comptime T: type, numerator: T, denominator: T) DivisionError(T)!T {
    try checkDivision(T, numerator, denominator);
    return @divCeil(numerator, denominator);
}

/// The quotient, or an error if there is none or it is not whole.
pub fn divExact(comptime T: type, numerator: T, denominator: T) (DivisionError(T) || error{UnexpectedRemainder})!T {
    const quotient = try divTrunc(T, numerator, denominator);
    return if (quotient * denominator == numerator) quotient else error.UnexpectedRemainder;
}

/// The remainder that is never negative, or an error unless `denominator` is positive.
pub fn mod(comptime T: type, numerator: T, denominator: T) error{ DivisionByZero, NegativeDenominator }!T {
    if (denominator == 0) return error.DivisionByZero;
    return if (denominator < 0) error.NegativeDenominator else @mod(numerator, denominator);
}

/// The remainder that has the sign of `numerator`, or an error unless `denominator` is positive.
pub fn rem(comptime T: type, numerator: T, denominator: T) error{ DivisionByZero, NegativeDenominator }!T {
    if (denominator == 0) return error.DivisionByZero;
    return if (denominator < 0) error.NegativeDenominator else @rem(numerator, denominator);
}

fn DivisionError(comptime T: type) type {
    return if (isSigned(T)) error{ DivisionByZero, Overflow } else error{DivisionByZero};
}

fn checkDivision(comptime T: type, numerator: T, denominator: T) DivisionError(T)!void {
    if (denominator == 0) return error.DivisionByZero;
    if ((comptime isSigned(T)) and numerator == minInt(T) and denominator == -1) return error.Overflow;
}

/// The whole product of two integers, in a type twice as wide.
pub fn mulWide(comptime T: type, a: T, b: T) Resized(T, 2 * @bitSizeOf(T)) {
    return @as(Resized(T, 2 * @bitSizeOf(T)), a) * b;
}

/// The greatest common divisor of two unsigned integers.
pub fn gcd(a: anytype, b: anytype) @TypeOf(a, b) {
    var kept: @TypeOf(a, b) = a;
    var rest: @TypeOf(a, b) = b;
    while (rest != 0) {
        const next = kept % rest;
        kept = rest;
        rest = next;
    }
    return kept;
}

/// The least common multiple of two unsigned integers.
pub fn lcm(a: anytype, b: anytype) @TypeOf(a, b) {
    return if (a == 0 or b == 0) 0 else a / gcd(a, b) * b;
}

// Bits

/// `a` shifted left by any amount. A negative one shifts right.
pub fn shl(comptime T: type, a: T, amount: anytype) T {
    return if (amount < 0) shiftedRight(T, a, @abs(amount)) else shiftedLeft(T, a, @abs(amount));
}

/// `a` shifted right by any amount. A negative one shifts left.
pub fn shr(comptime T: type, a: T, amount: anytype) T {
    return if (amount < 0) shiftedLeft(T, a, @abs(amount)) else shiftedRight(T, a, @abs(amount));
}

fn shiftedLeft(comptime T: type, a: T, amount: anytype) T {
    if (T == comptime_int) return a << amount;
    return if (amount >= @bitSizeOf(Lane(T))) spread(T, 0) else a << shiftAmount(T, amount);
}

fn shiftedRight(comptime T: type, a: T, amount: anytype) T {
    if (T == comptime_int) return a >> amount;
    const bits = @bitSizeOf(Lane(T));
    if (comptime isSigned(Lane(T))) return a >> shiftAmount(T, @min(amount, bits - 1));
    return if (amount >= bits) spread(T, 0) else a >> shiftAmount(T, amount);
}

inline fn shiftAmount(comptime T: type, amount: anytype) WithLane(T, Log2Int(Lane(T))) {
    return spread(WithLane(T, Log2Int(Lane(T))), @intCast(amount));
}

/// The unsigned `x`, rotated left by any amount. A negative one rotates right.
pub fn rotl(comptime T: type, x: T, amount: anytype) T {
    if (@bitSizeOf(Lane(T)) == 0) return x;
    const left, const right = rotation(Lane(T), amount);
    return x << shiftAmount(T, left) | x >> shiftAmount(T, right);
}

/// The unsigned `x`, rotated right by any amount. A negative one rotates left.
pub fn rotr(comptime T: type, x: T, amount: anytype) T {
    if (@bitSizeOf(Lane(T)) == 0) return x;
    const right, const left = rotation(Lane(T), amount);
    return x << shiftAmount(T, left) | x >> shiftAmount(T, right);
}

/// The two shifts that make up a rotation, each less than the width.
inline fn rotation(comptime T: type, amount: anytype) struct { u32, u32 } {
    if (comptime isSigned(T)) @compileError("only an unsigned integer can be rotated, not " ++ @typeName(T));
    const bits = @bitSizeOf(T);
    const Amount = @TypeOf(amount);
    const Wide = if (Amount == comptime_int) Amount else Resized(Amount, @max(@bitSizeOf(Amount), 32));
    const forth: u32 = @intCast(if (comptime isPowerOfTwo(bits)) @as(Wide, amount) & (bits - 1) else @mod(@as(Wide, amount), bits));
    return .{ forth, (bits - forth) % bits };
}

/// Whether a positive integer has just one bit set.
pub fn isPowerOfTwo(int: anytype) bool {
    assert(int > 0);
    return int & (int - 1) == 0;
}

/// The greatest power of two that is at most `value`, or 0 if there is none.
pub fn floorPowerOfTwo(comptime T: type, value: T) T {
    return if (value <= 0) 0 else @as(T, 1) << @intCast(log2(value));
}

/// The least power of two that is at least `value`, or an error if it does not fit.
pub fn ceilPowerOfTwo(comptime T: type, value: T) error{Overflow}!T {
    const exponent = log2_int_ceil(T, value);
    return if (exponent == @bitSizeOf(T)) error.Overflow else @as(T, 1) << @intCast(exponent);
}

/// The least power of two that is at least `value`. It must fit.
pub fn ceilPowerOfTwoAssert(comptime T: type, value: T) T {
    return @as(T, 1) << @intCast(log2_int_ceil(T, value));
}

/// The least power of two that is at least `value`, in a type one bit wider.
pub fn ceilPowerOfTwoPromote(comptime T: type, value: T) Resized(T, @bitSizeOf(T) + 1) {
    return ceilPowerOfTwoAssert(Resized(T, @bitSizeOf(T) + 1), value);
}

// Logarithms, powers and roots

/// The logarithm of a positive integer to base 2, rounded down.
pub fn log2_int(comptime T: type, x: T) Log2Int(T) {
    assert(x > 0);
    return if (T == comptime_int) bitLength(x) - 1 else @intCast(@bitSizeOf(T) - 1 - @clz(x));
}

/// The logarithm of a positive integer to base 2, rounded up.
pub fn log2_int_ceil(comptime T: type, x: T) Log2IntCeil(T) {
    assert(x > 0);
    return if (T == comptime_int) bitLength(x - 1) else @bitSizeOf(T) - @clz(x - 1);
}

/// The logarithm of a positive integer to a base above 1, rounded down.
pub fn log_int(comptime T: type, base: T, x: T) Log2Int(T) {
    assert(base > 1 and x > 0);
    var exponent: Log2Int(T) = 0;
    var rest = x;
    while (rest >= base) : (rest = @divTrunc(rest, base)) exponent += 1;
    return exponent;
}

/// The logarithm of a positive integer to base 10, rounded down.
pub fn log10_int(x: anytype) Log2Int(@TypeOf(x)) {
    return if (x < 10) 0 else log_int(@TypeOf(x), 10, x);
}

/// The logarithm of `x` to `base`, rounded down for integers.
pub fn log(comptime T: type, base: T, x: T) T {
    if (comptime !isFloat(T)) return log_int(T, base, x);
    if (base == 2) return @log2(x);
    if (base == 10) return @log10(x);
    if (base == e) return @log(x);
    const Wide = if (T == f16 or T == f32) f64 else T;
    return @floatCast(@log(@as(Wide, x)) / @log(@as(Wide, base)));
}

/// The logarithm of `x` to base 2, rounded down for an integer.
pub fn log2(x: anytype) @TypeOf(x) {
    return if (comptime isFloat(@TypeOf(x))) @log2(x) else @intCast(log2_int(@TypeOf(x), x));
}

/// The logarithm of `x` to base 10, rounded down for an integer.
pub fn log10(x: anytype) @TypeOf(x) {
    return if (comptime isFloat(@TypeOf(x))) @log10(x) else log10_int(x);
}

/// `x` to the power `y`. For integers the result must fit.
pub fn pow(comptime T: type, x: T, y: T) T {
    if (comptime !isFloat(T)) return powi(T, x, y) catch unreachable;
    return @libraryMath("pow", x, y);
}

/// An integer to a power, or an error if the result does not fit or is a fraction.
pub fn powi(comptime T: type, x: T, y: T) error{ Overflow, Underflow }!T {
    if (y < 0) {
        if (x == 0) return error.Overflow;
        if (@abs(x) != 1) return error.Underflow;
        return if (y & 1 == 0) 1 else x;
    }
    var result: T = 1;
    var square = x;
    var rest = y;
    while (rest != 0) {
        if (rest & 1 != 0) result = try mul(T, result, square);
        rest >>= 1;
        if (rest != 0) square = try mul(T, square, square);
    }
    return result;
}

/// The square root of `x`. That of an unsigned integer is rounded down, and is half as wide.
pub fn sqrt(x: anytype) Root(@TypeOf(x)) {
    const T = @TypeOf(x);
    if (comptime isFloat(T)) return @sqrt(x);
    if (T == comptime_int) return sqrt(@as(IntFittingRange(0, x), x));
    if (@bitSizeOf(T) < 2) return x;
    var root: T = 0;
    var bit: T = 1 << (@bitSizeOf(Root(T)) - 1);
    while (bit != 0) : (bit >>= 1) {
        const square, const overflow = @mulWithOverflow(root | bit, root | bit);
        if (overflow == 0 and square <= x) root |= bit;
    }
    return @intCast(root);
}

fn Root(comptime T: type) type {
    if (isSigned(T)) @compileError("a signed integer has no square root; make it unsigned or a float");
    return if (@typeInfo(T) == .int) @Int(.unsigned, (@bitSizeOf(T) + 1) / 2) else T;
}

/// The distance from the origin to (`x`, `y`), with no overflow on the way.
pub fn hypot(x: anytype, y: anytype) @TypeOf(x, y) {
    return @libraryMath("hypot", @as(@TypeOf(x, y), x), @as(@TypeOf(x, y), y));
}

/// The angle of the point (`x`, `y`), from -π to π.
pub fn atan2(y: anytype, x: anytype) @TypeOf(x, y) {
    return @libraryMath("atan2", @as(@TypeOf(x, y), y), @as(@TypeOf(x, y), x));
}

/// The angle whose tangent is `x`, for a float or a vector of them.
pub fn atan(x: anytype) @TypeOf(x) {
    if (@typeInfo(@TypeOf(x)) != .vector) return @libraryMath("atan", x);
    var angles = x;
    inline for (0..@typeInfo(@TypeOf(x)).vector.len) |lane| angles[lane] = atan(x[lane]);
    return angles;
}

/// The gamma function, which is (`x` - 1)! for a whole `x`.
pub fn gamma(comptime T: type, x: T) T {
    return @libraryMath("tgamma", x);
}

/// The natural logarithm of the size of the gamma function.
pub fn lgamma(comptime T: type, x: T) T {
    return @libraryMath("lgamma", x);
}

/// The cube root of `x`.
pub fn cbrt(x: anytype) @TypeOf(x) {
    return @libraryMath("cbrt", x);
}

/// e to the power `x`, less 1, which stays accurate near 0.
pub fn expm1(x: anytype) @TypeOf(x) {
    return @libraryMath("expm1", x);
}

/// The natural logarithm of `1 + x`, which stays accurate near 0.
pub fn log1p(x: anytype) @TypeOf(x) {
    return @libraryMath("log1p", x);
}

/// The angle whose sine is `x`.
pub fn asin(x: anytype) @TypeOf(x) {
    return @libraryMath("asin", x);
}

/// The angle whose cosine is `x`.
pub fn acos(x: anytype) @TypeOf(x) {
    return @libraryMath("acos", x);
}

/// The hyperbolic sine of `x`.
pub fn sinh(x: anytype) @TypeOf(x) {
    return @libraryMath("sinh", x);
}

/// The hyperbolic cosine of `x`.
pub fn cosh(x: anytype) @TypeOf(x) {
    return @libraryMath("cosh", x);
}

/// The hyperbolic tangent of `x`.
pub fn tanh(x: anytype) @TypeOf(x) {
    return @libraryMath("tanh", x);
}

/// The number whose hyperbolic sine is `x`.
pub fn asinh(x: anytype) @TypeOf(x) {
    return @libraryMath("asinh", x);
}

/// The number whose hyperbolic cosine is `x`.
pub fn acosh(x: anytype) @TypeOf(x) {
    return @libraryMath("acosh", x);
}

/// The number whose hyperbolic tangent is `x`.
pub fn atanh(x: anytype) @TypeOf(x) {
    return @libraryMath("atanh", x);
}

// Builtins, as functions

/// The sine of `x` radians.
pub inline fn sin(x: anytype) @TypeOf(x) {
    return @sin(x);
}

/// The cosine of `x` radians.
pub inline fn cos(x: anytype) @TypeOf(x) {
    return @cos(x);
}

/// The tangent of `x` radians.
pub inline fn tan(x: anytype) @TypeOf(x) {
    return @tan(x);
}

/// e to the power `x`.
pub inline fn exp(x: anytype) @TypeOf(x) {
    return @exp(x);
}

/// 2 to the power `x`.
pub inline fn exp2(x: anytype) @TypeOf(x) {
    return @exp2(x);
}

/// `x`, rounded down.
pub inline fn floor(x: anytype) @TypeOf(x) {
    return @floor(x);
}

/// `x`, rounded up.
pub inline fn ceil(x: anytype) @TypeOf(x) {
    return @ceil(x);
}

/// `x`, rounded towards zero.
pub inline fn trunc(x: anytype) @TypeOf(x) {
    return @trunc(x);
}

/// `x`, rounded to the nearest whole number, and a half away from zero.
pub inline fn round(x: anytype) @TypeOf(x) {
    return @round(x);
}
