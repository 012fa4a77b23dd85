// Building blocks for a 16-bit format's namespace, which works on bits: an unsigned short is one value and an unsigned
// is two. Each format picks the native or the emulated form by target.
#pragma once

struct __half;
struct __nv_bfloat16;

namespace __ptxlens {
// The float towards zero, with its last bit set if that was inexact. Rounding it again, in any direction and to at
// least two bits fewer, is the same as rounding the original once.
__PL_ANY float sticky(float truncated, bool inexact) {
  return __builtin_bit_cast(float, __builtin_bit_cast(unsigned, truncated) | (unsigned)inexact);
}
__PL_ANY float round_to_odd(double x) {
  float truncated;
  asm("cvt.rz.f32.f64 %0, %1;" : "=f"(truncated) : "d"(x));
  double back;
  asm("cvt.f64.f32 %0, %1;" : "=d"(back) : "f"(truncated));
  return sticky(truncated, back != x);
}
#define __PL_ROUND_TO_ODD(T, convert) \
  __PL_ANY float round_to_odd(T x) { float truncated = convert(x); return sticky(truncated, (T)truncated != x); }
__PL_ROUND_TO_ODD(int, __int2float_rz) __PL_ROUND_TO_ODD(unsigned, __uint2float_rz)
__PL_ROUND_TO_ODD(long long, __ll2float_rz) __PL_ROUND_TO_ODD(unsigned long long, __ull2float_rz)

// Truncates, and clamps to the range of the integer type, which a cast does not promise.
template <class _Int> __PL_ANY _Int saturate_to(float x) {
  typedef std::numeric_limits<_Int> limits;
  if constexpr (sizeof(_Int) == 8) return limits::is_signed ? __float2ll_rz(x) : __float2ull_rz(x);
  else if constexpr (sizeof(_Int) == 4) return limits::is_signed ? __float2int_rz(x) : __float2uint_rz(x);
  else return __builtin_ptx_min(__builtin_ptx_max(__float2int_rz(x), (int)limits::min()), (int)limits::max());
}
}

#define __PL_NATIVE_BINARY(name, instruction, type) \
  __PL_ASM2(unsigned short, name, unsigned short, instruction "." type, "=h", "h") \
  __PL_ASM2(unsigned, name, unsigned, instruction "." type "x2", "=r", "r")
#define __PL_NATIVE_FMA(type) \
  __PL_ASM3(unsigned short, fma, unsigned short, "fma.rn." type, "=h", "h") \
  __PL_ASM3(unsigned, fma, unsigned, "fma.rn." type "x2", "=r", "r")
#define __PL_NATIVE_MIN_MAX(type) \
  __PL_NATIVE_BINARY(min, "min", type) __PL_NATIVE_BINARY(min_nan, "min.NaN", type) \
  __PL_NATIVE_BINARY(max, "max", type) __PL_NATIVE_BINARY(max_nan, "max.NaN", type)

// A float has more than twice the digits of either format, so rounding its result again is still correct.
#define __PL_EMULATED_BINARY(name, ...) \
  __PL_ANY unsigned short name(unsigned short left, unsigned short right) { \
    float a = widen(left), b = widen(right); \
    return narrow_rn(__VA_ARGS__); \
  } \
  __PL_ANY unsigned name(unsigned a, unsigned b) { \
    unsigned high = name((unsigned short)(a >> 16), (unsigned short)(b >> 16)); \
    return high << 16 | name((unsigned short)a, (unsigned short)b); \
  }
#define __PL_EMULATED_ARITHMETIC \
  __PL_EMULATED_BINARY(add, a + b) __PL_EMULATED_BINARY(add_rn, a + b) \
  __PL_EMULATED_BINARY(sub, a - b) __PL_EMULATED_BINARY(sub_rn, a - b) \
  __PL_EMULATED_BINARY(mul, a * b) __PL_EMULATED_BINARY(mul_rn, a * b)
#define __PL_EMULATED_MIN_MAX \
  __PL_EMULATED_BINARY(min, __builtin_ptx_min(a, b)) __PL_EMULATED_BINARY(max, __builtin_ptx_max(a, b)) \
  __PL_EMULATED_BINARY(min_nan, a != a || b != b ? a + b : __builtin_ptx_min(a, b)) \
  __PL_EMULATED_BINARY(max_nan, a != a || b != b ? a + b : __builtin_ptx_max(a, b))

#define __PL_NATIVE_ATOMIC_ADD(H, Bits, type, out, in) \
  __PL_DEVICE H atomicAdd(H *p, H value) { \
    Bits old; \
    asm volatile("atom.add.noftz." type " %0, [%1], %2;" \
                 : out(old) : "l"(p), in(__builtin_bit_cast(Bits, value)) : "memory"); \
    return __builtin_bit_cast(H, old); \
  }
#define __PL_EMULATED_ATOMIC_ADD(H, Bits, add) \
  __PL_DEVICE H atomicAdd(H *p, H value) { \
    for (Bits seen = *(Bits *)p;;) { \
      H old = __builtin_bit_cast(H, seen); \
      Bits found = atomicCAS((Bits *)p, seen, __builtin_bit_cast(Bits, add(old, value))); \
      if (found == seen) return old; \
      seen = found; \
    } \
  }
