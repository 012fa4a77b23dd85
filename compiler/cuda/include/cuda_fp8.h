// The 8-bit floats E4M3 (no infinity, one NaN) and E5M2 (the top byte of a half), alone and packed by two and four.
#pragma once
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__
#include <cuda_bf16.h>

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned int __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

__PL_ANY __nv_fp8_storage_t __nv_cvt_float_to_fp8(float x, __nv_saturation_t saturation,
                                                  __nv_fp8_interpretation_t format) {
  const bool e4m3 = format == __NV_E4M3;
#if __CUDA_ARCH__ >= 890
  if (saturation == __NV_SATFINITE) {
    unsigned short pair;
    if (e4m3) asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %1;" : "=h"(pair) : "f"(x));
    else asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %1;" : "=h"(pair) : "f"(x));
    return (__nv_fp8_storage_t)pair;
  }
#endif
  const unsigned dropped = e4m3 ? 20 : 21, rebias = (127u - (e4m3 ? 7 : 15)) << 23, largest = e4m3 ? 0x7e : 0x7b;
  const unsigned bits = __builtin_bit_cast(unsigned, x), magnitude = bits & 0x7fffffff;
  // Adding `step` leaves a subnormal's digits, rounded to nearest even, at the bottom of the sum.
  const float step = e4m3 ? 0x1p14f : 0x1p7f;
  unsigned subnormal = __builtin_bit_cast(unsigned, __builtin_bit_cast(float, magnitude) + step) & 0xff;
  unsigned normal = (magnitude - rebias + (1u << (dropped - 1)) - 1 + (magnitude >> dropped & 1)) >> dropped;
  unsigned code = magnitude < rebias + (1u << 23) ? subnormal : normal;
  code = __builtin_ptx_min(code, saturation == __NV_SATFINITE ? largest : largest + 1);
  return (__nv_fp8_storage_t)(x != x ? 0x7f : code | (bits >> 24 & 0x80));
}

__PL_ANY __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x, __nv_fp8_interpretation_t format) {
  if (format == __NV_E5M2) return __half_raw{(unsigned short)((x & 0x7f) > 0x7c ? 0x7fff : x << 8)};
#if __CUDA_ARCH__ >= 890
  unsigned pair;
  asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"((unsigned short)x));
  return __half_raw{(unsigned short)pair};
#else
  // The same fields read as a half, subnormals included, are too small by the difference of the biases, 2^8.
  unsigned short fields = (x & 0x80) << 8 | (x & 0x7f) << 7;
  unsigned short value = __ptxlens::f16::mul_rn(fields, (unsigned short)0x5c00);
  return __half_raw{(unsigned short)((x & 0x7f) == 0x7f ? 0x7fff : value)};
#endif
}

__PL_ANY __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x, __nv_fp8_interpretation_t format) {
  return __half2_raw{__nv_cvt_fp8_to_halfraw((__nv_fp8_storage_t)x, format).x,
                     __nv_cvt_fp8_to_halfraw((__nv_fp8_storage_t)(x >> 8), format).x};
}

#define __PL_TO_FP8(name, T, value) \
  __PL_ANY __nv_fp8_storage_t name(T x, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) { \
    return __nv_cvt_float_to_fp8(value, saturation, format); \
  }
__PL_TO_FP8(__nv_cvt_double_to_fp8, double, __ptxlens::round_to_odd(x))
__PL_TO_FP8(__nv_cvt_halfraw_to_fp8, __half_raw, __ptxlens::f16::widen(x.x))
__PL_TO_FP8(__nv_cvt_bfloat16raw_to_fp8, __nv_bfloat16_raw, __ptxlens::bf16::widen(x.x))
#define __PL_TO_FP8X2(name, T, widen) \
  __PL_ANY __nv_fp8x2_storage_t name(T v, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) { \
    return __nv_cvt_float_to_fp8(widen(v.y), saturation, format) << 8 | \
           __nv_cvt_float_to_fp8(widen(v.x), saturation, format); \
  }
__PL_TO_FP8X2(__nv_cvt_float2_to_fp8x2, float2, )
__PL_TO_FP8X2(__nv_cvt_double2_to_fp8x2, double2, __ptxlens::round_to_odd)
__PL_TO_FP8X2(__nv_cvt_halfraw2_to_fp8x2, __half2_raw, __ptxlens::f16::widen)
__PL_TO_FP8X2(__nv_cvt_bfloat16raw2_to_fp8x2, __nv_bfloat162_raw, __ptxlens::bf16::widen)

