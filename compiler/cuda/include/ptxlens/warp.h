// Shuffles, votes, matches and reductions across a warp. The _sync forms are declared for every target, so that using
// one too early is reported as a fault of the target and not as an unknown name.
#pragma once

__PL_DEVICE void __syncwarp(unsigned mask = 0xffffffff) { asm volatile("bar.warp.sync %0;" :: "rn"(mask) : "memory"); }
__PL_DEVICE unsigned __activemask() { unsigned r; asm volatile("activemask.b32 %0;" : "=r"(r)); return r; }

// The third operand of shfl holds the mask of a segment's lanes above the last lane that may be read.
#define __PL_SHUFFLE32(name, mode, Lane, lane, last, T, out, in) \
  __PL_DEVICE T name(unsigned mask, T value, Lane lane, int width = 32) { \
    T r; \
    asm volatile("shfl.sync." mode ".b32 %0, %1, %2, %3, %4;" \
                 : out(r) : in(value), "rn"(lane), "rn"((32 - width) << 8 | last), "rn"(mask)); \
    return r; \
  }
#define __PL_SHUFFLE_AS(name, Lane, lane, T, Bits) \
  __PL_DEVICE T name(unsigned mask, T value, Lane lane, int width = 32) { \
    return __builtin_bit_cast(T, name(mask, __builtin_bit_cast(Bits, value), lane, width)); \
  }
#if __SIZEOF_LONG__ == 8
#define __PL_LONG_BITS unsigned long long
#else
#define __PL_LONG_BITS unsigned
#endif
#define __PL_SHUFFLE(name, mode, Lane, lane, last) \
  __PL_SHUFFLE32(name, mode, Lane, lane, last, int, "=r", "r") \
  __PL_SHUFFLE32(name, mode, Lane, lane, last, unsigned, "=r", "r") \
  __PL_SHUFFLE32(name, mode, Lane, lane, last, float, "=f", "f") \
  __PL_DEVICE unsigned long long name(unsigned mask, unsigned long long value, Lane lane, int width = 32) { \
    unsigned low = name(mask, (unsigned)value, lane, width); \
    unsigned high = name(mask, (unsigned)(value >> 32), lane, width); \
    return (unsigned long long)high << 32 | low; \
  } \
  __PL_SHUFFLE_AS(name, Lane, lane, long long, unsigned long long) \
  __PL_SHUFFLE_AS(name, Lane, lane, double, unsigned long long) \
  __PL_SHUFFLE_AS(name, Lane, lane, long, __PL_LONG_BITS) \
  __PL_SHUFFLE_AS(name, Lane, lane, unsigned long, __PL_LONG_BITS)
__PL_SHUFFLE(__shfl_sync, "idx", int, lane, 31)
__PL_SHUFFLE(__shfl_up_sync, "up", unsigned, delta, 0)
__PL_SHUFFLE(__shfl_down_sync, "down", unsigned, delta, 31)
__PL_SHUFFLE(__shfl_xor_sync, "bfly", int, lane_mask, 31)

__PL_DEVICE unsigned __ballot_sync(unsigned mask, int predicate) {
  unsigned r;
  asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
               : "=r"(r) : "r"(predicate), "rn"(mask));
  return r;
}
#define __PL_VOTE(mode) \
  __PL_DEVICE int __##mode##_sync(unsigned mask, int predicate) { \
    int r; \
    asm volatile("{ .reg .pred p, q; setp.ne.s32 p, %1, 0; vote.sync." #mode ".pred q, p, %2; " \
                 "selp.s32 %0, 1, 0, q; }" : "=r"(r) : "r"(predicate), "rn"(mask)); \
    return r; \
  }
__PL_VOTE(all) __PL_VOTE(any) __PL_VOTE(uni)

#define __PL_MATCH(T, Bits, type, in) \
  __PL_DEVICE unsigned __match_any_sync(unsigned mask, T value) { \
    unsigned r; \
    asm volatile("match.any.sync." type " %0, %1, %2;" : "=r"(r) : in(__builtin_bit_cast(Bits, value)), "rn"(mask)); \
    return r; \
  } \
  __PL_DEVICE unsigned __match_all_sync(unsigned mask, T value, int *agreed) { \
    unsigned r; \
    asm volatile("match.all.sync." type " %0, %1, %2;" : "=r"(r) : in(__builtin_bit_cast(Bits, value)), "rn"(mask)); \
    *agreed = r != 0; \
    return r; \
  }
