// Circular functions and their inverses.
#pragma once

namespace __ptxlens {
// quadrant * pi/2 + rest, with |rest| <= pi/4.
template <class _Fp> struct angle { wide<_Fp> rest; int quadrant; };

// Reduces a finite x >= 2^16 (Payne and Hanek, 1983). Digits of 2/pi far enough to the left only add whole turns, and
// those far to the right do not matter, so the significand is multiplied by a window of 192 of them.
__PL_REAL angle<double> payne_hanek(_Fp x) {
  typedef unsigned long long word;
  const word bits = __builtin_bit_cast(word, x), significand = (bits & ~0ull >> 12) | 1ull << 52;
  const int first = int(bits >> 52) - 1075 + 62, shift = first & 63;
  word a = 0, b = 0, c = 0, d = 0;
#pragma unroll 1
  for (int i = 0; i < 4; ++i) a = b, b = c, c = d, d = two_over_pi_digits((first >> 6) + i);
  if (shift != 0) {
    a = a << shift | b >> (64 - shift);
    b = b << shift | c >> (64 - shift);
    c = c << shift | d >> (64 - shift);
  }
  const word partial = significand * b, low = partial + __builtin_ptx_mulhi(significand, c);
  const word high = significand * a + __builtin_ptx_mulhi(significand, b) + (low < partial);
  // The top two bits count quarter turns. Read as signed, the others are the distance to the nearest one.
  const word upper = high << 2 | low >> 62, lower = low << 2;
  const wide<double> lead = exact_sum(double((long long)upper >> 11) * 0x1p-53,
                                      double((upper & 0x7ff) << 42 | lower >> 22) * 0x1p-106);
  const wide<double> rest = multiply(add(lead, double(lower & 0x3fffff) * 0x1p-128), half_pi<double>());
  return {ordered_sum(rest.hi, rest.lo), int((high + (1ull << 61)) >> 62)};
}

__PL_COLD angle<double> reduce_huge(double x) { return payne_hanek(x); }
// A struct is returned through the stack, so for a float the quadrant rides in the two last bits of the rest.
__PL_COLD long long reduce_huge_float(double x) {
  const angle<double> huge = payne_hanek(x);
  return __builtin_bit_cast(long long, huge.rest.hi) & ~3ll | huge.quadrant;
}

// Reduces a >= 0. Infinity gives NaN.
__PL_REAL angle<_Fp> reduce(_Fp a) {
  if (a >= __PL_BY_PRECISION(0x1p16, 0x1p30) && a < __PL_INF) {
    const long long packed = sizeof(_Fp) == 4 ? reduce_huge_float(a) : 0;
    const angle<double> huge =
        sizeof(_Fp) == 4 ? angle<double>{{__builtin_bit_cast(double, packed & ~3ll), 0}, int(packed & 3)} : reduce_huge(a);
    const _Fp hi = _Fp(huge.rest.hi);
    return {{hi, _Fp((huge.rest.hi - hi) + huge.rest.lo)}, huge.quadrant};
  }
  const _Fp n = __builtin_ptx_rint(a * _Fp(0.6366197723675814));
  const wide<_Fp> second = exact_product(n, -half_pi<_Fp>().lo);
  const wide<_Fp> rest = exact_sum(__PL_FMA(n, -half_pi<_Fp>().hi, a), second.hi);
  return {ordered_sum(rest.hi, __PL_FMA(n, -half_pi_third_part<_Fp>(), rest.lo + second.lo)), int(n)};
}
// Reduces pi * a for a >= 0.
__PL_REAL angle<_Fp> reduce_half_turns(_Fp a) {
  a = __PL_FMA(__builtin_ptx_floor(a * _Fp(0.5)), _Fp(-2), a);
  const _Fp n = __builtin_ptx_rint(2 * a);
  return {multiply(half_pi<_Fp>(), 2 * a - n), int(n)};
}

// sin r - r.hi and cos r - 1.
__PL_REAL _Fp sine_excess(wide<_Fp> r) {
  const _Fp square = r.hi * r.hi;
  return __PL_FMA(square, __PL_FMA(r.hi, sine_tail(square), r.lo * _Fp(-0.5)), r.lo);
}
__PL_REAL _Fp cosine_excess(wide<_Fp> r) {
  const wide<_Fp> square = exact_product(r.hi, r.hi);
  const _Fp small = __PL_FMA(square.lo, _Fp(-0.5), -r.hi * r.lo);
  return __PL_FMA(square.hi, _Fp(-0.5), __PL_FMA(square.hi * square.hi, cosine_tail(square.hi), small));
}
// The sine of the angle after `quarters` more quarter turns. Subtracting from zero keeps an exact zero positive.
__PL_REAL _Fp sine_of(angle<_Fp> turn, int quarters) {
  const int quadrant = turn.quadrant + quarters;
  const _Fp value = quadrant & 1 ? 1 + cosine_excess(turn.rest) : turn.rest.hi + sine_excess(turn.rest);
  return quadrant & 2 ? 0 - value : value;
}
__PL_REAL _Fp odd_in(_Fp x, _Fp value) { return is_negative(x) ? -value : value; }

__PL_LONG_REAL _Fp sin(_Fp x) { return odd_in(x, sine_of(reduce(__builtin_ptx_abs(x)), 0)); }
__PL_LONG_REAL _Fp cos(_Fp x) { return sine_of(reduce(__builtin_ptx_abs(x)), 1); }
__PL_LONG_REAL _Fp sinpi(_Fp x) { return odd_in(x, sine_of(reduce_half_turns(__builtin_ptx_abs(x)), 0)); }
__PL_LONG_REAL _Fp cospi(_Fp x) { return sine_of(reduce_half_turns(__builtin_ptx_abs(x)), 1); }
__PL_REAL void sincos(_Fp x, _Fp *sine, _Fp *cosine) {
  const angle<_Fp> turn = reduce(__builtin_ptx_abs(x));
  *sine = odd_in(x, sine_of(turn, 0));
  *cosine = sine_of(turn, 1);
}
__PL_LONG_REAL _Fp tan(_Fp x) {
  const angle<_Fp> turn = reduce(__builtin_ptx_abs(x));
  wide<_Fp> above = ordered_sum(turn.rest.hi, sine_excess(turn.rest));
  wide<_Fp> below = ordered_sum(_Fp(1), cosine_excess(turn.rest));
  if (turn.quadrant & 1) {
    const wide<_Fp> sine = above;
    above = negate(below);
    below = sine;
  }
  return odd_in(x, collapse(divide(above, below)));
}

// asin a for 0 <= a <= 1/2, given a^2.
__PL_REAL wide<_Fp> small_asin(_Fp a, _Fp square) {
  return ordered_sum(a, rounded_product(a * square, asin_tail(square)));
}
// acos a for a >= 1/2, as 2 asin(sqrt((1 - a) / 2)).
__PL_REAL wide<_Fp> small_acos(_Fp a) {
  const _Fp square = __PL_FMA(a, _Fp(-0.5), _Fp(0.5));
  const wide<_Fp> half = small_asin(__builtin_ptx_sqrt(square), square);
  return {2 * half.hi, 2 * half.lo};
}
__PL_REAL wide<_Fp> quarters_minus(int quarters, wide<_Fp> a) {
  return add(wide<_Fp>{half_pi<_Fp>().hi * quarters, half_pi<_Fp>().lo * quarters}, negate(a));
}
__PL_LONG_REAL _Fp asin(_Fp x) {
  const _Fp a = __builtin_ptx_abs(x);
  return __builtin_ptx_copysign(a <= _Fp(0.5) ? small_asin(a, a * a).hi : quarters_minus(1, small_acos(a)).hi, x);
}
__PL_LONG_REAL _Fp acos(_Fp x) {
  if (__builtin_ptx_abs(x) <= _Fp(0.5)) return quarters_minus(1, small_asin(x, x * x)).hi;
  const wide<_Fp> acute = small_acos(__builtin_ptx_abs(x));
  return x < 0 ? quarters_minus(2, acute).hi : acute.hi;
}

// atan a for 0 <= a <= 1. Programs compute pi as 4 * atan(1), so that one is exact.
__PL_REAL wide<_Fp> small_atan(_Fp a) {
  if (a == 1) return {half_pi<_Fp>().hi / 2, half_pi<_Fp>().lo / 2};
  const _Fp square = a * a;
  return ordered_sum(a, rounded_product(a * square, atan_tail(square)));
}
__PL_LONG_REAL _Fp atan(_Fp x) {
  const _Fp a = __builtin_ptx_abs(x);
  const wide<_Fp> acute = small_atan(a > 1 ? 1 / a : a);
  return __builtin_ptx_copysign(a > 1 ? quarters_minus(1, acute).hi : acute.hi, x);
}
__PL_LONG_REAL _Fp atan2(_Fp y, _Fp x) {
  if (x != x || y != y) return x + y;
  const _Fp across = __builtin_ptx_abs(x), up = __builtin_ptx_abs(y);
  wide<_Fp> turn = small_atan(up == across ? _Fp(up != 0) : ::min(up, across) / ::max(up, across));
  if (up > across) turn = quarters_minus(1, turn);
  if (is_negative(x)) turn = quarters_minus(2, turn);
  return __builtin_ptx_copysign(turn.hi, y);
}
}
