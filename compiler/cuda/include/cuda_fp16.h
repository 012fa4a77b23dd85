// IEEE half precision. The instructions are here, and the API that it shares with bfloat16 is in float16_api.h.
#pragma once
#include <nv/target>
#define __CUDA_FP16_H__
#include <ptxlens/float16_instructions.h>

namespace __ptxlens { namespace f16 {
__PL_ASM1(float, widen, unsigned short, "cvt.f32.f16", "=f", "h")
__PL_ASM1(unsigned short, narrow_rn, double, "cvt.rn.f16.f64", "=h", "d")
#define __PL_NARROW(suffix, mode) \
  __PL_ASM1(unsigned short, narrow_##suffix, float, "cvt." mode ".f16.f32", "=h", "f") \
  __PL_ASM1(unsigned short, narrow_##suffix, int, "cvt." mode ".f16.s32", "=h", "r") \
  __PL_ASM1(unsigned short, narrow_##suffix, unsigned, "cvt." mode ".f16.u32", "=h", "r") \
  __PL_ASM1(unsigned short, narrow_##suffix, long long, "cvt." mode ".f16.s64", "=h", "l") \
  __PL_ASM1(unsigned short, narrow_##suffix, unsigned long long, "cvt." mode ".f16.u64", "=h", "l")
__PL_ROUNDINGS(__PL_NARROW)
#undef __PL_NARROW

#if __CUDA_ARCH__ >= 530
__PL_NATIVE_BINARY(add, "add", "f16") __PL_NATIVE_BINARY(add_rn, "add.rn", "f16")
__PL_NATIVE_BINARY(sub, "sub", "f16") __PL_NATIVE_BINARY(sub_rn, "sub.rn", "f16")
__PL_NATIVE_BINARY(mul, "mul", "f16") __PL_NATIVE_BINARY(mul_rn, "mul.rn", "f16")
__PL_NATIVE_FMA("f16")
#else
__PL_EMULATED_ARITHMETIC
#endif
#if __CUDA_ARCH__ >= 800
__PL_NATIVE_MIN_MAX("f16")
#else
__PL_EMULATED_MIN_MAX
#endif
} }

#define __PL_H __half
#define __PL_H2 __half2
#define __PL_RAW __half_raw
#define __PL_RAW2 __half2_raw
#define __PL_OTHER __nv_bfloat16
#define __PL_FORMAT __ptxlens::f16
#define __PL_NAME(before, after) before##half##after
#define __PL_ONE 0x3c00
#define __PL_INFINITY 0x7c00
#define __PL_HAS_FMA (__CUDA_ARCH__ >= 530)
#ifndef __CUDA_NO_HALF_CONVERSIONS__
#define __PL_CONVERSIONS
#endif
#ifndef __CUDA_NO_HALF_OPERATORS__
#define __PL_OPERATORS
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define __PL_PAIR_OPERATORS
#endif
#include <ptxlens/float16_api.h>

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;

__PL_ANY __half2 __half2half2(__half a) { return __half2(a, a); }
__PL_ANY __half2 __halves2half2(__half low, __half high) { return __half2(low, high); }

#if __CUDA_ARCH__ >= 600
__PL_NATIVE_ATOMIC_ADD(__half2, unsigned, "f16x2", "=r", "r")
#elif __CUDA_ARCH__ >= 530
__PL_EMULATED_ATOMIC_ADD(__half2, unsigned, __hadd2)
#endif
#if __CUDA_ARCH__ >= 700
__PL_NATIVE_ATOMIC_ADD(__half, unsigned short, "f16", "=h", "h")
#endif

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)

#define __CUDA_FP16_TYPES_EXIST__
#include <ptxlens/float16_limits.h>
