// min, max, abs, and the intrinsics on whole integers.
#pragma once

// Mixed operands are first converted to R, as the usual arithmetic conversions would.
#define __PL_MIN_MAX(R, A, B) \
  __PL_ANY R min(A a, B b) { return __builtin_ptx_min((R)a, (R)b); } \
  __PL_ANY R max(A a, B b) { return __builtin_ptx_max((R)a, (R)b); }
#define __PL_MIN_MAX_PAIR(Lesser, Greater) \
  __PL_MIN_MAX(Lesser, Lesser, Lesser) __PL_MIN_MAX(Greater, Greater, Greater) \
  __PL_MIN_MAX(Greater, Lesser, Greater) __PL_MIN_MAX(Greater, Greater, Lesser)
__PL_MIN_MAX_PAIR(int, unsigned)
__PL_MIN_MAX_PAIR(long, unsigned long)
__PL_MIN_MAX_PAIR(long long, unsigned long long)
__PL_MIN_MAX_PAIR(float, double)

#define __PL_NAMED_MIN_MAX(prefix, T) \
  __PL_ANY T prefix##min(T a, T b) { return __builtin_ptx_min(a, b); } \
  __PL_ANY T prefix##max(T a, T b) { return __builtin_ptx_max(a, b); }
__PL_NAMED_MIN_MAX(u, unsigned) __PL_NAMED_MIN_MAX(ll, long long) __PL_NAMED_MIN_MAX(ull, unsigned long long)

#define __PL_ABS(name, T) __PL_CONSTEXPR T name(T x) { return __builtin_ptx_abs(x); }
__PL_ABS(abs, int) __PL_ABS(abs, long) __PL_ABS(abs, long long) __PL_ABS(abs, float) __PL_ABS(abs, double)
__PL_ABS(labs, long) __PL_ABS(llabs, long long)

__PL_DEVICE int __popc(unsigned x) { return __builtin_ptx_popc(x); }
__PL_DEVICE int __popcll(unsigned long long x) { return __builtin_ptx_popc(x); }
__PL_DEVICE int __clz(int x) { return __builtin_ptx_clz((unsigned)x); }
__PL_DEVICE int __clzll(long long x) { return __builtin_ptx_clz((unsigned long long)x); }
__PL_DEVICE int __ffs(int x) { return 32 - __builtin_ptx_clz((unsigned)x & (0u - (unsigned)x)); }
__PL_DEVICE int __ffsll(long long x) {
  return 64 - __builtin_ptx_clz((unsigned long long)x & (0ull - (unsigned long long)x));
}
__PL_DEVICE unsigned __brev(unsigned x) { return __builtin_ptx_brev(x); }
__PL_DEVICE unsigned long long __brevll(unsigned long long x) { return __builtin_ptx_brev(x); }
__PL_DEVICE unsigned __fns(unsigned mask, unsigned base, int offset) {
  unsigned r; asm("fns.b32 %0, %1, %2, %3;" : "=r"(r) : "r"(mask), "rn"(base), "rn"(offset)); return r;
}

// The fourth bit of each selector would make prmt copy a sign, which __byte_perm does not offer.
__PL_DEVICE unsigned __byte_perm(unsigned a, unsigned b, unsigned selector) {
  unsigned r; asm("prmt.b32 %0, %1, %2, %3;" : "=r"(r) : "rn"(a), "rn"(b), "rn"(selector & 0x7777)); return r;
}
__PL_ASM3(unsigned, __funnelshift_l, unsigned, "shf.l.wrap.b32", "=r", "rn")
__PL_ASM3(unsigned, __funnelshift_lc, unsigned, "shf.l.clamp.b32", "=r", "rn")
__PL_ASM3(unsigned, __funnelshift_r, unsigned, "shf.r.wrap.b32", "=r", "rn")
__PL_ASM3(unsigned, __funnelshift_rc, unsigned, "shf.r.clamp.b32", "=r", "rn")

__PL_DEVICE int __mulhi(int a, int b) { return __builtin_ptx_mulhi(a, b); }
__PL_DEVICE unsigned __umulhi(unsigned a, unsigned b) { return __builtin_ptx_mulhi(a, b); }
__PL_DEVICE long long __mul64hi(long long a, long long b) { return __builtin_ptx_mulhi(a, b); }
__PL_DEVICE unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return __builtin_ptx_mulhi(a, b);
}
__PL_ASM2(int, __mul24, int, "mul24.lo.s32", "=r", "rn")
__PL_ASM2(unsigned, __umul24, unsigned, "mul24.lo.u32", "=r", "rn")
__PL_DEVICE unsigned __sad(int a, int b, unsigned c) {
  unsigned r; asm("sad.s32 %0, %1, %2, %3;" : "=r"(r) : "rn"(a), "rn"(b), "rn"(c)); return r;
}
__PL_ASM3(unsigned, __usad, unsigned, "sad.u32", "=r", "rn")

// Means that cannot overflow, rounded down and up.
__PL_DEVICE int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
__PL_DEVICE int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
__PL_DEVICE unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
__PL_DEVICE unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }

#if __CUDA_ARCH__ >= 610
#define __PL_DOT(name, instruction, T, A, B) \
  __PL_ASM3(T, name, T, instruction, "=r", "rn") \
  __PL_DEVICE T name(A a, B b, T c) { return name(__builtin_bit_cast(T, a), __builtin_bit_cast(T, b), c); }
__PL_DOT(__dp4a, "dp4a.s32.s32", int, char4, char4)
__PL_DOT(__dp4a, "dp4a.u32.u32", unsigned, uchar4, uchar4)
__PL_DOT(__dp2a_lo, "dp2a.lo.s32.s32", int, short2, char4)
__PL_DOT(__dp2a_lo, "dp2a.lo.u32.u32", unsigned, ushort2, uchar4)
__PL_DOT(__dp2a_hi, "dp2a.hi.s32.s32", int, short2, char4)
__PL_DOT(__dp2a_hi, "dp2a.hi.u32.u32", unsigned, ushort2, uchar4)
#endif
