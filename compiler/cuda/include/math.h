// The public names of the math library. docs/headers.md has the measured error of each function.
#pragma once
#include <ptxlens/math/wide.h>
#include <ptxlens/math/coefficients.h>
#include <ptxlens/math/exact.h>
#include <ptxlens/math/exponential.h>
#include <ptxlens/math/trigonometric.h>
#include <ptxlens/math/special.h>
#include <ptxlens/math/bessel.h>

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define HUGE_VALF __builtin_huge_valf()
#define HUGE_VAL __builtin_huge_val()
#define MAXFLOAT 0x1.fffffep127f
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define FP_ILOGB0 INT_MIN
#define FP_ILOGBNAN INT_MIN

// These spellings are the customary ones, so a program that defines M_PI again does so identically.
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

typedef float float_t;
typedef double double_t;

namespace __ptxlens {
// Result, if every argument is a number. The overloads that use it take integers and mixed precisions as double.
template <class _Result, class... _Args>
using for_numbers = std::enable_if_t<(std::is_arithmetic<_Args>::value && ...), _Result>;
}

// Defines namef(float), name(float) and name(double). R and `parameters` are macros that take the precision.
#define __PL_THREE_NAMES(R, name, parameters, for_float, for_double) \
  __PL_ANY R(float) name##f parameters(float) { return for_float; } \
  __PL_ANY R(float) name parameters(float) { return for_float; } \
  __PL_ANY R(double) name parameters(double) { return for_double; }
#define __PL_SAME(T) T
#define __PL_INT(T) int
#define __PL_VOID(T) void
#define __PL_LONG_INT(T) long
#define __PL_LONG_LONG(T) long long
#define __PL_X(T) (T x)
#define __PL_XY(T) (T x, T y)
#define __PL_XYZ(T) (T x, T y, T z)
#define __PL_XYZW(T) (T x, T y, T z, T w)
#define __PL_X_INT(T) (T x, int n)
#define __PL_X_LONG(T) (T x, long n)
#define __PL_X_INT_OUT(T) (T x, int *out)
#define __PL_X_OUT(T) (T x, T *out)
#define __PL_X_TWO_OUT(T) (T x, T *sine, T *cosine)
#define __PL_XY_INT_OUT(T) (T x, T y, int *out)
#define __PL_FUNCTION(R, name, parameters, value) __PL_THREE_NAMES(R, name, parameters, value, value)

#define __PL_UNARY_WITH(R, name, for_float, for_double) \
  __PL_THREE_NAMES(R, name, __PL_X, for_float, for_double) \
  template <class _Tp> __PL_ANY __ptxlens::for_numbers<R(double), _Tp> name(_Tp x) { return name(double(x)); }
#define __PL_BINARY_WITH(name, for_float, for_double) \
  __PL_THREE_NAMES(__PL_SAME, name, __PL_XY, for_float, for_double) \
  template <class _Tp, class _Up> __PL_ANY __ptxlens::for_numbers<double, _Tp, _Up> name(_Tp x, _Up y) { \
    return name(double(x), double(y)); \
  }
#define __PL_UNARY_AS(name, value) __PL_UNARY_WITH(__PL_SAME, name, value, value)
#define __PL_BINARY_AS(name, value) __PL_BINARY_WITH(name, value, value)
#define __PL_UNARY(name) __PL_UNARY_AS(name, __ptxlens::name(x))
// CUDA's own functions have no overload for integers.
#define __PL_EXTRA(name, value) __PL_FUNCTION(__PL_SAME, name, __PL_X, value)

// What --use_fast_math puts in place of a float function.
#ifdef __PTXLENS_FAST_MATH__
#define __PL_FAST(fast, accurate) fast
#else
#define __PL_FAST(fast, accurate) accurate
#endif
#define __PL_UNARY_FAST(name, fast) \
  __PL_UNARY_WITH(__PL_SAME, name, __PL_FAST(fast(x), __ptxlens::name(x)), __ptxlens::name(x))