#define __PL_FP8_FROM(F, format, T, value) \
  explicit __PL_ANY F(T x) : __x(__nv_cvt_float_to_fp8(value, __NV_SATFINITE, format)) {}
#define __PL_FP8_INTEGER(F, format, T) \
  __PL_FP8_FROM(F, format, T, (float)x) \
  __PL_FP8_TO(T)
#define __PL_FP8_TO(T) explicit __PL_ANY operator T() const { return __ptxlens::saturate_to<T>(__value()); }
#define __PL_FP8(F, F2, F4, format) \
  struct F { \
    __nv_fp8_storage_t __x; \
    F() = default; \
    __PL_FP8_FROM(F, format, float, x) \
    __PL_FP8_FROM(F, format, double, __ptxlens::round_to_odd(x)) \
    __PL_FP8_FROM(F, format, __half, __half2float(x)) \
    __PL_FP8_FROM(F, format, __nv_bfloat16, __bfloat162float(x)) \
    __PL_FP8_INTEGER(F, format, short) __PL_FP8_INTEGER(F, format, unsigned short) \
    __PL_FP8_INTEGER(F, format, int) __PL_FP8_INTEGER(F, format, unsigned) \
    __PL_FP8_INTEGER(F, format, long) __PL_FP8_INTEGER(F, format, unsigned long) \
    __PL_FP8_INTEGER(F, format, long long) __PL_FP8_INTEGER(F, format, unsigned long long) \
    __PL_FP8_TO(char) __PL_FP8_TO(signed char) __PL_FP8_TO(unsigned char) \
    __PL_ANY float __value() const { return __ptxlens::f16::widen(__nv_cvt_fp8_to_halfraw(__x, format).x); } \
    explicit __PL_ANY operator __half() const { return __half(__nv_cvt_fp8_to_halfraw(__x, format)); } \
    explicit __PL_ANY operator __nv_bfloat16() const { return __float2bfloat16(__value()); } \
    explicit __PL_ANY operator float() const { return __value(); } \
    explicit __PL_ANY operator double() const { return __value(); } \
    explicit __PL_ANY operator bool() const { return (__x & 0x7f) != 0; } \
  }; \
  struct __attribute__((aligned(2))) F2 { \
    __nv_fp8x2_storage_t __x; \
    F2() = default; \
    explicit __PL_ANY F2(float2 v) : __x(__nv_cvt_float2_to_fp8x2(v, __NV_SATFINITE, format)) {} \
    explicit __PL_ANY F2(double2 v) : __x(__nv_cvt_double2_to_fp8x2(v, __NV_SATFINITE, format)) {} \
    explicit __PL_ANY F2(__half2 v) : __x(F2(__half22float2(v)).__x) {} \
    explicit __PL_ANY F2(__nv_bfloat162 v) : __x(F2(__bfloat1622float2(v)).__x) {} \
    explicit __PL_ANY operator __half2() const { return __half2(__nv_cvt_fp8x2_to_halfraw2(__x, format)); } \
    explicit __PL_ANY operator float2() const { return __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x, format)); } \
  }; \
  struct __attribute__((aligned(4))) F4 { \
    __nv_fp8x4_storage_t __x; \
    F4() = default; \
    static __PL_ANY unsigned __join(F2 low, F2 high) { return (unsigned)high.__x << 16 | low.__x; } \
    explicit __PL_ANY F4(float4 v) : __x(__join(F2(float2{v.x, v.y}), F2(float2{v.z, v.w}))) {} \
    explicit __PL_ANY F4(double4 v) : __x(__join(F2(double2{v.x, v.y}), F2(double2{v.z, v.w}))) {} \
    explicit __PL_ANY F4(__half2 low, __half2 high) : __x(__join(F2(low), F2(high))) {} \
    explicit __PL_ANY F4(__nv_bfloat162 low, __nv_bfloat162 high) : __x(__join(F2(low), F2(high))) {} \
    explicit __PL_ANY operator float4() const { \
      float2 low = __half22float2(__nv_cvt_fp8x2_to_halfraw2((__nv_fp8x2_storage_t)__x, format)); \
      float2 high = __half22float2(__nv_cvt_fp8x2_to_halfraw2((__nv_fp8x2_storage_t)(__x >> 16), format)); \
      return float4{low.x, low.y, high.x, high.y}; \
    } \
  };
#pragma section e4m3
__PL_FP8(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __NV_E4M3)
#pragma section e5m2
__PL_FP8(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __NV_E5M2)

#include <ptxlens/e8m0.h>
