// The types and functions that half and bfloat16 have in common. Included once for each, with these macros set:
//   __PL_H, __PL_H2, __PL_RAW, __PL_RAW2   the type, its pair, and their plain structs
//   __PL_OTHER                             the other 16-bit type
//   __PL_FORMAT                            the namespace of its instructions
//   __PL_NAME(before, after)               a function name with the format's word in the middle
//   __PL_ONE, __PL_INFINITY                bit patterns
//   __PL_HAS_FMA                           whether the target has its fma
//   __PL_CONVERSIONS, __PL_OPERATORS, __PL_PAIR_OPERATORS   defined unless the program turned them off

#define __PL_FLOAT(h) __PL_FORMAT::widen((h).__x)
#define __PL_FROM_BITS(...) __builtin_bit_cast(__PL_H, (unsigned short)(__VA_ARGS__))
#define __PL_ROUND(...) __builtin_bit_cast(__PL_H, __PL_FORMAT::narrow_rn(__VA_ARGS__))
#define __PL_BITS2(h) __builtin_bit_cast(unsigned, h)
#define __PL_FROM_BITS2(...) __builtin_bit_cast(__PL_H2, __VA_ARGS__)

#pragma section types

typedef struct __attribute__((aligned(2))) { unsigned short x; } __PL_RAW;
typedef struct __attribute__((aligned(4))) { unsigned short x, y; } __PL_RAW2;

struct __attribute__((aligned(2))) __PL_H {
  unsigned short __x;

  __PL_H() = default;
  __PL_CONSTEXPR __PL_H(const __PL_RAW &raw) : __x(raw.x) {}
  __PL_ANY __PL_H &operator=(const __PL_RAW &raw) { __x = raw.x; return *this; }
  __PL_ANY volatile __PL_H &operator=(const __PL_RAW &raw) volatile { __x = raw.x; return *this; }
  __PL_ANY volatile __PL_H &operator=(const volatile __PL_RAW &raw) volatile { __x = raw.x; return *this; }
  __PL_ANY operator __PL_RAW() const { return __PL_RAW{__x}; }
  __PL_ANY operator __PL_RAW() const volatile { return __PL_RAW{__x}; }

#ifdef __PL_CONVERSIONS
#define __PL_CONSTRUCT(T, Exact) __PL_ANY __PL_H(T value) : __x(__PL_FORMAT::narrow_rn((Exact)value)) {}
#define __PL_CONSTRUCT_ASSIGN(T, Exact) \
  __PL_CONSTRUCT(T, Exact) \
  __PL_ANY __PL_H &operator=(T value) { __x = __PL_FORMAT::narrow_rn((Exact)value); return *this; }
  explicit __PL_ANY __PL_H(__PL_OTHER);
  __PL_CONSTRUCT_ASSIGN(float, float) __PL_CONSTRUCT_ASSIGN(double, double)
  __PL_CONSTRUCT_ASSIGN(short, float) __PL_CONSTRUCT_ASSIGN(unsigned short, float)
  __PL_CONSTRUCT_ASSIGN(int, int) __PL_CONSTRUCT_ASSIGN(unsigned, unsigned)
  __PL_CONSTRUCT_ASSIGN(long long, long long) __PL_CONSTRUCT_ASSIGN(unsigned long long, unsigned long long)
  __PL_CONSTRUCT(long, long long) __PL_CONSTRUCT(unsigned long, unsigned long long)

#define __PL_TRUNCATE(T) __PL_ANY operator T() const { return __ptxlens::saturate_to<T>(__PL_FORMAT::widen(__x)); }
  __PL_ANY operator float() const { return __PL_FORMAT::widen(__x); }
  __PL_TRUNCATE(char) __PL_TRUNCATE(signed char) __PL_TRUNCATE(unsigned char)
  __PL_TRUNCATE(short) __PL_TRUNCATE(unsigned short) __PL_TRUNCATE(int) __PL_TRUNCATE(unsigned)
  __PL_TRUNCATE(long) __PL_TRUNCATE(unsigned long) __PL_TRUNCATE(long long) __PL_TRUNCATE(unsigned long long)
  __PL_CONSTEXPR operator bool() const { return (__x & 0x7fff) != 0; }
#endif
};

struct __attribute__((aligned(4))) __PL_H2 {
  typedef void __pl_copies_itself;
  typedef void __pl_passed_by_address;
  __PL_H x, y;

