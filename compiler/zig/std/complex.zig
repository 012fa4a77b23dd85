//! Complex numbers.

const math = @import("math.zig");

/// The complex numbers whose parts are `T`s.
pub fn Complex(comptime T: type) type {
    return struct {
        /// The real part.
        re: T,
        /// The imaginary part.
        im: T,

        const Self = @This();

        /// The number `re + im * i`.
        pub fn init(re: T, im: T) Self {
            return .{ .re = re, .im = im };
        }

        /// `z + w`.
        pub fn add(z: Self, w: Self) Self {
            return init(z.re + w.re, z.im + w.im);
        }

        /// `z - w`.
        pub fn sub(z: Self, w: Self) Self {
            return init(z.re - w.re, z.im - w.im);
        }

        /// `z * w`.
        pub fn mul(z: Self, w: Self) Self {
            return init(z.re * w.re - z.im * w.im, z.im * w.re + z.re * w.im);
        }

        /// `z / w`.
        pub fn div(z: Self, w: Self) Self {
            return z.mul(w.conjugate()).over(w.squaredMagnitude());
        }

        /// `1 / z`.
        pub fn reciprocal(z: Self) Self {
            return z.conjugate().over(z.squaredMagnitude());
        }

        /// `z`, with its imaginary part negated.
        pub fn conjugate(z: Self) Self {
            return init(z.re, -z.im);
        }

        /// `-z`.
        pub fn neg(z: Self) Self {
            return init(-z.re, -z.im);
        }

        /// `z * i`, a quarter turn.
        pub fn mulbyi(z: Self) Self {
            return init(-z.im, z.re);
        }

        /// The distance from 0.
        pub fn magnitude(z: Self) T {
            return @sqrt(z.squaredMagnitude());
        }

        /// The square of the distance from 0.
        pub fn squaredMagnitude(z: Self) T {
            return z.re * z.re + z.im * z.im;
        }

        fn over(z: Self, divisor: T) Self {
            return init(z.re / divisor, z.im / divisor);
        }
    };
}

/// The distance of `z` from 0, with no overflow on the way.
pub fn abs(z: anytype) @TypeOf(z.re, z.im) {
    return math.hypot(z.re, z.im);
}

/// The angle of `z`, from -π to π.
pub fn arg(z: anytype) @TypeOf(z.re, z.im) {
    return math.atan2(z.im, z.re);
}

/// `z`, with its imaginary part negated.
pub fn conj(z: anytype) Complex(@TypeOf(z.re, z.im)) {
    return .init(z.re, -z.im);
}

/// e to the power `z`, for a finite `z`.
pub fn exp(z: anytype) Complex(@TypeOf(z.re, z.im)) {
    const size = @exp(z.re);
    return if (z.im == 0) .init(size, z.im) else .init(size * @cos(z.im), size * @sin(z.im));
}

/// The natural logarithm of `z` whose imaginary part is from -π to π.
pub fn log(z: anytype) Complex(@TypeOf(z.re, z.im)) {
    return .init(@log(abs(z)), arg(z));
}
