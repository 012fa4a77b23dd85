// The 6-bit floats E2M3 and E3M2, each in a byte. They have no infinity and no NaN.
#pragma once
#define __CUDA_FP6_H__
#include <cuda_fp8.h>

namespace __ptxlens {
// A float with only finite values, by the widths of its fields.
struct finite_format {
  int exponent_bits, fraction_bits;

  __PL_ANY unsigned sign() const { return 1u << (exponent_bits + fraction_bits); }
  // As a float's field has it.
  __PL_ANY int least_exponent() const { return 127 + 2 - (1 << (exponent_bits - 1)); }
  static __PL_ANY float power(int field) { return __builtin_bit_cast(float, field << 23); }

  // What is too large becomes the largest, and NaN the largest positive.
  __PL_ANY unsigned char encode(float x, cudaRoundMode rounding) const {
    const float magnitude = __builtin_ptx_min(__builtin_ptx_abs(x), 1024.0f);
    const int exponent = __builtin_ptx_max(__builtin_bit_cast(int, magnitude) >> 23, least_exponent());
    const float steps = magnitude * power(254 + fraction_bits - exponent);
    const unsigned code = ((exponent - least_exponent()) << fraction_bits) +
                          (unsigned)(rounding == cudaRoundNearest ? __builtin_ptx_rint(steps) : steps);
    return __builtin_ptx_min(code, sign() - 1) | (x == x && __builtin_bit_cast(int, x) < 0 ? sign() : 0);
  }
  __PL_ANY float decode(unsigned code) const {
    const int magnitude = code & (sign() - 1), above_least = __builtin_ptx_max((magnitude >> fraction_bits) - 1, 0);
    const float value = (magnitude - (above_least << fraction_bits)) * power(least_exponent() + above_least - fraction_bits);
    return code & sign() ? -value : value;
  }
};
}

// The conversions of the floats called `name`, of which a pair has lanes of `bits`. `fields` is the format of `kind`.
#define __PL_TO_FINITE(name, source, source2, T, T2, widen, widen2, bits, fields) \
  __PL_ANY __nv_##name##_storage_t __nv_cvt_##source##_to_##name(T x, __nv_##name##_interpretation_t kind, cudaRoundMode rounding) { \
    return (fields).encode(widen, rounding); \
  } \
  __PL_ANY __nv_##name##x2_storage_t __nv_cvt_##source2##_to_##name##x2(T2 v, __nv_##name##_interpretation_t kind, cudaRoundMode rounding) { \
    return (fields).encode(widen2(v.y), rounding) << bits | (fields).encode(widen2(v.x), rounding); \
  }
#define __PL_FINITE_CONVERSIONS(name, bits, fields) \
  __PL_TO_FINITE(name, float, float2, float, float2, x, , bits, fields) \
  __PL_TO_FINITE(name, double, double2, double, double2, __ptxlens::round_to_odd(x), __ptxlens::round_to_odd, bits, fields) \
  __PL_TO_FINITE(name, halfraw, halfraw2, __half_raw, __half2_raw, __ptxlens::f16::widen(x.x), __ptxlens::f16::widen, bits, fields) \
  __PL_TO_FINITE(name, bfloat16raw, bfloat16raw2, __nv_bfloat16_raw, __nv_bfloat162_raw, __ptxlens::bf16::widen(x.x), \
                 __ptxlens::bf16::widen, bits, fields) \
  __PL_ANY __half_raw __nv_cvt_##name##_to_halfraw(__nv_##name##_storage_t x, __nv_##name##_interpretation_t kind) { \
    return __float2half((fields).decode(x)); \
  } \
  __PL_ANY __half2_raw __nv_cvt_##name##x2_to_halfraw2(__nv_##name##x2_storage_t x, __nv_##name##_interpretation_t kind) { \
    return __floats2half2_rn((fields).decode(x), (fields).decode(x >> bits)); \
  }

typedef __nv_fp8_storage_t __nv_fp6_storage_t;
typedef __nv_fp8x2_storage_t __nv_fp6x2_storage_t;
typedef __nv_fp8x4_storage_t __nv_fp6x4_storage_t;
typedef enum __nv_fp6_interpretation_t { __NV_E2M3, __NV_E3M2 } __nv_fp6_interpretation_t;

#define __PL_FP6_FIELDS(kind) (__ptxlens::finite_format{2 + (kind), 3 - (kind)})
__PL_FINITE_CONVERSIONS(fp6, 8, __PL_FP6_FIELDS(kind))
#define __PL_ENCODE_E2M3(T, x) __nv_cvt_##T##_to_fp6(x, __NV_E2M3, cudaRoundNearest)
#define __PL_ENCODE_E3M2(T, x) __nv_cvt_##T##_to_fp6(x, __NV_E3M2, cudaRoundNearest)
__PL_SMALL_FLOATS(__nv_fp6_e2m3, __nv_fp6x2_e2m3, __nv_fp6x4_e2m3, __nv_fp6x2_storage_t, __nv_fp6x4_storage_t, 8,
                  __PL_ENCODE_E2M3, __PL_FP6_FIELDS(__NV_E2M3).decode(x))
__PL_SMALL_FLOATS(__nv_fp6_e3m2, __nv_fp6x2_e3m2, __nv_fp6x4_e3m2, __nv_fp6x2_storage_t, __nv_fp6x4_storage_t, 8,
                  __PL_ENCODE_E3M2, __PL_FP6_FIELDS(__NV_E3M2).decode(x))
