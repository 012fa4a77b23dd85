// Bessel functions, in double for both precisions: power series with twice the digits, and Hankel's expansion beyond
// where they would cancel.
#pragma once

#define __PL_BESSEL_SERIES_END 25
namespace __ptxlens {
typedef wide<double> precise;
__PL_ANY precise over(precise a, double b) { return divide(a, precise{b, 0}); }

// The sum of t(k) = (x/2)^(2k+n) sign^k / (k! (k+n)!), and that of t(k) times the harmonic numbers of k and k + n.
struct bessel_sums { precise plain, harmonic; };
__PL_COLD bessel_sums bessel_series(int n, double x, double sign) {
  const precise step = exact_product(sign * x / 2, x / 2);
  precise term = {1, 0}, weight = {0, 0};
#pragma unroll 1
  for (int k = 1; k <= n; ++k) term = over(multiply(term, x / 2), k), weight = add(weight, over({1, 0}, k));
  bessel_sums sums = {term, multiply(term, weight)};
#pragma unroll 1
  for (double k = 1; __builtin_ptx_abs(term.hi) > 0x1p-110 * __builtin_ptx_abs(sums.plain.hi); ++k) {
    term = over(multiply(term, step), k * (k + n));
    weight = add(weight, over({2 * k + n, 0}, k * (k + n)));
    sums = {add(sums.plain, term), add(sums.harmonic, multiply(term, weight))};
  }
  return sums;
}

// The even and the odd terms of the expansion in 1/x, in which every second term of each has `sign`.
struct hankel_sums { double even, odd; };
__PL_COLD hankel_sums hankel_series(int n, double x, double sign) {
  double sums[2] = {0, 0}, term = 1;
#pragma unroll 1
  for (int k = 1; k < 40; ++k) {
    term *= (4 * n * n - (2 * k - 1) * (2 * k - 1)) / (8.0 * k) / x * (k % 2 ? 1 : sign);
    if (k % 2) sums[1] += term; else sums[0] += term;
  }
  return {1 + sums[0], sums[1]};
}
// J or Y of order 0 or 1, for large x. The phases are taken from sin x and cos x, whose arguments are reduced exactly.
__PL_COLD double bessel_wave(int n, double x, bool second_kind) {
  if (x == __builtin_inf()) return 0;
  const hankel_sums sums = hankel_series(n, x, -1);
  const double sine = sin(x), cosine = cos(x);
  const double in_phase = n ? sine - cosine : sine + cosine, ahead = n ? -(sine + cosine) : sine - cosine;
  const double wave = second_kind ? sums.even * ahead + sums.odd * in_phase : sums.even * in_phase - sums.odd * ahead;
  return wave * 0.5641895835477563 / __builtin_ptx_sqrt(x);
}

// ln(x/2) plus Euler's constant, by the series of atanh.
__PL_COLD precise bessel_logarithm(double x) {
  int exponent;
  const double fraction = frexp(x, &exponent);
  const precise ratio = divide(exact_sum(fraction, -1.0), exact_sum(fraction, 1.0)), square = multiply(ratio, ratio);
  precise sum = {0, 0};
#pragma unroll 1
  for (int k = 67; k > 0; k -= 2) sum = add(multiply(sum, square), over({2, 0}, k));
  const precise log_two = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56}, euler = {0x1.2788cfc6fb619p-1, -0x1.6cb90701fbfabp-58};
  return add(add(multiply(sum, ratio), multiply(log_two, exponent - 1.0)), euler);
}

__PL_COLD double bessel_j(int n, double x) {
  const double a = __builtin_ptx_abs(x), sign = n % 2 ? __builtin_ptx_copysign(1.0, x) : 1;
  if (n < 0 || x != x) return __builtin_nan("");
  if (a <= __PL_BESSEL_SERIES_END) return sign * collapse(bessel_series(::min(n, 400), a, -1).plain);
  // Upwards, the recurrence is stable only while the order is below x. From there the ratios are found downwards.
  double before = bessel_wave(0, a, false), value = n ? bessel_wave(1, a, false) : before;
  int order = 1;
#pragma unroll 1
  for (; order < n && order < a; ++order) {
    const double next = 2 * order / a * value - before;
    before = value, value = next;
  }
  double ratio = 0;
#pragma unroll 1
  for (double k = order < n ? n + 30 + 10 * cube_root(double(n), 1.0) : 0, at = __builtin_ptx_floor(k); at > order; --at) {
    ratio = 1 / (2 * at / a - ratio);
    if (at <= n) value *= ratio;
  }
  return sign * value;
}

__PL_COLD double low_bessel_y(int n, double x) {
  if (x > __PL_BESSEL_SERIES_END) return bessel_wave(n, x, true);
  const precise two_over_pi = {0x1.45f306dc9c883p-1, -0x1.6b01ec5417056p-55};
  if (n && x < 0x1p-60) return -two_over_pi.hi / x;
  const bessel_sums sums = bessel_series(n, x, -1);
  precise total = add(multiply(bessel_logarithm(x), sums.plain), multiply(sums.harmonic, -0.5));
  if (n) total = add(total, over({-1, 0}, x));
  return collapse(multiply(two_over_pi, total));
}
__PL_COLD double bessel_y(int n, double x) {
  if (n < 0 || !(x >= 0)) return __builtin_nan("");
  if (x == 0) return -__builtin_inf();
  double before = n > 1 ? low_bessel_y(0, x) : 0, value = low_bessel_y(n > 0, x);
#pragma unroll 1
  for (int order = 1; order < n && value != -__builtin_inf(); ++order) {
    const double next = 2 * order / x * value - before;
    before = value, value = next;
  }
  return value;
}

__PL_COLD double bessel_i(int n, double x) {
  const double a = clamp(__builtin_ptx_abs(x), 800.0), sign = n ? __builtin_ptx_copysign(1.0, x) : 1;
  if (a <= __PL_BESSEL_SERIES_END) return sign * collapse(bessel_series(n, a, 1).plain);
  const hankel_sums sums = hankel_series(n, a, 1);
  const precise factor = over(multiply(exact_sum(sums.even, -sums.odd), 0.3989422804014327), __builtin_ptx_sqrt(a));
  return sign * exp_times(precise{a, 0}, factor, 0);
}
}
