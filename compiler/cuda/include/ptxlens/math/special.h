// The error function and its relatives, and the gamma function.
#pragma once

namespace __ptxlens {
__PL_LONG_REAL _Fp erf(_Fp x) {
  const _Fp a = __builtin_ptx_abs(x);
  if (!(a >= 1)) return __PL_FMA(x, erf_tail(x * x), x);
  const _Fp b = ::min(a, __PL_BY_PRECISION(4, 6));
  return __builtin_ptx_copysign(1 - exp(__PL_FMA(-b, b, log_erfcx(b - _Fp(1.5)))), x);
}

// e^(a^2) erfc(a) for moderate a >= 0. Times 1 + 2a, it is nearly constant in (a - 4) / (a + 4), which maps the whole
// half line to [-1, 1] (Shepherd and Laframboise, 1981).
__PL_REAL wide<_Fp> scaled_erfc(wide<_Fp> a) {
  const _Fp t = collapse(divide(add(a, _Fp(-4)), add(a, _Fp(4))));
  return divide(ordered_sum(_Fp(1), erfcx_tail(t)), add(wide<_Fp>{2 * a.hi, 2 * a.lo}, _Fp(1)));
}
__PL_LONG_REAL _Fp erfc(_Fp x) {
  const _Fp a = clamp(__builtin_ptx_abs(x), _Fp(40));
  const _Fp tail = exp_times(exact_product(-a, a), scaled_erfc(wide<_Fp>{a, 0}), 0);
  return x < 0 ? 2 - tail : tail;
}
__PL_LONG_REAL _Fp normcdf(_Fp x) {
  const _Fp a = clamp(__builtin_ptx_abs(x), _Fp(40));
  const _Fp tail = exp_times(exact_product(a * _Fp(-0.5), a), scaled_erfc(multiply(sqrt_half<_Fp>(), a)), -1);
  return x > 0 ? 1 - tail : tail;
}
__PL_LONG_REAL _Fp erfcx(_Fp x) {
  if (x > __PL_SQUARE_SWAMPS) return _Fp(0.5641895835477563) / x;
  const _Fp a = x < -40 ? _Fp(40) : __builtin_ptx_abs(x), mirrored = collapse(scaled_erfc(wide<_Fp>{a, 0}));
  return x < 0 ? exp_wide(exact_product(a, a), 1) - mirrored : mirrored;
}

// What follows is in double for both precisions.

// erfinv(y) for |y| <= 1/2, by Newton's method from two terms of its series.
__PL_COLD double central_erfinv(double y) {
  const double slope = 0.886226925452758;
  double x = slope * y * __PL_FMA(y * y, 0.3, 1.0);
#pragma unroll 1
  for (int i = 0; i < 4; ++i) x -= __PL_FMA(x, erf_tail(x * x), x - y) * slope * exp(x * x);
  return __builtin_ptx_copysign(x, y);
}
// erfcinv(y) for y <= 1/2, by Newton's method on ln erfc, which is concave and does not underflow.
__PL_COLD double tail_erfcinv(double y) {
  if (!(y > 0)) return y == 0 ? __builtin_inf() : __builtin_nan("");
  const wide<double> target = negate(log_wide(y));
  double x = __builtin_ptx_sqrt(target.hi) - 0.3;
#pragma unroll 1
  for (int i = 0; i < 5; ++i) {
    const wide<double> scaled = scaled_erfc(wide<double>{x, 0});
    x += add(add(target, exact_product(-x, x)), log_wide(scaled)).hi * scaled.hi * 0.886226925452758;
  }
  return x;
}
__PL_LONG double erfinv(double y) {
  const double a = __builtin_ptx_abs(y);
  return a <= 0.5 ? central_erfinv(y) : __builtin_ptx_copysign(tail_erfcinv(1 - a), y);
}
__PL_LONG double erfcinv(double y) {
  return y < 0.5 ? tail_erfcinv(y) : y <= 1.5 ? central_erfinv(1 - y) : -tail_erfcinv(2 - y);
}
__PL_LONG double normcdfinv(double p) { return 0 - erfcinv(2 * p) * 1.4142135623730951; }

// ln |gamma(x)| for 2^-60 <= |x| <= 2^60, away from the poles. Far to the left it reflects, and then it steps x up
// until Stirling's series converges.
__PL_COLD wide<double> log_gamma(double x) {
  const bool reflect = x < -30;
  wide<double> z{reflect ? -x : x, 0}, steps{reflect ? x * sinpi(x) : 1, 0};
  for (; z.hi < 12; z = add(z, 1.0)) steps = multiply(steps, z);
  const double inverse = 1 / z.hi;
  wide<double> sum = add(multiply(add(z, -0.5), log_wide(z)), negate(z));
  sum = add(add(sum, half_ln_two_pi<double>()), inverse * stirling_tail(inverse * inverse));
  sum = add(sum, reflect ? log_wide(::abs(steps.hi)) : negate(log_wide(steps.hi < 0 ? negate(steps) : steps)));
  return reflect ? add(ln_pi<double>(), negate(sum)) : sum;
}
__PL_LONG double lgamma(double x) {
  const double a = __builtin_ptx_abs(x);
  if (x != x) return x;
  if (a == __builtin_inf() || (x <= 0 && __builtin_ptx_trunc(x) == x)) return __builtin_inf();
  if (a < 0x1p-60) return -log(a);
  if (a > 0x1p60) return x * (log(x) - 1);
  // Around the zeros at 1 and 2 the sum would cancel. Adding zero makes those two results positive.
  if (__builtin_ptx_abs(x - 1) < 0.125) return __PL_FMA(x - 1, lgamma_near_one(x - 1), 0.0);
  if (__builtin_ptx_abs(x - 2) < 0.125) return (x - 2) * lgamma_near_two(x - 2);
  return log_gamma(x).hi;
}
__PL_LONG double tgamma(double x) {
  if (__builtin_ptx_abs(x) < 0x1p-60) return 1 / x;
  if (x != x || (x < 0 && __builtin_ptx_trunc(x) == x)) return __builtin_nan("");
  if (x > 172) return __builtin_inf();
  const double magnitude = exp_wide(log_gamma(x));
  return x < 0 && ((long long)__builtin_ptx_floor(x) & 1) ? -magnitude : magnitude;
}
}
