// What the math functions are built from: the layout of float and double, and numbers held as the unevaluated sum of
// two of either, which carry about twice the digits (Dekker, 1971).
#pragma once

#define __PL_FMA __builtin_ptx_fma
#define __PL_REAL template <class _Fp> __PL_ANY
#define __PL_LONG_REAL template <class _Fp> __PL_LONG
// A constant that differs between float and double.
#define __PL_BY_PRECISION(single, twice) _Fp(sizeof(_Fp) == 4 ? single : twice)

namespace __ptxlens {
template <class _Fp> struct layout;
template <> struct layout<float> {
  typedef unsigned bits;
  typedef int signed_bits;
  static constexpr int fraction = 23, bias = 127;
};
template <> struct layout<double> {
  typedef unsigned long long bits;
  typedef long long signed_bits;
  static constexpr int fraction = 52, bias = 1023;
};
#define __PL_TO_BITS(x) __builtin_bit_cast(typename layout<_Fp>::bits, x)
#define __PL_INF _Fp(__builtin_inf())
#define __PL_NAN _Fp(__builtin_nan(""))

// 2^n, for the exponent of a normal number.
__PL_REAL _Fp power_of_two(int n) {
  return __builtin_bit_cast(_Fp, (typename layout<_Fp>::bits)(n + layout<_Fp>::bias) << layout<_Fp>::fraction);
}
// x * 2^n for x near 1, in two steps so that n may reach beyond either end of the range.
__PL_REAL _Fp scale(_Fp x, int n) { return x * power_of_two<_Fp>(n >> 1) * power_of_two<_Fp>(n - (n >> 1)); }
// Keeps a NaN, unlike min and max.
__PL_REAL _Fp clamp(_Fp x, _Fp limit) { return __builtin_ptx_abs(x) > limit ? __builtin_ptx_copysign(limit, x) : x; }

template <class _Fp> struct wide { _Fp hi, lo; };

// Operations that are never fused into an fma with their neighbours.
__PL_ANY float rounded_sum(float a, float b) { return __fadd_rn(a, b); }
__PL_ANY double rounded_sum(double a, double b) { return __dadd_rn(a, b); }
__PL_ANY float rounded_product(float a, float b) { return __fmul_rn(a, b); }
__PL_ANY double rounded_product(double a, double b) { return __dmul_rn(a, b); }

__PL_REAL wide<_Fp> exact_product(_Fp a, _Fp b) {
  _Fp hi = rounded_product(a, b);
  return {hi, __PL_FMA(a, b, -hi)};
}
// Exact when |a| >= |b|.
__PL_REAL wide<_Fp> ordered_sum(_Fp a, _Fp b) {
  _Fp hi = a + b;
  return {hi, b - (hi - a)};
}
__PL_REAL wide<_Fp> exact_sum(_Fp a, _Fp b) {
  _Fp hi = a + b, from_b = hi - a;
  return {hi, (a - (hi - from_b)) + (b - from_b)};
}

__PL_REAL wide<_Fp> negate(wide<_Fp> a) { return {-a.hi, -a.lo}; }
__PL_REAL wide<_Fp> add(wide<_Fp> a, _Fp b) {
  wide<_Fp> sum = exact_sum(a.hi, b);
  return ordered_sum(sum.hi, sum.lo + a.lo);
}
__PL_REAL wide<_Fp> add(wide<_Fp> a, wide<_Fp> b) {
  wide<_Fp> sum = exact_sum(a.hi, b.hi);
  return ordered_sum(sum.hi, sum.lo + (a.lo + b.lo));
}
// The products and the quotient are not renormalised: `lo` may reach a few units in the last place of `hi`.
__PL_REAL wide<_Fp> multiply(wide<_Fp> a, _Fp b) {
  wide<_Fp> product = exact_product(a.hi, b);
  return {product.hi, __PL_FMA(a.lo, b, product.lo)};
}
__PL_REAL wide<_Fp> multiply(wide<_Fp> a, wide<_Fp> b) {
  wide<_Fp> product = exact_product(a.hi, b.hi);
  return {product.hi, __PL_FMA(a.hi, b.lo, __PL_FMA(a.lo, b.hi, product.lo))};
}
__PL_REAL wide<_Fp> divide(wide<_Fp> a, wide<_Fp> b) {
  _Fp inverse = _Fp(1) / b.hi, hi = rounded_product(a.hi, inverse);
  return {hi, __PL_FMA(-hi, b.lo, __PL_FMA(-hi, b.hi, a.hi) + a.lo) * inverse};
}
__PL_REAL _Fp collapse(wide<_Fp> a) { return a.hi + a.lo; }
}