#define __PL_MATCH32(T) __PL_MATCH(T, unsigned, "b32", "r")
#define __PL_MATCH64(T) __PL_MATCH(T, unsigned long long, "b64", "l")
__PL_MATCH32(int) __PL_MATCH32(unsigned) __PL_MATCH32(float)
__PL_MATCH64(long long) __PL_MATCH64(unsigned long long) __PL_MATCH64(double)
#if __SIZEOF_LONG__ == 8
__PL_MATCH64(long) __PL_MATCH64(unsigned long)
#else
__PL_MATCH32(long) __PL_MATCH32(unsigned long)
#endif

#define __PL_REDUCE(name, T, operation) \
  __PL_DEVICE T name(unsigned mask, T value) { \
    T r; asm volatile("redux.sync." operation " %0, %1, %2;" : "=r"(r) : "r"(value), "rn"(mask)); return r; \
  }
__PL_REDUCE(__reduce_add_sync, int, "add.s32") __PL_REDUCE(__reduce_add_sync, unsigned, "add.u32")
__PL_REDUCE(__reduce_min_sync, int, "min.s32") __PL_REDUCE(__reduce_min_sync, unsigned, "min.u32")
__PL_REDUCE(__reduce_max_sync, int, "max.s32") __PL_REDUCE(__reduce_max_sync, unsigned, "max.u32")
__PL_REDUCE(__reduce_and_sync, unsigned, "and.b32")
__PL_REDUCE(__reduce_or_sync, unsigned, "or.b32")
__PL_REDUCE(__reduce_xor_sync, unsigned, "xor.b32")

// The forms without a mask rely on a warp running in lockstep, which ended with sm_70.
#if __CUDA_ARCH__ < 700
#define __PL_LOCKSTEP_SHUFFLE(name, mode, Lane, last) \
  __PL_DEVICE unsigned name(unsigned value, Lane lane, int width = 32) { \
    unsigned r; \
    asm volatile("shfl." mode ".b32 %0, %1, %2, %3;" \
                 : "=r"(r) : "r"(value), "rn"(lane), "rn"((32 - width) << 8 | last)); \
    return r; \
  } \
  __PL_DEVICE unsigned long long name(unsigned long long value, Lane lane, int width = 32) { \
    unsigned low = name((unsigned)value, lane, width), high = name((unsigned)(value >> 32), lane, width); \
    return (unsigned long long)high << 32 | low; \
  } \
  __PL_LOCKSTEP_AS(name, Lane, int, unsigned) __PL_LOCKSTEP_AS(name, Lane, float, unsigned) \
  __PL_LOCKSTEP_AS(name, Lane, long long, unsigned long long) __PL_LOCKSTEP_AS(name, Lane, double, unsigned long long) \
  __PL_LOCKSTEP_AS(name, Lane, long, __PL_LONG_BITS) __PL_LOCKSTEP_AS(name, Lane, unsigned long, __PL_LONG_BITS)
#define __PL_LOCKSTEP_AS(name, Lane, T, Bits) \
  __PL_DEVICE T name(T value, Lane lane, int width = 32) { \
    return __builtin_bit_cast(T, name(__builtin_bit_cast(Bits, value), lane, width)); \
  }
__PL_LOCKSTEP_SHUFFLE(__shfl, "idx", int, 31)
__PL_LOCKSTEP_SHUFFLE(__shfl_up, "up", unsigned, 0)
__PL_LOCKSTEP_SHUFFLE(__shfl_down, "down", unsigned, 31)
__PL_LOCKSTEP_SHUFFLE(__shfl_xor, "bfly", int, 31)

__PL_DEVICE unsigned __ballot(int predicate) {
  unsigned r;
  asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; vote.ballot.b32 %0, p; }" : "=r"(r) : "r"(predicate));
  return r;
}
__PL_DEVICE int __any(int predicate) { return __ballot(predicate) != 0; }
__PL_DEVICE int __all(int predicate) { return __ballot(!predicate) == 0; }
#endif
