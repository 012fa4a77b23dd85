// Barriers in shared memory, at which arriving and waiting are two steps.
#pragma once
#include <stdint.h>

typedef uint64_t __mbarrier_t;
typedef uint64_t __mbarrier_token_t;

namespace __ptxlens {
// Without the instructions, a barrier is a word with the phase in its top bit. Below that is a count that carries into the
// phase at the last arrival, and in the low half is what the count then starts from.
namespace soft_barrier {
constexpr unsigned long long phase = 1ull << 63, limit = 1ull << 31;
__PL_CONSTEXPR unsigned long long fresh(unsigned expected) { return (limit - expected) << 32 | (limit - expected); }
__PL_DEVICE uint64_t arrive(uint64_t *barrier, unsigned count, bool drops) {
  unsigned long long *const word = (unsigned long long *)barrier, step = (unsigned long long)count << 32 | drops;
  __threadfence();
  const unsigned long long before = atomicAdd(word, step), after = before + step;
  if ((before ^ after) & phase) atomicAdd(word, after << 32);
  return before & phase;
}
// The count is zero, and the barrier not ready, until the last to arrive has started it again.
__PL_DEVICE bool has_passed(const volatile uint64_t *barrier, uint64_t token) {
  const uint64_t now = *barrier;
  if (!((now ^ token) & phase) || (now & ~phase) >> 32 == 0) return false;
  __threadfence();
  return true;
}
}
}

__PL_CONSTEXPR uint32_t __mbarrier_maximum_count() { return (1 << 14) - 1; }

#if __CUDA_ARCH__ >= 800
#define __PL_BARRIER_ADDRESS "r"((unsigned)__cvta_generic_to_shared(barrier))
__PL_DEVICE void __mbarrier_init(__mbarrier_t *barrier, uint32_t expected) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" :: __PL_BARRIER_ADDRESS, "r"(expected) : "memory");
}
__PL_DEVICE void __mbarrier_inval(__mbarrier_t *barrier) {
  asm volatile("mbarrier.inval.shared.b64 [%0];" :: __PL_BARRIER_ADDRESS : "memory");
}
#define __PL_BARRIER_ARRIVE(name, operation) \
  __PL_DEVICE __mbarrier_token_t name(__mbarrier_t *barrier) { \
    __mbarrier_token_t token; \
    asm volatile("mbarrier." operation ".shared.b64 %0, [%1];" : "=l"(token) : __PL_BARRIER_ADDRESS : "memory"); \
    return token; \
  }
__PL_BARRIER_ARRIVE(__mbarrier_arrive, "arrive")
__PL_BARRIER_ARRIVE(__mbarrier_arrive_and_drop, "arrive_drop")
#define __PL_BARRIER_TEST(name, operation, State, constraint, Register) \
  __PL_DEVICE bool name(__mbarrier_t *barrier, State state) { \
    unsigned has_passed; \
    asm volatile("{ .reg .pred p; mbarrier." operation ".shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }" \
                 : "=r"(has_passed) : __PL_BARRIER_ADDRESS, constraint((Register)state) : "memory"); \
    return has_passed; \
  }
__PL_BARRIER_TEST(__mbarrier_test_wait, "test_wait", __mbarrier_token_t, "l", uint64_t)
__PL_BARRIER_TEST(__mbarrier_test_wait_parity, "test_wait.parity", bool, "r", unsigned)
#else
__PL_DEVICE void __mbarrier_init(__mbarrier_t *barrier, uint32_t expected) { *barrier = __ptxlens::soft_barrier::fresh(expected); }
__PL_DEVICE void __mbarrier_inval(__mbarrier_t *) {}
__PL_DEVICE __mbarrier_token_t __mbarrier_arrive(__mbarrier_t *barrier) { return __ptxlens::soft_barrier::arrive(barrier, 1, false); }
__PL_DEVICE __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t *barrier) {
  return __ptxlens::soft_barrier::arrive(barrier, 1, true);
}
__PL_DEVICE bool __mbarrier_test_wait(__mbarrier_t *barrier, __mbarrier_token_t token) {
  return __ptxlens::soft_barrier::has_passed(barrier, token);
}
__PL_DEVICE bool __mbarrier_test_wait_parity(__mbarrier_t *barrier, bool parity) {
  return __ptxlens::soft_barrier::has_passed(barrier, (uint64_t)parity << 63);
}
#endif

// The time is only the most that it may wait.
__PL_DEVICE bool __mbarrier_try_wait(__mbarrier_t *barrier, __mbarrier_token_t token, uint32_t) {
  return __mbarrier_test_wait(barrier, token);
}
__PL_DEVICE bool __mbarrier_try_wait_parity(__mbarrier_t *barrier, bool parity, uint32_t) {
  return __mbarrier_test_wait_parity(barrier, parity);
}
