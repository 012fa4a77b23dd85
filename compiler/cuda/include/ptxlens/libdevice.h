// The math library under the names that LLVM IR and Zig call it by. No CUDA file includes this.
#pragma once

#define __PL_NV(R, name, parameters, ...) extern "C" __PL_DEVICE R __nv_##name parameters { return __VA_ARGS__; }
#define __PL_NV1(R, name, A, callee) __PL_NV(R, name, (A a), callee(a))
#define __PL_NV2(R, name, A, callee) __PL_NV(R, name, (A a, A b), callee(a, b))
#define __PL_NV3(R, name, A, callee) __PL_NV(R, name, (A a, A b, A c), callee(a, b, c))
// R and `parameters` are macros that take the precision, as in math.h.
#define __PL_NV_BOTH(R, name, parameters, ...) \
  __PL_NV(R(float), name##f, parameters(float), name##f(__VA_ARGS__)) \
  __PL_NV(R(double), name, parameters(double), name(__VA_ARGS__))
#define __PL_NV_X(name) __PL_NV_BOTH(__PL_SAME, name, __PL_X, x)
#define __PL_NV_XY(name) __PL_NV_BOTH(__PL_SAME, name, __PL_XY, x, y)

__PL_NV_X(fabs) __PL_NV_X(sqrt) __PL_NV_X(rsqrt) __PL_NV_X(cbrt) __PL_NV_X(rcbrt) __PL_NV_X(logb)
__PL_NV_X(floor) __PL_NV_X(ceil) __PL_NV_X(trunc) __PL_NV_X(rint) __PL_NV_X(nearbyint) __PL_NV_X(round)
__PL_NV_X(exp) __PL_NV_X(exp2) __PL_NV_X(exp10) __PL_NV_X(expm1)
__PL_NV_X(log) __PL_NV_X(log2) __PL_NV_X(log10) __PL_NV_X(log1p)
__PL_NV_X(sin) __PL_NV_X(cos) __PL_NV_X(tan) __PL_NV_X(sinpi) __PL_NV_X(cospi)
__PL_NV_X(asin) __PL_NV_X(acos) __PL_NV_X(atan)
__PL_NV_X(sinh) __PL_NV_X(cosh) __PL_NV_X(tanh) __PL_NV_X(asinh) __PL_NV_X(acosh) __PL_NV_X(atanh)
__PL_NV_X(erf) __PL_NV_X(erfc) __PL_NV_X(erfcx) __PL_NV_X(erfinv) __PL_NV_X(erfcinv)
__PL_NV_X(normcdf) __PL_NV_X(normcdfinv) __PL_NV_X(lgamma) __PL_NV_X(tgamma)
__PL_NV_XY(fmin) __PL_NV_XY(fmax) __PL_NV_XY(copysign) __PL_NV_XY(fdim) __PL_NV_XY(fmod) __PL_NV_XY(remainder)
__PL_NV_XY(nextafter) __PL_NV_XY(pow) __PL_NV_XY(hypot) __PL_NV_XY(rhypot) __PL_NV_XY(atan2)
__PL_NV_BOTH(__PL_SAME, fma, __PL_XYZ, x, y, z)
__PL_NV_BOTH(__PL_SAME, norm3d, __PL_XYZ, x, y, z) __PL_NV_BOTH(__PL_SAME, rnorm3d, __PL_XYZ, x, y, z)
__PL_NV_BOTH(__PL_SAME, norm4d, __PL_XYZW, x, y, z, w) __PL_NV_BOTH(__PL_SAME, rnorm4d, __PL_XYZW, x, y, z, w)
__PL_NV_BOTH(__PL_LONG_LONG, llrint, __PL_X, x) __PL_NV_BOTH(__PL_LONG_LONG, llround, __PL_X, x)
__PL_NV_BOTH(__PL_INT, ilogb, __PL_X, x)
__PL_NV_BOTH(__PL_SAME, ldexp, __PL_X_INT, x, n) __PL_NV_BOTH(__PL_SAME, scalbn, __PL_X_INT, x, n)
__PL_NV_BOTH(__PL_SAME, frexp, __PL_X_INT_OUT, x, out) __PL_NV_BOTH(__PL_SAME, modf, __PL_X_OUT, x, out)
__PL_NV_BOTH(__PL_SAME, remquo, __PL_XY_INT_OUT, x, y, out)
__PL_NV_BOTH(__PL_VOID, sincos, __PL_X_TWO_OUT, x, sine, cosine)
__PL_NV_BOTH(__PL_VOID, sincospi, __PL_X_TWO_OUT, x, sine, cosine)
// The power may be beyond what a float holds exactly.
__PL_NV(float, powif, (float x, int n), (float)pow((double)x, (double)n))
__PL_NV(double, powi, (double x, int n), pow(x, (double)n))
__PL_NV1(float, nanf, const char *, nanf) __PL_NV1(double, nan, const char *, nan)

__PL_NV1(int, isnanf, float, isnan) __PL_NV1(int, isnand, double, isnan)
__PL_NV1(int, isinff, float, isinf) __PL_NV1(int, isinfd, double, isinf)
__PL_NV1(int, finitef, float, isfinite) __PL_NV1(int, isfinited, double, isfinite)
__PL_NV1(int, signbitf, float, signbit) __PL_NV1(int, signbitd, double, signbit)

#define __PL_NV_FAST(name) __PL_NV1(float, fast_##name, float, __##name)
__PL_NV_FAST(sinf) __PL_NV_FAST(cosf) __PL_NV_FAST(tanf) __PL_NV_FAST(tanhf) __PL_NV_FAST(expf) __PL_NV_FAST(exp10f)
__PL_NV_FAST(logf) __PL_NV_FAST(log2f) __PL_NV_FAST(log10f)
__PL_NV2(float, fast_powf, float, __powf) __PL_NV2(float, fast_fdividef, float, __fdividef)
__PL_NV(void, fast_sincosf, (float x, float *sine, float *cosine), __sincosf(x, sine, cosine))

// These differ from CUDA's intrinsics only in their prefix.
#define __PL_NV_1(R, name, A) __PL_NV1(R, name, A, __##name)
#define __PL_NV_2(T, name) __PL_NV2(T, name, T, __##name)
#define __PL_NV_3(T, name) __PL_NV3(T, name, T, __##name)
#define __PL_NV_CONVERSIONS(r, name, T) \
  __PL_NV_1(T, float2##name##_##r, float) __PL_NV_1(T, double2##name##_##r, double) __PL_NV_1(float, name##2float_##r, T)
#define __PL_NV_ROUNDED(r, mode) \
  __PL_NV_2(float, fadd_##r) __PL_NV_2(float, fsub_##r) __PL_NV_2(float, fmul_##r) __PL_NV_2(float, fdiv_##r) \
  __PL_NV_2(double, dadd_##r) __PL_NV_2(double, dsub_##r) __PL_NV_2(double, dmul_##r) __PL_NV_2(double, ddiv_##r) \
  __PL_NV_3(float, fmaf_##r) __PL_NV_3(float, fmaf_ieee_##r) __PL_NV_3(double, fma_##r) \
  __PL_NV_1(float, frcp_##r, float) __PL_NV_1(float, fsqrt_##r, float) \
  __PL_NV_1(double, drcp_##r, double) __PL_NV_1(double, dsqrt_##r, double) \
  __PL_NV_CONVERSIONS(r, int, int) __PL_NV_CONVERSIONS(r, uint, unsigned) \
  __PL_NV_CONVERSIONS(r, ll, long long) __PL_NV_CONVERSIONS(r, ull, unsigned long long) \
  __PL_NV_1(double, ll2double_##r, long long) __PL_NV_1(double, ull2double_##r, unsigned long long) \
  __PL_NV_1(float, double2float_##r, double)
__PL_ROUNDINGS(__PL_NV_ROUNDED)
__PL_NV_1(double, int2double_rn, int) __PL_NV_1(double, uint2double_rn, unsigned)
__PL_NV_1(float, saturatef, float) __PL_NV_1(float, frsqrt_rn, float)
__PL_NV_1(int, float_as_int, float) __PL_NV_1(float, int_as_float, int)
__PL_NV_1(unsigned, float_as_uint, float) __PL_NV_1(float, uint_as_float, unsigned)
__PL_NV_1(long long, double_as_longlong, double) __PL_NV_1(double, longlong_as_double, long long)
__PL_NV_1(int, double2hiint, double) __PL_NV_1(int, double2loint, double)
__PL_NV2(double, hiloint2double, int, __hiloint2double)
extern "C" { __PL_ASM1(unsigned short, __nv_float2half_rn, float, "cvt.rn.f16.f32", "=h", "f") }
extern "C" { __PL_ASM1(float, __nv_half2float, unsigned short, "cvt.f32.f16", "=f", "h") }

__PL_NV_1(int, popc, unsigned) __PL_NV_1(int, popcll, unsigned long long)
__PL_NV_1(int, clz, int) __PL_NV_1(int, clzll, long long) __PL_NV_1(int, ffs, int) __PL_NV_1(int, ffsll, long long)
__PL_NV_1(unsigned, brev, unsigned) __PL_NV_1(unsigned long long, brevll, unsigned long long)
__PL_NV_2(int, mulhi) __PL_NV_2(unsigned, umulhi) __PL_NV_2(long long, mul64hi) __PL_NV_2(unsigned long long, umul64hi)
__PL_NV_2(int, mul24) __PL_NV_2(unsigned, umul24) __PL_NV_3(int, sad) __PL_NV_3(unsigned, usad)
__PL_NV_2(int, hadd) __PL_NV_2(int, rhadd) __PL_NV_2(unsigned, uhadd) __PL_NV_2(unsigned, urhadd)
__PL_NV_3(unsigned, byte_perm)
__PL_NV1(int, abs, int, abs) __PL_NV1(long long, llabs, long long, llabs)
#define __PL_NV_MIN_MAX(prefix, T) __PL_NV2(T, prefix##min, T, prefix##min) __PL_NV2(T, prefix##max, T, prefix##max)
__PL_NV_MIN_MAX(, int) __PL_NV_MIN_MAX(u, unsigned) __PL_NV_MIN_MAX(ll, long long) __PL_NV_MIN_MAX(ull, unsigned long long)
