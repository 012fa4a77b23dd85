// Exponentials, logarithms, powers and the hyperbolic functions.
#pragma once

namespace __ptxlens {
// Beyond this, e^x and e^-x are out of range even after multiplying by anything that these functions do.
#define __PL_EXP_LIMIT __PL_BY_PRECISION(120, 800)

// e^x = 2^n * e^r, where n is x / ln 2 rounded and so |r| <= ln 2 / 2.
__PL_REAL _Fp exp(_Fp x) {
  x = clamp(x, __PL_EXP_LIMIT);
  const _Fp n = __builtin_ptx_rint(x * log2_e<_Fp>().hi);
  const _Fp r = __PL_FMA(n, -ln_2<_Fp>().lo, __PL_FMA(n, -ln_2<_Fp>().hi, x));
  return scale(__PL_FMA(__PL_FMA(exp_tail(r), r, _Fp(1)), r, _Fp(1)), int(n));
}
__PL_REAL _Fp exp2(_Fp x) {
  x = clamp(x, __PL_BY_PRECISION(160, 1100));
  const _Fp n = __builtin_ptx_rint(x), r = x - n;
  return scale(__PL_FMA(exp2_tail(r), r, _Fp(1)), int(n));
}

// For float, the hardware raises 2 to what is left of x / ln 2. The sum puts n, biased as an exponent, in the low bits.
// Out of range n stops growing, and the rest overflows or vanishes.
__PL_ASM1(float, exp2_of_rest, float, "ex2.approx.ftz.f32", "=f", "f")
__PL_ANY float exp(float x) {
  const float shift = 0x1.8p23f + 127, bounded = __builtin_ptx_min(__builtin_ptx_max(x, -87.0f), 88.0f);
  const float sum = __PL_FMA(bounded, log2_e<float>().hi, shift);
  const float rest = __PL_FMA(x, log2_e<float>().lo, __PL_FMA(x, log2_e<float>().hi, shift - sum));
  return rounded_product(exp2_of_rest(rest), __builtin_bit_cast(float, __builtin_bit_cast(unsigned, sum) << 23));
}
__PL_ANY float exp2(float x) { return approximate_exp2(x); }

// e^x = 2^*n * (1 + the result), with a few digits to spare.
__PL_REAL wide<_Fp> exp_parts(wide<_Fp> x, int *n) {
  if (__builtin_ptx_abs(x.hi) > __PL_EXP_LIMIT) x = {__builtin_ptx_copysign(__PL_EXP_LIMIT, x.hi), 0};
  const _Fp k = __builtin_ptx_rint(x.hi * log2_e<_Fp>().hi);
  *n = int(k);
  const wide<_Fp> r = exact_sum(__PL_FMA(k, -ln_2<_Fp>().hi, x.hi), __PL_FMA(k, -ln_2<_Fp>().lo, x.lo));
  return ordered_sum(r.hi, __PL_FMA(r.hi * r.hi, exp_tail(r.hi), __PL_FMA(r.lo, r.hi, r.lo)));
}
// e^x * factor * 2^shift.
__PL_REAL _Fp exp_times(wide<_Fp> x, wide<_Fp> factor, int shift) {
  int n;
  const wide<_Fp> growth = add(exp_parts(x, &n), _Fp(1));
  return scale(collapse(multiply(growth, factor)), n + shift);
}
__PL_REAL _Fp exp_wide(wide<_Fp> x, int shift = 0) {
  int n;
  const wide<_Fp> excess = exp_parts(x, &n), sum = ordered_sum(_Fp(1), excess.hi);
  return scale(sum.hi + (sum.lo + excess.lo), n + shift);
}
__PL_LONG_REAL _Fp exp10(_Fp x) { return exp_wide(multiply(ln_10<_Fp>(), x)); }

// Beyond this, e^-x vanishes beside 1.
#define __PL_EXP_SWAMPS __PL_BY_PRECISION(20, 40)

// e^x - 1 for |x| <= __PL_EXP_SWAMPS.
__PL_REAL wide<_Fp> expm1_wide(_Fp x) {
  int n;
  const wide<_Fp> excess = exp_parts(wide<_Fp>{x, 0}, &n);
  const _Fp power = power_of_two<_Fp>(n);
  return add(exact_sum(power, _Fp(-1)), wide<_Fp>{excess.hi * power, excess.lo * power});
}
__PL_LONG_REAL _Fp expm1(_Fp x) {
  if (x > __PL_EXP_SWAMPS) return exp(x);
  return __builtin_ptx_copysign(expm1_wide(clamp(x, __PL_EXP_SWAMPS)).hi, x);
}
__PL_LONG_REAL _Fp sinh(_Fp x) {
  const _Fp a = __builtin_ptx_abs(x);
  if (a > __PL_EXP_SWAMPS) return __builtin_ptx_copysign(exp_wide(wide<_Fp>{a, 0}, -1), x);
  const wide<_Fp> e = expm1_wide(a);
  return __builtin_ptx_copysign(add(e, divide(e, add(e, _Fp(1)))).hi * _Fp(0.5), x);
}
__PL_LONG_REAL _Fp cosh(_Fp x) {
  const _Fp a = __builtin_ptx_abs(x);
  if (a > __PL_EXP_SWAMPS) return exp_wide(wide<_Fp>{a, 0}, -1);
  const wide<_Fp> e = add(expm1_wide(a), _Fp(1));
  return add(e, divide(wide<_Fp>{1, 0}, e)).hi * _Fp(0.5);
}
__PL_LONG double tanh(double x) {
  const wide<double> e = expm1_wide(clamp(2 * __builtin_ptx_abs(x), 40.0));
  return __builtin_ptx_copysign(collapse(divide(e, add(e, 2.0))), x);
}
__PL_LONG float tanh(float x) {
  const float a = __builtin_ptx_abs(x), square = x * x;
  const float magnitude = a < 0.625f ? __PL_FMA(a * square, tanh_tail(square), a) : 1 - 2 / (exp(2 * a) + 1);
  return __builtin_ptx_copysign(magnitude, x);
}

// x = 2^*k * (1 + the result), with 1 + the result between sqrt(1/2) and sqrt(2). For finite x > 0.
__PL_REAL _Fp log_reduce(_Fp x, _Fp *k) {
  typedef typename layout<_Fp>::signed_bits bits;
  const bool subnormal = is_subnormal(x);
  const bits word = __builtin_bit_cast(bits, subnormal ? x * _Fp(0x1p60) : x);
  const bits exponent = (word - __builtin_bit_cast(bits, sqrt_half<_Fp>().hi)) >> layout<_Fp>::fraction;
  *k = _Fp(int(exponent) - (subnormal ? 60 : 0));
  return __builtin_bit_cast(_Fp, word - exponent * (bits(1) << layout<_Fp>::fraction)) - 1;
}
// ln(1 + f) = 2 atanh(s) = 2s + 2s^3/3 + ..., where s = f / (2 + f). pow multiplies the error by up to a thousand, so
// the cubic term is wide as well.
__PL_REAL wide<_Fp> log_near_one(_Fp f) {
  wide<_Fp> s = divide(wide<_Fp>{f, 0}, ordered_sum(_Fp(2), f));
  s = ordered_sum(s.hi, s.lo);
  const wide<_Fp> square = multiply(s, s), lead = two_thirds<_Fp>();
  const wide<_Fp> series = ordered_sum(lead.hi, __PL_FMA(square.hi, atanh_tail(square.hi), lead.lo));
  const wide<_Fp> rest = multiply(multiply(square, s), series), sum = ordered_sum(2 * s.hi, rest.hi);
  return {sum.hi, sum.lo + __PL_FMA(_Fp(2), s.lo, rest.lo)};
}
__PL_LONG_REAL wide<_Fp> log_wide(_Fp x) {
  _Fp k;
  const wide<_Fp> fraction = log_near_one(log_reduce(x, &k));
  return add(multiply(ln_2<_Fp>(), k), fraction);
}
__PL_REAL wide<_Fp> log_wide(wide<_Fp> x) { return add(log_wide(x.hi), x.lo / x.hi); }
// `result`, unless x is zero, negative, infinite or NaN.
__PL_REAL _Fp log_or_special(_Fp x, _Fp result) {
  return x > 0 ? (x < __PL_INF ? result : x) : (x == 0 ? -__PL_INF : __PL_NAN);
}

__PL_LONG double log(double x) { return log_or_special(x, log_wide(x).hi); }
__PL_LONG float log(float x) {
  float k;
  const float f = log_reduce(x, &k);
  const float fraction = __PL_FMA(f, f * log_tail(f), f);
  return log_or_special(x, __PL_FMA(k, ln_2<float>().hi, fraction));
}
__PL_LONG_REAL _Fp log2(_Fp x) {
  _Fp k;
  const wide<_Fp> fraction = log_near_one(log_reduce(x, &k));
  return log_or_special(x, add(multiply(fraction, log2_e<_Fp>()), k).hi);
}
__PL_LONG_REAL _Fp log10(_Fp x) { return log_or_special(x, collapse(multiply(log_wide(x), log10_e<_Fp>()))); }
__PL_LONG_REAL _Fp log1p(_Fp x) {
  const wide<_Fp> sum = exact_sum(_Fp(1), x);
  return sum.hi == 1 ? x : log_or_special(sum.hi, log_wide(sum).hi);
}

// Beyond this, 1 vanishes beside x^2.
#define __PL_SQUARE_SWAMPS __PL_BY_PRECISION(0x1p14, 0x1p28)

__PL_LONG_REAL _Fp asinh(_Fp x) {
  const _Fp a = __builtin_ptx_abs(x);
  if (a > __PL_SQUARE_SWAMPS) return __builtin_ptx_copysign(log(a) + ln_2<_Fp>().hi, x);
  return __builtin_ptx_copysign(log1p(__PL_FMA(a, a / (1 + __builtin_ptx_sqrt(__PL_FMA(a, a, _Fp(1)))), a)), x);
}
__PL_LONG_REAL _Fp acosh(_Fp x) {
  if (x > __PL_SQUARE_SWAMPS) return log(x) + ln_2<_Fp>().hi;
  const _Fp t = rounded_sum(x, _Fp(-1));
  return t < 0 ? __PL_NAN : log1p(t + __builtin_ptx_sqrt(__PL_FMA(t, t, 2 * t)));
}
__PL_LONG_REAL _Fp atanh(_Fp x) {
  const _Fp a = __builtin_ptx_abs(x);
  if (a < 1 / __PL_SQUARE_SWAMPS) return x;
  if (!(a < 1)) return a == 1 ? x * __PL_INF : __PL_NAN;
  const wide<_Fp> ratio = divide(ordered_sum(_Fp(1), a), ordered_sum(_Fp(1), -a));
  return __builtin_ptx_copysign(log_wide(ratio).hi * _Fp(0.5), x);
}

__PL_LONG_REAL _Fp pow(_Fp x, _Fp y) {
  const _Fp a = __builtin_ptx_abs(x), half = y * _Fp(0.5);
  const bool whole = __builtin_ptx_trunc(y) == y, odd = whole && __builtin_ptx_trunc(half) != half;
  if (y == 0 || x == 1) return 1;
  if (x != x || y != y) return x + y;
  _Fp magnitude;
  if (a == 0 || a == __PL_INF) magnitude = (a == 0) == (y < 0) ? __PL_INF : _Fp(0);
  else if (x < 0 && !whole) return __PL_NAN;
  else magnitude = a == 1 ? a : exp_wide(multiply(log_wide(a), y));
  return odd ? __builtin_ptx_copysign(magnitude, x) : magnitude;
}
// x^(1/3), or x^(-1/3) when `sign` is -1.
__PL_LONG_REAL _Fp cube_root(_Fp x, _Fp sign) {
  if (x == 0 || !is_finite(x)) return sign < 0 ? 1 / x : x;
  const wide<_Fp> third = multiply(two_thirds<_Fp>(), sign * _Fp(0.5));
  return __builtin_ptx_copysign(exp_wide(multiply(log_wide(__builtin_ptx_abs(x)), third)), x);
}
}
