// The operators of __int128, which the compiler calls by name. It passes such a number as it does this struct.
#pragma once

typedef __int128 __int128_t;
typedef unsigned __int128 __uint128_t;

namespace __ptxlens_int128 {
typedef unsigned long long word;
struct __attribute__((aligned(16))) number { word low, high; };

__PL_CONSTEXPR bool is_true(number a) { return (a.low | a.high) != 0; }
__PL_CONSTEXPR bool is_negative(number a) { return (long long)a.high < 0; }
__PL_CONSTEXPR bool equal(number a, number b) { return ((a.low ^ b.low) | (a.high ^ b.high)) == 0; }
__PL_CONSTEXPR bool differ(number a, number b) { return !equal(a, b); }
__PL_CONSTEXPR bool below(number a, number b) { return a.high == b.high ? a.low < b.low : a.high < b.high; }
__PL_CONSTEXPR bool less(number a, number b) { return a.high == b.high ? a.low < b.low : (long long)a.high < (long long)b.high; }
__PL_CONSTEXPR bool above(number a, number b) { return below(b, a); }
__PL_CONSTEXPR bool greater(number a, number b) { return less(b, a); }
__PL_CONSTEXPR bool not_below(number a, number b) { return !below(a, b); }
__PL_CONSTEXPR bool not_less(number a, number b) { return !less(a, b); }
__PL_CONSTEXPR bool not_above(number a, number b) { return !below(b, a); }
__PL_CONSTEXPR bool not_greater(number a, number b) { return !less(b, a); }

__PL_CONSTEXPR number both(number a, number b) { return {a.low & b.low, a.high & b.high}; }
__PL_CONSTEXPR number either(number a, number b) { return {a.low | b.low, a.high | b.high}; }
__PL_CONSTEXPR number one_of(number a, number b) { return {a.low ^ b.low, a.high ^ b.high}; }
__PL_CONSTEXPR number invert(number a) { return {~a.low, ~a.high}; }
// The bits that cross are shifted in two steps, since one of 64 is undefined.
__PL_CONSTEXPR number shift_left(number a, int n) {
  return n >= 64 ? number{0, a.low << (n - 64)} : number{a.low << n, a.high << n | a.low >> 1 >> (63 - n)};
}
__PL_CONSTEXPR number shift_right(number a, int n) {
  return n >= 64 ? number{a.high >> (n - 64), 0} : number{a.low >> n | a.high << 1 << (63 - n), a.high >> n};
}
__PL_CONSTEXPR number signed_shift_right(number a, int n) {
  const number sign = {word((long long)a.high >> 63), word((long long)a.high >> 63)};
  return one_of(shift_right(one_of(a, sign), n), sign);
}

__PL_CONSTEXPR number add(number a, number b) { return {a.low + b.low, a.high + b.high + (a.low + b.low < a.low)}; }
__PL_CONSTEXPR number subtract(number a, number b) { return {a.low - b.low, a.high - b.high - (a.low < b.low)}; }
__PL_CONSTEXPR number negate(number a) { return subtract({0, 0}, a); }
__PL_CONSTEXPR number negate_if(bool wanted, number a) { return wanted ? negate(a) : a; }
__PL_CONSTEXPR number magnitude(number a) { return negate_if(is_negative(a), a); }
__PL_CONSTEXPR number multiply(number a, number b) {
  return {a.low * b.low, __builtin_ptx_mulhi(a.low, b.low) + a.low * b.high + a.high * b.low};
}

__PL_CONSTEXPR int width(number a) { return a.high ? 128 - __builtin_ptx_clz(a.high) : 64 - __builtin_ptx_clz(a.low); }
struct division { number whole, rest; };
constexpr __attribute__((host, device)) division divide(number a, number b) {
  if ((a.high | b.high) == 0 || !is_true(b)) return {{a.low / b.low, 0}, {a.low % b.low, 0}};
  number whole = {0, 0};
  int steps = width(a) - width(b);
  for (b = shift_left(b, steps > 0 ? steps : 0); steps >= 0; --steps, b = shift_right(b, 1)) {
    const bool fits = !below(a, b);
    whole = either(shift_left(whole, 1), {fits, 0});
    if (fits) a = subtract(a, b);
  }
  return {whole, a};
}
__PL_CONSTEXPR number quotient(number a, number b) { return divide(a, b).whole; }
__PL_CONSTEXPR number remainder(number a, number b) { return divide(a, b).rest; }
__PL_CONSTEXPR number signed_quotient(number a, number b) {
  return negate_if(is_negative(a) != is_negative(b), quotient(magnitude(a), magnitude(b)));
}
__PL_CONSTEXPR number signed_remainder(number a, number b) { return negate_if(is_negative(a), remainder(magnitude(a), magnitude(b))); }

// The top 64 bits round as the whole would, once the lowest of them says whether any other is set.
template <class _Fp> __PL_CONSTEXPR _Fp rounded(number a) {
  if (a.high == 0) return _Fp(a.low);
  const int dropped = width(a) - 64;
  return _Fp(shift_right(a, dropped).low | (a.low << (64 - dropped) != 0)) * _Fp(1ull << (dropped - 1)) * 2;
}
__PL_CONSTEXPR float to_float(number a) { return rounded<float>(a); }
__PL_CONSTEXPR double to_double(number a) { return rounded<double>(a); }
__PL_CONSTEXPR float signed_to_float(number a) { return to_float(magnitude(a)) * (is_negative(a) ? -1 : 1); }
__PL_CONSTEXPR double signed_to_double(number a) { return to_double(magnitude(a)) * (is_negative(a) ? -1 : 1); }
__PL_CONSTEXPR number from_double(double x) {
  const double size = x < 0 ? -x : x;
  const word high = word(size * 0x1p-64);
  return negate_if(x < 0, {word(size - double(high) * 0x1p64), high});
}
}