  __PL_H2() = default;
  __PL_CONSTEXPR __PL_H2(const __PL_H &low, const __PL_H &high) : x(low), y(high) {}
  __PL_ANY __PL_H2(const __PL_RAW2 &raw) { x.__x = raw.x; y.__x = raw.y; }
  __PL_ANY __PL_H2 &operator=(const __PL_RAW2 &raw) { x.__x = raw.x; y.__x = raw.y; return *this; }
  __PL_ANY operator __PL_RAW2() const { return __PL_RAW2{x.__x, y.__x}; }
};

#pragma section conversions

__PL_ANY float __PL_NAME(__, 2float)(__PL_H a) { return __PL_FLOAT(a); }
__PL_ANY __PL_H __PL_NAME(__float2, )(float x) { return __PL_ROUND(x); }
__PL_ANY __PL_H __PL_NAME(__double2, )(double x) { return __PL_ROUND(x); }

#pragma section roundings
#define __PL_CONVERT(suffix, name, T, Exact, type, out) \
  __PL_ANY __PL_H __PL_NAME(__##name##2, _##suffix)(T x) { \
    return __builtin_bit_cast(__PL_H, __PL_FORMAT::narrow_##suffix((Exact)x)); \
  } \
  __PL_ANY T __PL_NAME(__, 2##name##_##suffix)(__PL_H a) { \
    T r; asm("cvt." type ".f32 %0, %1;" : out(r) : "f"(__PL_FLOAT(a))); return r; \
  }
#define __PL_CONVERT_ROUNDED(suffix, mode) \
  __PL_ANY __PL_H __PL_NAME(__float2, _##suffix)(float x) { \
    return __builtin_bit_cast(__PL_H, __PL_FORMAT::narrow_##suffix(x)); \
  } \
  __PL_CONVERT(suffix, short, short, float, mode "i.s16", "=h") \
  __PL_CONVERT(suffix, ushort, unsigned short, float, mode "i.u16", "=h") \
  __PL_CONVERT(suffix, int, int, int, mode "i.s32", "=r") \
  __PL_CONVERT(suffix, uint, unsigned, unsigned, mode "i.u32", "=r") \
  __PL_CONVERT(suffix, ll, long long, long long, mode "i.s64", "=l") \
  __PL_CONVERT(suffix, ull, unsigned long long, unsigned long long, mode "i.u64", "=l")
__PL_ROUNDINGS(__PL_CONVERT_ROUNDED)
__PL_ANY signed char __PL_NAME(__, 2char_rz)(__PL_H a) { return __ptxlens::saturate_to<signed char>(__PL_FLOAT(a)); }
__PL_ANY unsigned char __PL_NAME(__, 2uchar_rz)(__PL_H a) {
  return __ptxlens::saturate_to<unsigned char>(__PL_FLOAT(a));
}

#pragma section bits
__PL_ANY short __PL_NAME(__, _as_short)(__PL_H a) { return (short)a.__x; }
__PL_ANY unsigned short __PL_NAME(__, _as_ushort)(__PL_H a) { return a.__x; }
__PL_ANY __PL_H __PL_NAME(__short_as_, )(short bits) { return __PL_FROM_BITS(bits); }
__PL_ANY __PL_H __PL_NAME(__ushort_as_, )(unsigned short bits) { return __PL_FROM_BITS(bits); }

#pragma section pairs

__PL_ANY __PL_H2 __PL_NAME(make_, 2)(__PL_H low, __PL_H high) { return __PL_H2(low, high); }
__PL_ANY __PL_H2 __PL_NAME(__float2, 2_rn)(float x) { __PL_H a = __PL_ROUND(x); return __PL_H2(a, a); }
__PL_ANY __PL_H2 __PL_NAME(__floats2, 2_rn)(float x, float y) { return __PL_H2(__PL_ROUND(x), __PL_ROUND(y)); }
__PL_ANY __PL_H2 __PL_NAME(__float22, 2_rn)(float2 v) { return __PL_H2(__PL_ROUND(v.x), __PL_ROUND(v.y)); }
__PL_ANY float2 __PL_NAME(__, 22float2)(__PL_H2 a) { return float2{__PL_FLOAT(a.x), __PL_FLOAT(a.y)}; }
__PL_ANY float __low2float(__PL_H2 a) { return __PL_FLOAT(a.x); }
__PL_ANY float __high2float(__PL_H2 a) { return __PL_FLOAT(a.y); }
__PL_ANY __PL_H __PL_NAME(__low2, )(__PL_H2 a) { return a.x; }
__PL_ANY __PL_H __PL_NAME(__high2, )(__PL_H2 a) { return a.y; }
__PL_ANY __PL_H2 __PL_NAME(__low2, 2)(__PL_H2 a) { return __PL_H2(a.x, a.x); }
__PL_ANY __PL_H2 __PL_NAME(__high2, 2)(__PL_H2 a) { return __PL_H2(a.y, a.y); }
__PL_ANY __PL_H2 __PL_NAME(__lows2, 2)(__PL_H2 a, __PL_H2 b) { return __PL_H2(a.x, b.x); }
__PL_ANY __PL_H2 __PL_NAME(__highs2, 2)(__PL_H2 a, __PL_H2 b) { return __PL_H2(a.y, b.y); }
__PL_ANY __PL_H2 __lowhigh2highlow(__PL_H2 a) { return __PL_H2(a.y, a.x); }

#pragma section arithmetic

#define __PL_BINARY(name, variant) \
  __PL_ANY __PL_H __h##name##variant(__PL_H a, __PL_H b) { \
    return __builtin_bit_cast(__PL_H, __PL_FORMAT::name##variant(a.__x, b.__x)); \
  } \
  __PL_ANY __PL_H2 __h##name##2##variant(__PL_H2 a, __PL_H2 b) { \
    return __PL_FROM_BITS2(__PL_FORMAT::name##variant(__PL_BITS2(a), __PL_BITS2(b))); \
  }
namespace __ptxlens {
__PL_ANY __PL_H saturate(__PL_H a) { return __PL_ROUND(__saturatef(__PL_FLOAT(a))); }
__PL_ANY __PL_H2 saturate(__PL_H2 a) { return __PL_H2(saturate(a.x), saturate(a.y)); }
}
#define __PL_ARITHMETIC(name) \
  __PL_BINARY(name, ) __PL_BINARY(name, _rn) \
  __PL_ANY __PL_H __h##name##_sat(__PL_H a, __PL_H b) { return __ptxlens::saturate(__h##name(a, b)); } \
  __PL_ANY __PL_H2 __h##name##2_sat(__PL_H2 a, __PL_H2 b) { return __ptxlens::saturate(__h##name##2(a, b)); }
__PL_ARITHMETIC(add) __PL_ARITHMETIC(sub) __PL_ARITHMETIC(mul)
__PL_BINARY(min, ) __PL_BINARY(min, _nan) __PL_BINARY(max, ) __PL_BINARY(max, _nan)

__PL_ANY __PL_H __hdiv(__PL_H a, __PL_H b) { return __PL_ROUND(__PL_FLOAT(a) / __PL_FLOAT(b)); }
__PL_ANY __PL_H2 __h2div(__PL_H2 a, __PL_H2 b) { return __PL_H2(__hdiv(a.x, b.x), __hdiv(a.y, b.y)); }
__PL_ANY __PL_H __hneg(__PL_H a) { return __PL_FROM_BITS(a.__x ^ 0x8000); }
__PL_ANY __PL_H __habs(__PL_H a) { return __PL_FROM_BITS(a.__x & 0x7fff); }
__PL_ANY __PL_H2 __hneg2(__PL_H2 a) { return __PL_FROM_BITS2(__PL_BITS2(a) ^ 0x80008000u); }
__PL_ANY __PL_H2 __habs2(__PL_H2 a) { return __PL_FROM_BITS2(__PL_BITS2(a) & 0x7fff7fffu); }

#pragma section fma
#if __PL_HAS_FMA
__PL_DEVICE __PL_H __hfma(__PL_H a, __PL_H b, __PL_H c) {
  return __PL_FROM_BITS(__PL_FORMAT::fma(a.__x, b.__x, c.__x));
}
__PL_DEVICE __PL_H2 __hfma2(__PL_H2 a, __PL_H2 b, __PL_H2 c) {
  return __PL_FROM_BITS2(__PL_FORMAT::fma(__PL_BITS2(a), __PL_BITS2(b), __PL_BITS2(c)));
}
__PL_DEVICE __PL_H __hfma_sat(__PL_H a, __PL_H b, __PL_H c) { return __ptxlens::saturate(__hfma(a, b, c)); }
__PL_DEVICE __PL_H2 __hfma2_sat(__PL_H2 a, __PL_H2 b, __PL_H2 c) { return __ptxlens::saturate(__hfma2(a, b, c)); }
__PL_DEVICE __PL_H __hfma_relu(__PL_H a, __PL_H b, __PL_H c) { return __hmax_nan(__hfma(a, b, c), __PL_FROM_BITS(0)); }
__PL_DEVICE __PL_H2 __hfma2_relu(__PL_H2 a, __PL_H2 b, __PL_H2 c) {
  return __hmax2_nan(__hfma2(a, b, c), __PL_FROM_BITS2(0u));
}
// a * b + c, with each pair as a complex number.
__PL_DEVICE __PL_H2 __hcmadd(__PL_H2 a, __PL_H2 b, __PL_H2 c) {
  return __PL_H2(__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y)));
}
#endif