#pragma section basic
__PL_UNARY_AS(fabs, __builtin_ptx_abs(x))
__PL_UNARY_AS(sqrt, __builtin_ptx_sqrt(x))
#pragma section rounding
__PL_UNARY_AS(floor, __builtin_ptx_floor(x))
__PL_UNARY_AS(ceil, __builtin_ptx_ceil(x))
__PL_UNARY_AS(trunc, __builtin_ptx_trunc(x))
__PL_UNARY_AS(rint, __builtin_ptx_rint(x))
__PL_UNARY_AS(nearbyint, __builtin_ptx_rint(x))
__PL_UNARY(round)
__PL_UNARY_WITH(__PL_LONG_INT, lrint, (long)__builtin_ptx_rint(x), (long)__builtin_ptx_rint(x))
__PL_UNARY_WITH(__PL_LONG_LONG, llrint, __float2ll_rn(x), __double2ll_rn(x))
__PL_UNARY_WITH(__PL_LONG_INT, lround, (long)__ptxlens::round(x), (long)__ptxlens::round(x))
__PL_UNARY_WITH(__PL_LONG_LONG, llround, (long long)__ptxlens::round(x), (long long)__ptxlens::round(x))
#pragma section extremes
__PL_BINARY_AS(fmin, __builtin_ptx_min(x, y))
__PL_BINARY_AS(fmax, __builtin_ptx_max(x, y))
#pragma section exact
__PL_BINARY_AS(copysign, __builtin_ptx_copysign(x, y))
__PL_BINARY_AS(fdim, x <= y ? 0 : x - y)
__PL_BINARY_AS(fmod, __ptxlens::fmod(x, y))
__PL_BINARY_AS(remainder, __ptxlens::remainder(x, y))
__PL_BINARY_AS(nextafter, __ptxlens::nextafter(x, y))
__PL_FUNCTION(__PL_SAME, fma, __PL_XYZ, __builtin_ptx_fma(x, y, z))
template <class _Tp, class _Up, class _Vp>
__PL_ANY __ptxlens::for_numbers<double, _Tp, _Up, _Vp> fma(_Tp x, _Up y, _Vp z) {
  return __builtin_ptx_fma(double(x), double(y), double(z));
}
__PL_ANY float fdividef(float x, float y) { return x / y; }
__PL_ANY float nanf(const char *) { return __builtin_nanf(""); }
__PL_ANY double nan(const char *) { return __builtin_nan(""); }

#pragma section exponents
__PL_UNARY(logb)
__PL_UNARY_WITH(__PL_INT, ilogb, __ptxlens::ilogb(x), __ptxlens::ilogb(x))
__PL_FUNCTION(__PL_SAME, frexp, __PL_X_INT_OUT, __ptxlens::frexp(x, out))
__PL_FUNCTION(__PL_SAME, modf, __PL_X_OUT, __ptxlens::modf(x, out))
__PL_FUNCTION(__PL_SAME, remquo, __PL_XY_INT_OUT, __ptxlens::remquo(x, y, out))
__PL_FUNCTION(__PL_SAME, ldexp, __PL_X_INT, __ptxlens::ldexp(x, n))
__PL_FUNCTION(__PL_SAME, scalbn, __PL_X_INT, __ptxlens::ldexp(x, n))
__PL_FUNCTION(__PL_SAME, scalbln, __PL_X_LONG, __ptxlens::ldexp(x, (int)min(max(n, -9999L), 9999L)))
template <class _Tp> __PL_ANY __ptxlens::for_numbers<double, _Tp> ldexp(_Tp x, int n) { return ldexp(double(x), n); }

#pragma section powers
__PL_UNARY_FAST(exp, __expf)
__PL_UNARY_FAST(exp2, __ptxlens::approximate_exp2)
__PL_UNARY_FAST(log, __logf)
__PL_UNARY_FAST(log2, __log2f)
__PL_UNARY_FAST(log10, __log10f)
__PL_THREE_NAMES(__PL_SAME, exp10, __PL_X, __PL_FAST(__exp10f(x), __ptxlens::exp10(x)), __ptxlens::exp10(x))
__PL_UNARY(expm1) __PL_UNARY(log1p)
__PL_BINARY_WITH(pow, __PL_FAST(__powf(x, y), __ptxlens::pow(x, y)), __ptxlens::pow(x, y))
__PL_UNARY_AS(cbrt, __ptxlens::cube_root(x, decltype(x)(1)))
__PL_EXTRA(rcbrt, __ptxlens::cube_root(x, decltype(x)(-1)))
// The instruction is within the documented bound, in both precisions.
__PL_EXTRA(rsqrt, __ptxlens::approximate_rsqrt(x))

#pragma section lengths
__PL_BINARY_AS(hypot, __ptxlens::length(false, x, y))
__PL_FUNCTION(__PL_SAME, rhypot, __PL_XY, __ptxlens::length(true, x, y))
__PL_FUNCTION(__PL_SAME, norm3d, __PL_XYZ, __ptxlens::length(false, x, y, z))
__PL_FUNCTION(__PL_SAME, rnorm3d, __PL_XYZ, __ptxlens::length(true, x, y, z))
__PL_FUNCTION(__PL_SAME, norm4d, __PL_XYZW, __ptxlens::length(false, x, y, z, w))
__PL_FUNCTION(__PL_SAME, rnorm4d, __PL_XYZW, __ptxlens::length(true, x, y, z, w))
#define __PL_NORM(name, T, reciprocal) \
  __PL_DEVICE T name(int count, const T *all) { return __ptxlens::length_of_all(reciprocal, count, all); }
