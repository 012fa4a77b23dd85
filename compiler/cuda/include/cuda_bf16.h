// bfloat16, the top half of a float. The API that it shares with half is in float16_api.h.
#pragma once
#define __CUDA_BF16_H__
#include <cuda_fp16.h>

namespace __ptxlens { namespace bf16 {
__PL_ANY float widen(unsigned short a) { return __builtin_bit_cast(float, (unsigned)a << 16); }

// Drops the low half after adding `carry` to the magnitude.
__PL_ANY unsigned short truncate(float x, unsigned carry) {
  return x != x ? 0x7fff : (__builtin_bit_cast(unsigned, x) + carry) >> 16;
}
#if __CUDA_ARCH__ >= 800
__PL_ASM1(unsigned short, narrow_rn, float, "cvt.rn.bf16.f32", "=h", "f")
#else
__PL_ANY unsigned short narrow_rn(float x) { return truncate(x, 0x7fff + (__builtin_bit_cast(unsigned, x) >> 16 & 1)); }
#endif
__PL_ANY unsigned short narrow_rz(float x) { return truncate(x, 0); }
__PL_ANY unsigned short narrow_ru(float x) { return truncate(x, __builtin_bit_cast(int, x) < 0 ? 0 : 0xffff); }
__PL_ANY unsigned short narrow_rd(float x) { return truncate(x, __builtin_bit_cast(int, x) < 0 ? 0xffff : 0); }
#define __PL_NARROW(suffix, mode) \
  template <class _Tp> __PL_ANY unsigned short narrow_##suffix(_Tp x) { return narrow_##suffix(round_to_odd(x)); }
__PL_ROUNDINGS(__PL_NARROW)
#undef __PL_NARROW

#if __CUDA_ARCH__ >= 900
__PL_NATIVE_BINARY(add, "add", "bf16") __PL_NATIVE_BINARY(add_rn, "add.rn", "bf16")
__PL_NATIVE_BINARY(sub, "sub", "bf16") __PL_NATIVE_BINARY(sub_rn, "sub.rn", "bf16")
__PL_NATIVE_BINARY(mul, "mul", "bf16") __PL_NATIVE_BINARY(mul_rn, "mul.rn", "bf16")
__PL_NATIVE_FMA("bf16")
#elif __CUDA_ARCH__ >= 800
// Only fma exists: multiply by 1 or -1 to add, and add -0 to multiply.
__PL_NATIVE_FMA("bf16")
#define __PL_THROUGH_FMA(name, Bits, lanes) \
  __PL_DEVICE Bits add##name(Bits a, Bits b) { return fma(a, Bits(0x3f80u * lanes), b); } \
  __PL_DEVICE Bits sub##name(Bits a, Bits b) { return fma(b, Bits(0xbf80u * lanes), a); } \
  __PL_DEVICE Bits mul##name(Bits a, Bits b) { return fma(a, b, Bits(0x8000u * lanes)); }
typedef unsigned short lane;
__PL_THROUGH_FMA(, lane, 1) __PL_THROUGH_FMA(_rn, lane, 1)
__PL_THROUGH_FMA(, unsigned, 0x10001) __PL_THROUGH_FMA(_rn, unsigned, 0x10001)
#else
__PL_EMULATED_ARITHMETIC
#endif
#if __CUDA_ARCH__ >= 800
__PL_NATIVE_MIN_MAX("bf16")
#else
__PL_EMULATED_MIN_MAX
#endif
} }

#define __PL_H __nv_bfloat16
#define __PL_H2 __nv_bfloat162
#define __PL_RAW __nv_bfloat16_raw
#define __PL_RAW2 __nv_bfloat162_raw
#define __PL_OTHER __half
#define __PL_FORMAT __ptxlens::bf16
#define __PL_NAME(before, after) before##bfloat16##after
#define __PL_ONE 0x3f80
#define __PL_INFINITY 0x7f80
#define __PL_HAS_FMA (__CUDA_ARCH__ >= 800)
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __PL_CONVERSIONS
#endif
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
#define __PL_OPERATORS
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define __PL_PAIR_OPERATORS
#endif
#include <ptxlens/float16_api.h>

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

__PL_ANY __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 a) { return __nv_bfloat162(a, a); }
__PL_ANY __nv_bfloat162 __halves2bfloat162(__nv_bfloat16 low, __nv_bfloat16 high) { return __nv_bfloat162(low, high); }

#ifndef __CUDA_NO_HALF_CONVERSIONS__
__PL_ANY __half::__half(__nv_bfloat16 a) : __x(__ptxlens::f16::narrow_rn(__ptxlens::bf16::widen(a.__x))) {}
#endif
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
__PL_ANY __nv_bfloat16::__nv_bfloat16(__half a) : __x(__ptxlens::bf16::narrow_rn(__ptxlens::f16::widen(a.__x))) {}
#endif

#if __CUDA_ARCH__ >= 900
__PL_NATIVE_ATOMIC_ADD(__nv_bfloat162, unsigned, "bf16x2", "=r", "r")
__PL_NATIVE_ATOMIC_ADD(__nv_bfloat16, unsigned short, "bf16", "=h", "h")
#else
__PL_EMULATED_ATOMIC_ADD(__nv_bfloat162, unsigned, __hadd2)
#if __CUDA_ARCH__ >= 700
__PL_EMULATED_ATOMIC_ADD(__nv_bfloat16, unsigned short, __hadd)
#endif
#endif

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)

#define __CUDA_BF16_TYPES_EXIST__
#include <ptxlens/float16_limits.h>