#pragma section comparisons

#define __PL_COMPARE(name, ...) \
  __PL_ANY bool __h##name(__PL_H left, __PL_H right) { \
    float a = __PL_FLOAT(left), b = __PL_FLOAT(right); \
    return __VA_ARGS__; \
  } \
  __PL_ANY unsigned __h##name##2_mask(__PL_H2 a, __PL_H2 b) { \
    return (__h##name(a.x, b.x) ? 0xffffu : 0u) | (__h##name(a.y, b.y) ? 0xffff0000u : 0u); \
  } \
  __PL_ANY __PL_H2 __h##name##2(__PL_H2 a, __PL_H2 b) { \
    return __PL_FROM_BITS2(__h##name##2_mask(a, b) & __PL_ONE * 0x10001u); \
  } \
  __PL_ANY bool __hb##name##2(__PL_H2 a, __PL_H2 b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
__PL_COMPARE(eq, a == b) __PL_COMPARE(neu, a != b)
__PL_COMPARE(ne, a < b || a > b) __PL_COMPARE(equ, !(a < b || a > b))
__PL_COMPARE(lt, a < b) __PL_COMPARE(geu, !(a < b))
__PL_COMPARE(le, a <= b) __PL_COMPARE(gtu, !(a <= b))
__PL_COMPARE(gt, a > b) __PL_COMPARE(leu, !(a > b))
__PL_COMPARE(ge, a >= b) __PL_COMPARE(ltu, !(a >= b))
__PL_ANY bool __hisnan(__PL_H a) { return (a.__x & 0x7fff) > __PL_INFINITY; }
__PL_ANY __PL_H2 __hisnan2(__PL_H2 a) { return __hneu2(a, a); }
__PL_ANY int __hisinf(__PL_H a) { return (a.__x == __PL_INFINITY) - (a.__x == (0x8000 | __PL_INFINITY)); }

