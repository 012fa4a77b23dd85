// Arithmetic and conversions with a named rounding, reinterpretation, and the fast approximations.
#pragma once

#ifdef __PTXLENS_FTZ__
#define __PL_FTZ ".ftz"
#else
#define __PL_FTZ
#endif

// Applies `define` to each of CUDA's rounding suffixes and PTX's name for it.
#define __PL_ROUNDINGS(define) define(rn, "rn") define(rz, "rz") define(ru, "rp") define(rd, "rm")

#define __PL_ROUNDED_ARITHMETIC(suffix, mode) \
  __PL_ASM2(float, __fadd_##suffix, float, "add." mode __PL_FTZ ".f32", "=f", "f") \
  __PL_ASM2(float, __fsub_##suffix, float, "sub." mode __PL_FTZ ".f32", "=f", "f") \
  __PL_ASM2(float, __fmul_##suffix, float, "mul." mode __PL_FTZ ".f32", "=f", "f") \
  __PL_ASM2(float, __fdiv_##suffix, float, "div." mode __PL_FTZ ".f32", "=f", "f") \
  __PL_ASM3(float, __fmaf_##suffix, float, "fma." mode __PL_FTZ ".f32", "=f", "f") \
  __PL_ASM3(float, __fmaf_ieee_##suffix, float, "fma." mode ".f32", "=f", "f") \
  __PL_ASM1(float, __frcp_##suffix, float, "rcp." mode __PL_FTZ ".f32", "=f", "f") \
  __PL_ASM1(float, __fsqrt_##suffix, float, "sqrt." mode __PL_FTZ ".f32", "=f", "f") \
  __PL_ASM2(double, __dadd_##suffix, double, "add." mode ".f64", "=d", "d") \
  __PL_ASM2(double, __dsub_##suffix, double, "sub." mode ".f64", "=d", "d") \
  __PL_ASM2(double, __dmul_##suffix, double, "mul." mode ".f64", "=d", "d") \
  __PL_ASM2(double, __ddiv_##suffix, double, "div." mode ".f64", "=d", "d") \
  __PL_ASM3(double, __fma_##suffix, double, "fma." mode ".f64", "=d", "d") \
  __PL_ASM1(double, __drcp_##suffix, double, "rcp." mode ".f64", "=d", "d") \
  __PL_ASM1(double, __dsqrt_##suffix, double, "sqrt." mode ".f64", "=d", "d")
__PL_ROUNDINGS(__PL_ROUNDED_ARITHMETIC)

#define __PL_INTEGER_CONVERSIONS(suffix, mode, name, T, type, out, in) \
  __PL_ASM1(T, __float2##name##_##suffix, float, "cvt." mode "i" __PL_FTZ type ".f32", out, "f") \
  __PL_ASM1(T, __double2##name##_##suffix, double, "cvt." mode "i" type ".f64", out, "d") \
  __PL_ASM1(float, __##name##2float_##suffix, T, "cvt." mode ".f32" type, "=f", in)
#define __PL_ROUNDED_CONVERSIONS(suffix, mode) \
  __PL_INTEGER_CONVERSIONS(suffix, mode, int, int, ".s32", "=r", "r") \
  __PL_INTEGER_CONVERSIONS(suffix, mode, uint, unsigned, ".u32", "=r", "r") \
  __PL_INTEGER_CONVERSIONS(suffix, mode, ll, long long, ".s64", "=l", "l") \
  __PL_INTEGER_CONVERSIONS(suffix, mode, ull, unsigned long long, ".u64", "=l", "l") \
  __PL_ASM1(double, __ll2double_##suffix, long long, "cvt." mode ".f64.s64", "=d", "l") \
  __PL_ASM1(double, __ull2double_##suffix, unsigned long long, "cvt." mode ".f64.u64", "=d", "l") \
  __PL_ASM1(float, __double2float_##suffix, double, "cvt." mode __PL_FTZ ".f32.f64", "=f", "d")
__PL_ROUNDINGS(__PL_ROUNDED_CONVERSIONS)
__PL_DEVICE double __int2double_rn(int x) { return x; }
__PL_DEVICE double __uint2double_rn(unsigned x) { return x; }

#define __PL_REINTERPRET(name, To, From) __PL_DEVICE To name(From x) { return __builtin_bit_cast(To, x); }
__PL_REINTERPRET(__float_as_int, int, float) __PL_REINTERPRET(__int_as_float, float, int)
__PL_REINTERPRET(__float_as_uint, unsigned, float) __PL_REINTERPRET(__uint_as_float, float, unsigned)
__PL_REINTERPRET(__double_as_longlong, long long, double) __PL_REINTERPRET(__longlong_as_double, double, long long)
__PL_DEVICE int __double2hiint(double x) { return (int)(__builtin_bit_cast(unsigned long long, x) >> 32); }
__PL_DEVICE int __double2loint(double x) { return (int)__builtin_bit_cast(unsigned long long, x); }
__PL_DEVICE double __hiloint2double(int high, int low) {
  return __builtin_bit_cast(double, (unsigned long long)(unsigned)high << 32 | (unsigned)low);
}

__PL_ASM1(float, __saturatef, float, "cvt" __PL_FTZ ".sat.f32.f32", "=f", "f")
// A double holds more than twice a float's digits, so rounding twice gives the nearest float.
__PL_DEVICE float __frsqrt_rn(float x) { return (float)(1.0 / __builtin_ptx_sqrt((double)x)); }

namespace __ptxlens {
__PL_ASM1(float, approximate_exp2, float, "ex2.approx" __PL_FTZ ".f32", "=f", "f")
__PL_ASM1(float, approximate_rsqrt, float, "rsqrt.approx" __PL_FTZ ".f32", "=f", "f")
__PL_ASM1(double, approximate_rsqrt, double, "rsqrt.approx.f64", "=d", "d")
}
__PL_ASM2(float, __fdividef, float, "div.approx" __PL_FTZ ".f32", "=f", "f")
__PL_ASM1(float, __sinf, float, "sin.approx" __PL_FTZ ".f32", "=f", "f")
__PL_ASM1(float, __cosf, float, "cos.approx" __PL_FTZ ".f32", "=f", "f")
__PL_ASM1(float, __log2f, float, "lg2.approx" __PL_FTZ ".f32", "=f", "f")
__PL_ASM1(float, __tanhf, float, "tanh.approx.f32", "=f", "f")
__PL_DEVICE float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
__PL_DEVICE void __sincosf(float x, float *sine, float *cosine) { *sine = __sinf(x); *cosine = __cosf(x); }
__PL_DEVICE float __expf(float x) { return __ptxlens::approximate_exp2(x * 1.4426950408889634f); }
__PL_DEVICE float __exp10f(float x) { return __ptxlens::approximate_exp2(x * 3.321928094887362f); }
__PL_DEVICE float __logf(float x) { return __log2f(x) * 0.6931471805599453f; }
__PL_DEVICE float __log10f(float x) { return __log2f(x) * 0.3010299956639812f; }
__PL_DEVICE float __powf(float x, float y) { return __ptxlens::approximate_exp2(y * __log2f(x)); }
