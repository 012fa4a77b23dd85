// char1 to double4, their make_ functions, and dim3.
#pragma once

#define __PL_VECTOR4(V, T, alignment) \
  struct __attribute__((aligned(alignment))) V { T x, y, z, w; }; \
  __PL_ANY V make_##V(T x, T y, T z, T w) { return V{x, y, z, w}; }
#define __PL_VECTORS(V, T, alignment2, alignment4) \
  struct V##1 { T x; }; \
  struct __attribute__((aligned(alignment2))) V##2 { T x, y; }; \
  struct V##3 { T x, y, z; }; \
  __PL_ANY V##1 make_##V##1(T x) { return V##1{x}; } \
  __PL_ANY V##2 make_##V##2(T x, T y) { return V##2{x, y}; } \
  __PL_ANY V##3 make_##V##3(T x, T y, T z) { return V##3{x, y, z}; } \
  __PL_VECTOR4(V##4, T, alignment4)
#define __PL_WIDE_VECTORS(V, T, alignment2) \
  __PL_VECTORS(V, T, alignment2, 16) __PL_VECTOR4(V##4_16a, T, 16) __PL_VECTOR4(V##4_32a, T, 32)

__PL_VECTORS(char, signed char, 2, 4)
__PL_VECTORS(uchar, unsigned char, 2, 4)
__PL_VECTORS(short, short, 4, 8)
__PL_VECTORS(ushort, unsigned short, 4, 8)
#pragma section words
__PL_VECTORS(int, int, 8, 16)
__PL_VECTORS(uint, unsigned, 8, 16)
__PL_VECTORS(float, float, 8, 16)
#pragma section wide
__PL_WIDE_VECTORS(long, long, 2 * __SIZEOF_LONG__)
__PL_WIDE_VECTORS(ulong, unsigned long, 2 * __SIZEOF_LONG__)
__PL_WIDE_VECTORS(longlong, long long, 16)
__PL_WIDE_VECTORS(ulonglong, unsigned long long, 16)
__PL_WIDE_VECTORS(double, double, 16)

#pragma section dim3
struct dim3 {
  unsigned x, y, z;
  __PL_CONSTEXPR dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  __PL_CONSTEXPR dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  __PL_CONSTEXPR operator uint3() const { return uint3{x, y, z}; }
};