#pragma section math

#define __PL_MATH(name, ...) \
  __PL_DEVICE __PL_H h##name(__PL_H a) { float x = __PL_FLOAT(a); return __PL_ROUND(__VA_ARGS__); } \
  __PL_DEVICE __PL_H2 h2##name(__PL_H2 a) { return __PL_H2(h##name(a.x), h##name(a.y)); }
__PL_MATH(ceil, ceilf(x)) __PL_MATH(floor, floorf(x)) __PL_MATH(trunc, truncf(x)) __PL_MATH(rint, rintf(x))
__PL_MATH(sqrt, sqrtf(x)) __PL_MATH(rsqrt, rsqrtf(x)) __PL_MATH(rcp, 1.0f / x)
__PL_MATH(exp, expf(x)) __PL_MATH(exp2, exp2f(x)) __PL_MATH(exp10, exp10f(x))
__PL_MATH(log, logf(x)) __PL_MATH(log2, log2f(x)) __PL_MATH(log10, log10f(x))
__PL_MATH(sin, sinf(x)) __PL_MATH(cos, cosf(x)) __PL_MATH(tanh, tanhf(x))
#if __CUDA_ARCH__ >= 750
__PL_MATH(tanh_approx, __tanhf(x))
#else
__PL_MATH(tanh_approx, tanhf(x))
#endif

#pragma section memory