__PL_NORM(norm, double, false) __PL_NORM(normf, float, false) __PL_NORM(rnorm, double, true) __PL_NORM(rnormf, float, true)

#pragma section circular
__PL_UNARY_FAST(sin, __sinf) __PL_UNARY_FAST(cos, __cosf) __PL_UNARY_FAST(tan, __tanf)
__PL_THREE_NAMES(__PL_VOID, sincos, __PL_X_TWO_OUT, __PL_FAST(__sincosf, __ptxlens::sincos)(x, sine, cosine),
                 __ptxlens::sincos(x, sine, cosine))
__PL_EXTRA(sinpi, __ptxlens::sinpi(x))
__PL_EXTRA(cospi, __ptxlens::cospi(x))
__PL_FUNCTION(__PL_VOID, sincospi, __PL_X_TWO_OUT, (void)(*sine = sinpi(x), *cosine = cospi(x)))
__PL_UNARY(asin) __PL_UNARY(acos) __PL_UNARY(atan)
__PL_BINARY_AS(atan2, __ptxlens::atan2(x, y))

#pragma section hyperbolic
__PL_UNARY(sinh) __PL_UNARY(cosh) __PL_UNARY(asinh) __PL_UNARY(acosh) __PL_UNARY(atanh)
#if __CUDA_ARCH__ >= 750
__PL_UNARY_FAST(tanh, __tanhf)
#else
__PL_UNARY(tanh)
#endif

#pragma section special
__PL_UNARY(erf) __PL_UNARY(erfc) __PL_UNARY(lgamma) __PL_UNARY(tgamma)
__PL_EXTRA(erfcx, __ptxlens::erfcx(x))
__PL_EXTRA(normcdf, __ptxlens::normcdf(x))
__PL_EXTRA(erfinv, __ptxlens::erfinv(x))
__PL_EXTRA(erfcinv, __ptxlens::erfcinv(x))
__PL_EXTRA(normcdfinv, __ptxlens::normcdfinv(x))

#pragma section bessel
#define __PL_BESSEL(name, kind, order) __PL_EXTRA(name, __ptxlens::bessel_##kind(order, x))
__PL_BESSEL(j0, j, 0) __PL_BESSEL(j1, j, 1) __PL_BESSEL(y0, y, 0) __PL_BESSEL(y1, y, 1)
__PL_BESSEL(cyl_bessel_i0, i, 0) __PL_BESSEL(cyl_bessel_i1, i, 1)
#define __PL_ORDER_X(T) (int n, T x)
__PL_FUNCTION(__PL_SAME, jn, __PL_ORDER_X, __ptxlens::bessel_j(n, x))
__PL_FUNCTION(__PL_SAME, yn, __PL_ORDER_X, __ptxlens::bessel_y(n, x))

#pragma section classes
#define __PL_CLASSIFY(R, name, value) \
  __PL_ANY R name(float x) { return value; } \
  __PL_ANY R name(double x) { return value; } \
  template <class _Tp> __PL_ANY __ptxlens::for_numbers<R, _Tp> name(_Tp x) { return name(double(x)); }
__PL_CLASSIFY(bool, isnan, x != x)
__PL_CLASSIFY(bool, isinf, __builtin_ptx_abs(x) == __builtin_inff())
__PL_CLASSIFY(bool, isfinite, __ptxlens::is_finite(x))
__PL_CLASSIFY(bool, signbit, __ptxlens::is_negative(x))
__PL_CLASSIFY(bool, isnormal, isfinite(x) && !__ptxlens::is_subnormal(x))
__PL_CLASSIFY(int, fpclassify,
              isnan(x) ? FP_NAN : isinf(x) ? FP_INFINITE : x == 0 ? FP_ZERO : isnormal(x) ? FP_NORMAL : FP_SUBNORMAL)
#define __PL_CLASSIFY_INTRINSICS(name, test) \
  __PL_ANY int name##f(float x) { return test(x); } \
  __PL_ANY int name(double x) { return test(x); }
__PL_CLASSIFY_INTRINSICS(__isnan, isnan) __PL_CLASSIFY_INTRINSICS(__isinf, isinf)
__PL_CLASSIFY_INTRINSICS(__finite, isfinite) __PL_CLASSIFY_INTRINSICS(__signbit, signbit)

#pragma section std
namespace std {
#include <ptxlens/std/math.h>
}
