// Atomic functions. An overload that a target lacks stays undeclared there, because programs define it themselves.
#pragma once

#define __PL_ATOMIC(name, operation, scope, T) \
  __PL_DEVICE T name(T *p, T value) { return __builtin_ptx_atomic(operation, scope, p, value); }
#define __PL_ATOMIC_CAS(name, scope, T) \
  __PL_DEVICE T name(T *p, T expected, T value) { return __builtin_ptx_atomic("cas", scope, p, expected, value); }
#define __PL_ATOMIC_ORDER_AND_BITS(suffix, scope, T) \
  __PL_ATOMIC(atomicMin##suffix, "min", scope, T) __PL_ATOMIC(atomicMax##suffix, "max", scope, T) \
  __PL_ATOMIC(atomicAnd##suffix, "and", scope, T) __PL_ATOMIC(atomicOr##suffix, "or", scope, T) \
  __PL_ATOMIC(atomicXor##suffix, "xor", scope, T)
#define __PL_ATOMIC_BASICS(suffix, scope, T) \
  __PL_ATOMIC(atomicAdd##suffix, "add", scope, T) __PL_ATOMIC(atomicExch##suffix, "exch", scope, T) \
  __PL_ATOMIC_CAS(atomicCAS##suffix, scope, T)
#define __PL_ATOMIC_WORD(suffix, scope, T) \
  __PL_ATOMIC_BASICS(suffix, scope, T) __PL_ATOMIC_ORDER_AND_BITS(suffix, scope, T) \
  __PL_DEVICE T atomicSub##suffix(T *p, T value) { return __builtin_ptx_atomic("add", scope, p, (T)(0u - value)); }
#define __PL_ATOMICS(suffix, scope) \
  __PL_ATOMIC_WORD(suffix, scope, int) __PL_ATOMIC_WORD(suffix, scope, unsigned) \
  __PL_ATOMIC_BASICS(suffix, scope, unsigned long long) \
  __PL_ATOMIC(atomicInc##suffix, "inc", scope, unsigned) __PL_ATOMIC(atomicDec##suffix, "dec", scope, unsigned) \
  __PL_ATOMIC(atomicAdd##suffix, "add", scope, float) \
  __PL_DEVICE float atomicExch##suffix(float *p, float value) { \
    return __builtin_bit_cast(float, atomicExch##suffix((unsigned *)p, __builtin_bit_cast(unsigned, value))); \
  }
#define __PL_ATOMICS64(suffix, scope) \
  __PL_ATOMIC_ORDER_AND_BITS(suffix, scope, long long) __PL_ATOMIC_ORDER_AND_BITS(suffix, scope, unsigned long long)

__PL_ATOMICS(, "gpu")

#if __CUDA_ARCH__ >= 320
__PL_ATOMICS64(, "gpu")
#endif

#if __CUDA_ARCH__ >= 600
__PL_ATOMIC(atomicAdd, "add", "gpu", double)
__PL_ATOMICS(_block, "cta") __PL_ATOMICS64(_block, "cta") __PL_ATOMIC(atomicAdd_block, "add", "cta", double)
__PL_ATOMICS(_system, "sys") __PL_ATOMICS64(_system, "sys") __PL_ATOMIC(atomicAdd_system, "add", "sys", double)
#endif

#if __CUDA_ARCH__ >= 700
__PL_ATOMIC_CAS(atomicCAS, "gpu", unsigned short)
#endif

#if __CUDA_ARCH__ >= 900
#define __PL_ATOMIC_VECTORS(name, scope) \
  __PL_DEVICE float2 name(float2 *p, float2 v) { \
    float2 r; \
    asm volatile("atom" scope ".add.v2.f32 {%0, %1}, [%2], {%3, %4};" \
                 : "=f"(r.x), "=f"(r.y) : "l"(p), "f"(v.x), "f"(v.y) : "memory"); \
    return r; \
  } \
  __PL_DEVICE float4 name(float4 *p, float4 v) { \
    float4 r; \
    asm volatile("atom" scope ".add.v4.f32 {%0, %1, %2, %3}, [%4], {%5, %6, %7, %8};" \
                 : "=f"(r.x), "=f"(r.y), "=f"(r.z), "=f"(r.w) \
                 : "l"(p), "f"(v.x), "f"(v.y), "f"(v.z), "f"(v.w) : "memory"); \
    return r; \
  }
__PL_ATOMIC_VECTORS(atomicAdd, "")
__PL_ATOMIC_VECTORS(atomicAdd_block, ".cta")
__PL_ATOMIC_VECTORS(atomicAdd_system, ".sys")
#endif