#define __PL_LOAD16(name, hint) \
  __PL_DEVICE __PL_H name(const __PL_H *p) { return __PL_FROM_BITS(__builtin_ptx_load(&p->__x, hint)); } \
  __PL_DEVICE __PL_H2 name(const __PL_H2 *p) { return __PL_FROM_BITS2(__builtin_ptx_load((const unsigned *)p, hint)); }
#define __PL_STORE16(name, hint) \
  __PL_DEVICE void name(__PL_H *p, __PL_H a) { __builtin_ptx_store(&p->__x, a.__x, hint); } \
  __PL_DEVICE void name(__PL_H2 *p, __PL_H2 a) { __builtin_ptx_store((unsigned *)p, __PL_BITS2(a), hint); }
__PL_LOAD16(__ldg, "nc") __PL_LOAD16(__ldca, "ca") __PL_LOAD16(__ldcg, "cg")
__PL_LOAD16(__ldcs, "cs") __PL_LOAD16(__ldlu, "lu") __PL_LOAD16(__ldcv, "cv")
__PL_STORE16(__stwb, "wb") __PL_STORE16(__stcg, "cg") __PL_STORE16(__stcs, "cs") __PL_STORE16(__stwt, "wt")

#pragma section shuffles
#define __PL_SHUFFLE16(name, Lane, lane) \
  __PL_SHUFFLE_AS(name, Lane, lane, __PL_H2, unsigned) \
  __PL_DEVICE __PL_H name(unsigned mask, __PL_H a, Lane lane, int width = 32) { \
    return __PL_FROM_BITS(name(mask, (unsigned)a.__x, lane, width)); \
  }
__PL_SHUFFLE16(__shfl_sync, int, lane) __PL_SHUFFLE16(__shfl_xor_sync, int, lane_mask)
__PL_SHUFFLE16(__shfl_up_sync, unsigned, delta) __PL_SHUFFLE16(__shfl_down_sync, unsigned, delta)

#pragma section operators

#define __PL_OPERATOR(T, symbol, assign, function) \
  __PL_ANY T operator symbol(const T &a, const T &b) { return function(a, b); } \
  __PL_ANY T &operator assign(T &a, const T &b) { return a = function(a, b); }
#define __PL_STEP(T, symbol, function, one) \
  __PL_ANY T &operator symbol(T &a) { return a = function(a, one); } \
  __PL_ANY T operator symbol(T &a, int) { T old = a; a = function(a, one); return old; }
#define __PL_ORDER(T, symbol, function) __PL_ANY bool operator symbol(const T &a, const T &b) { return function(a, b); }
#define __PL_ALL_OPERATORS(T, two, both, divide, one) \
  __PL_OPERATOR(T, +, +=, __hadd##two) __PL_OPERATOR(T, -, -=, __hsub##two) \
  __PL_OPERATOR(T, *, *=, __hmul##two) __PL_OPERATOR(T, /, /=, divide) \
  __PL_STEP(T, ++, __hadd##two, one) __PL_STEP(T, --, __hsub##two, one) \
  __PL_ANY T operator+(const T &a) { return a; } \
  __PL_ANY T operator-(const T &a) { return __hneg##two(a); } \
  __PL_ORDER(T, ==, __h##both##eq##two) __PL_ORDER(T, !=, __h##both##neu##two) \
  __PL_ORDER(T, <, __h##both##lt##two) __PL_ORDER(T, <=, __h##both##le##two) \
  __PL_ORDER(T, >, __h##both##gt##two) __PL_ORDER(T, >=, __h##both##ge##two)
#ifdef __PL_OPERATORS
__PL_ALL_OPERATORS(__PL_H, , , __hdiv, __PL_FROM_BITS(__PL_ONE))
#endif
#ifdef __PL_PAIR_OPERATORS
__PL_ALL_OPERATORS(__PL_H2, 2, b, __h2div, __PL_FROM_BITS2(__PL_ONE * 0x10001u))
#endif

#pragma section rest

#undef __PL_H
#undef __PL_H2
#undef __PL_RAW
#undef __PL_RAW2
#undef __PL_OTHER
#undef __PL_FORMAT
#undef __PL_NAME
#undef __PL_ONE
#undef __PL_INFINITY
#undef __PL_HAS_FMA
#undef __PL_CONVERSIONS
#undef __PL_OPERATORS
#undef __PL_PAIR_OPERATORS
