// Loads and stores with a cache hint, and conversions between address spaces.
#pragma once

#define __PL_LOAD(name, hint, T) __PL_DEVICE T name(const T *p) { return __builtin_ptx_load(p, hint); }
#define __PL_STORE(name, hint, T) __PL_DEVICE void name(T *p, T value) { __builtin_ptx_store(p, value, hint); }
#define __PL_CACHE_HINTS(T) \
  __PL_LOAD(__ldg, "nc", T) __PL_LOAD(__ldca, "ca", T) __PL_LOAD(__ldcg, "cg", T) __PL_LOAD(__ldcs, "cs", T) \
  __PL_LOAD(__ldlu, "lu", T) __PL_LOAD(__ldcv, "cv", T) \
  __PL_STORE(__stwb, "wb", T) __PL_STORE(__stcg, "cg", T) __PL_STORE(__stcs, "cs", T) __PL_STORE(__stwt, "wt", T)

__PL_CACHE_HINTS(char) __PL_CACHE_HINTS(signed char) __PL_CACHE_HINTS(unsigned char)
__PL_CACHE_HINTS(short) __PL_CACHE_HINTS(unsigned short) __PL_CACHE_HINTS(int) __PL_CACHE_HINTS(unsigned)
__PL_CACHE_HINTS(long) __PL_CACHE_HINTS(unsigned long) __PL_CACHE_HINTS(long long) __PL_CACHE_HINTS(unsigned long long)
__PL_CACHE_HINTS(char2) __PL_CACHE_HINTS(char4) __PL_CACHE_HINTS(uchar2) __PL_CACHE_HINTS(uchar4)
__PL_CACHE_HINTS(short2) __PL_CACHE_HINTS(short4) __PL_CACHE_HINTS(ushort2) __PL_CACHE_HINTS(ushort4)
__PL_CACHE_HINTS(int2) __PL_CACHE_HINTS(int4) __PL_CACHE_HINTS(uint2) __PL_CACHE_HINTS(uint4)
__PL_CACHE_HINTS(longlong2) __PL_CACHE_HINTS(ulonglong2)
__PL_CACHE_HINTS(float) __PL_CACHE_HINTS(float2) __PL_CACHE_HINTS(float4)
__PL_CACHE_HINTS(double) __PL_CACHE_HINTS(double2)

#define __PL_SPACE(space, test) \
  __PL_DEVICE size_t __cvta_generic_to_##space(const void *p) { return __builtin_ptx_to_space(#space, p); } \
  __PL_DEVICE void *__cvta_##space##_to_generic(size_t offset) { return __builtin_ptx_from_space(#space, offset); } \
  __PL_DEVICE unsigned test(const void *p) { return __builtin_ptx_is_space(#space, p); }
__PL_SPACE(global, __isGlobal)
__PL_SPACE(shared, __isShared)
__PL_SPACE(constant, __isConstant)
__PL_SPACE(local, __isLocal)
