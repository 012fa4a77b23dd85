// Functions whose result needs no approximation: rounding, taking numbers apart, remainders, and lengths.
#pragma once

namespace __ptxlens {
__PL_REAL bool is_negative(_Fp x) { return __builtin_bit_cast(typename layout<_Fp>::signed_bits, x) < 0; }
__PL_REAL bool is_finite(_Fp x) { return __builtin_ptx_abs(x) < __PL_INF; }
__PL_REAL bool is_subnormal(_Fp x) { return __builtin_ptx_abs(x) < __PL_BY_PRECISION(0x1p-126, 0x1p-1022); }

// Halves go away from zero. With the number just below one half, nothing smaller is carried up to the next integer.
__PL_REAL _Fp round(_Fp x) {
  const _Fp nearly_half = __PL_BY_PRECISION(0x1.fffffep-2, 0x1.fffffffffffffp-2);
  return __builtin_ptx_trunc(rounded_sum(x, __builtin_ptx_copysign(nearly_half, x)));
}
__PL_REAL _Fp modf(_Fp x, _Fp *whole) {
  *whole = __builtin_ptx_trunc(x);
  return __builtin_ptx_copysign(x == *whole ? _Fp(0) : rounded_sum(x, -*whole), x);
}

__PL_REAL _Fp frexp(_Fp x, int *exponent) {
  typedef layout<_Fp> form;
  typedef typename form::bits bits;
  *exponent = 0;
  if (x == 0 || !is_finite(x)) return x;
  const bool subnormal = is_subnormal(x);
  const bits word = __PL_TO_BITS(subnormal ? x * _Fp(0x1p60) : x), field = bits(2 * form::bias + 1) << form::fraction;
  *exponent = int((word & field) >> form::fraction) - (form::bias - 1) - (subnormal ? 60 : 0);
  return __builtin_bit_cast(_Fp, (word & ~field) | bits(form::bias - 1) << form::fraction);
}
__PL_LONG_REAL _Fp ldexp(_Fp x, int n) {
  const int reach = layout<_Fp>::bias + layout<_Fp>::fraction + 4;
  int exponent;
  _Fp fraction = frexp(x, &exponent);
  return scale(fraction, ::min(::max(exponent + ::min(::max(n, -2 * reach), 2 * reach), -reach), reach));
}
__PL_REAL int ilogb(_Fp x) {
  int exponent;
  frexp(x, &exponent);
  return x == 0 || x != x ? INT_MIN : is_finite(x) ? exponent - 1 : INT_MAX;
}
__PL_REAL _Fp logb(_Fp x) { return x == 0 ? -__PL_INF : is_finite(x) ? _Fp(ilogb(x)) : x * x; }
__PL_REAL _Fp nextafter(_Fp x, _Fp towards) {
  if (x != x || towards != towards) return x + towards;
  if (x == towards) return towards;
  if (x == 0) return __builtin_ptx_copysign(__PL_BY_PRECISION(0x1p-149, 0x1p-1074), towards);
  return __builtin_bit_cast(_Fp, (x < towards) == (x > 0) ? __PL_TO_BITS(x) + 1 : __PL_TO_BITS(x) - 1);
}

// a mod b for finite a >= b > 0, by long division of the significands. Also gives the quotient's lowest bits.
__PL_LONG_REAL _Fp long_division(_Fp a, _Fp b, unsigned *quotient) {
  typedef typename layout<_Fp>::bits bits;
  const int digits = layout<_Fp>::fraction + 1, spare = int(sizeof(bits)) * 8 - digits;
  int a_exponent, b_exponent;
  bits rest = bits(frexp(a, &a_exponent) * power_of_two<_Fp>(digits));
  const bits divisor = bits(frexp(b, &b_exponent) * power_of_two<_Fp>(digits));
  int remaining = a_exponent - b_exponent;
  *quotient = 0;
  do {
    const int step = ::min(remaining, spare);
    const bits digit = (rest << step) / divisor;
    rest = (rest << step) - digit * divisor;
    *quotient = (*quotient << step) + unsigned(digit);
    remaining -= step;
  } while (remaining > 0);
  return ldexp(_Fp(rest), b_exponent - digits);
}
__PL_LONG_REAL _Fp fmod(_Fp x, _Fp y) {
  const _Fp a = __builtin_ptx_abs(x), b = __builtin_ptx_abs(y);
  if (!is_finite(x) || !(b > 0)) return __PL_NAN;
  unsigned quotient;
  return a < b ? x : __builtin_ptx_copysign(long_division(a, b, &quotient), x);
}
__PL_LONG_REAL _Fp remquo(_Fp x, _Fp y, int *low_bits) {
  const _Fp a = __builtin_ptx_abs(x), b = __builtin_ptx_abs(y);
  *low_bits = 0;
  if (!is_finite(x) || !(b > 0)) return __PL_NAN;
  unsigned quotient = 0;
  _Fp rest = a < b ? a : long_division(a, b, &quotient);
  if (rest > b - rest || (rest == b - rest && (quotient & 1))) {
    rest -= b;
    ++quotient;
  }
  *low_bits = is_negative(x) == is_negative(y) ? int(quotient & 7) : -int(quotient & 7);
  return is_negative(x) ? -rest : rest;
}
__PL_REAL _Fp remainder(_Fp x, _Fp y) { int low_bits; return remquo(x, y, &low_bits); }

// The length of a vector, or its reciprocal. Scaling keeps the squares of the components that matter in range.
__PL_LONG_REAL _Fp length(bool reciprocal, _Fp a, _Fp b, _Fp c = 0, _Fp d = 0) {
  const _Fp largest = ::max(::max(::abs(a), ::abs(b)), ::max(::abs(c), ::abs(d)));
  const _Fp big = __PL_BY_PRECISION(0x1p50, 0x1p450), shift = __PL_BY_PRECISION(0x1p90, 0x1p700);
  const _Fp factor = largest > big ? 1 / shift : largest < 1 / big ? shift : _Fp(1);
  a *= factor, b *= factor, c *= factor, d *= factor;
  const wide<_Fp> sum =
      add(add(exact_product(a, a), exact_product(b, b)), add(exact_product(c, c), exact_product(d, d)));
  const _Fp root = __builtin_ptx_sqrt(sum.hi);
  if (largest == __PL_INF) return reciprocal ? _Fp(0) : largest;
  if (!reciprocal) return root / factor;
  if (root == 0) return __PL_INF;
  const _Fp correction = (__PL_FMA(-root, root, sum.hi) + sum.lo) / (2 * root);
  return collapse(divide(wide<_Fp>{1, 0}, wide<_Fp>{root, correction})) * factor;
}

__PL_LONG_REAL _Fp length_of_all(bool reciprocal, int count, const _Fp *all) {
  _Fp largest = 0;
  for (int i = 0; i < count; ++i) largest = ::max(largest, ::abs(all[i]));
  if (largest == __PL_INF) return reciprocal ? _Fp(0) : largest;
  const _Fp big = __PL_BY_PRECISION(0x1p40, 0x1p450), shift = __PL_BY_PRECISION(0x1p90, 0x1p700);
  const _Fp factor = largest > big ? 1 / shift : largest < 1 / big ? shift : _Fp(1);
  wide<_Fp> sum{0, 0};
  for (int i = 0; i < count; ++i) sum = add(sum, exact_product(all[i] * factor, all[i] * factor));
  const _Fp root = __builtin_ptx_sqrt(collapse(sum));
  return reciprocal ? factor / root : root / factor;
}
}
