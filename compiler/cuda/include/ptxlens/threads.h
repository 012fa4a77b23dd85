// A thread's place in the grid, barriers, fences and ways to stop.
#pragma once

extern const uint3 threadIdx __attribute__((special_register("tid")));
extern const uint3 blockIdx __attribute__((special_register("ctaid")));
extern const dim3 blockDim __attribute__((special_register("ntid")));
extern const dim3 gridDim __attribute__((special_register("nctaid")));
constexpr int warpSize = 32;

__PL_DEVICE void __syncthreads() { asm volatile("bar.sync 0;" ::: "memory"); }
__PL_DEVICE int __syncthreads_count(int predicate) {
  int r;
  asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; bar.red.popc.u32 %0, 0, p; }"
               : "=r"(r) : "r"(predicate) : "memory");
  return r;
}
#define __PL_BARRIER_VOTE(name, operation) \
  __PL_DEVICE int name(int predicate) { \
    int r; \
    asm volatile("{ .reg .pred p, q; setp.ne.s32 p, %1, 0; bar.red." operation ".pred q, 0, p; " \
                 "selp.s32 %0, 1, 0, q; }" : "=r"(r) : "r"(predicate) : "memory"); \
    return r; \
  }
__PL_BARRIER_VOTE(__syncthreads_and, "and")
__PL_BARRIER_VOTE(__syncthreads_or, "or")
__PL_DEVICE void __barrier_sync(unsigned id) { asm volatile("barrier.sync %0;" :: "rn"(id) : "memory"); }
__PL_DEVICE void __barrier_sync_count(unsigned id, unsigned threads) {
  asm volatile("barrier.sync %0, %1;" :: "rn"(id), "rn"(threads) : "memory");
}

__PL_DEVICE void __threadfence_block() { asm volatile("membar.cta;" ::: "memory"); }
__PL_DEVICE void __threadfence() { asm volatile("membar.gl;" ::: "memory"); }
__PL_DEVICE void __threadfence_system() { asm volatile("membar.sys;" ::: "memory"); }

__PL_DEVICE void __nanosleep(unsigned time) { asm volatile("nanosleep.u32 %0;" :: "rn"(time)); }
__PL_DEVICE void __trap() { __builtin_trap(); }
__PL_DEVICE void __brkpt() { asm volatile("brkpt;"); }
