#include "case.cuh"
#include <stdint.h>

CASE(constraints) {
  int sum;
  asm("add.s32 %0, %1, %2;" : "=r"(sum) : "r"(IN(0)), "n"(3 * 4));
  asm("mad.lo.s32 %0, %0, %1, %1;" : "+r"(sum) : "r"(IN(1)));
  uint16_t low, high;
  asm("mov.b32 {%0, %1}, %2;" : "=h"(low), "=h"(high) : "r"(BITS(0)));
  uint64_t wide;
  asm("mul.wide.u32 %0, %1, %1;" : "=l"(wide) : "r"(BITS(1)));
  float single;
  double twice;
  asm("div.rz.f32 %0, %1, %2;" : "=f"(single) : "f"((float)IN(2)), "f"(3.0f));
  __asm__ __volatile__("cvt.f64.f32 %0, %1;\n\t"
                       "add.f64 %0, %0, %0;" : "=d"(twice) : "f"(single));
  unsigned lane;
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
  OUT(sum), OUT(low), OUT(high), OUT(wide), REAL(single), REAL(twice), OUT(lane);
}

CASE(outputs_are_any_lvalue) {
  struct { int x, y[2]; } s = {IN(0), {IN(1), IN(2)}};
  int kept = s.x;
  asm("neg.s32 %0, %0;" : "+r"(s.x));
  asm("not.b32 %0, %1;" : "=r"(s.y[BITS(0) & 1]) : "r"(kept));
  OUT(s.x), OUT(s.y[0]), OUT(s.y[1]), OUT(kept);
}

template <int Limbs> __device__ void add_wide(uint32_t (&a)[Limbs], const uint32_t (&b)[Limbs]) {
  asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a[0]) : "r"(b[0]));
#pragma unroll
  for (int i = 1; i < Limbs - 1; ++i) asm volatile("addc.cc.u32 %0, %0, %1;" : "+r"(a[i]) : "r"(b[i]));
  asm volatile("addc.u32 %0, %0, %1;" : "+r"(a[Limbs - 1]) : "r"(b[Limbs - 1]));
}

CASE(carry_chains) {
  uint32_t a[4] = {BITS(0), BITS(1), BITS(2), BITS(3)}, b[4] = {BITS(4), BITS(5), BITS(6), BITS(7)};
  add_wide(a, b);
  add_wide(a, b);
  for (uint32_t limb : a) OUT(limb);
  uint32_t low, high;
  asm("mad.lo.cc.u32 %0, %2, %3, %4; madc.hi.u32 %1, %2, %3, 0;"
      : "=&r"(low), "=r"(high) : "r"(a[0]), "r"(a[1]), "r"(a[2]));
  OUT(low), OUT(high);
}

__device__ __forceinline__ int count_down(int n) {
  int steps;
  asm("{\n .reg .pred more;\n .reg .s32 left;\n mov.s32 left, %1;\n mov.s32 %0, 0;\n"
      "again:\n add.s32 %0, %0, 1;\n shr.u32 left, left, 1;\n setp.ne.s32 more, left, 0;\n @more bra again;\n}"
      : "=r"(steps) : "r"(n));
  return steps;
}

CASE(scopes_and_labels) {
  OUT(count_down(IN(0)) + count_down(BITS(0) >> 9));
  int value = IN(1);
  asm volatile("{ .reg .pred negative;");
  asm volatile("setp.lt.s32 negative, %0, 0;" ::"r"(value));
  asm volatile("@negative mul.lo.s32 %0, %0, -3;" : "+r"(value));
  asm volatile("}");
  OUT(value);
}

template <int Table> __device__ unsigned lop3(unsigned a, unsigned b, unsigned c) {
  unsigned result;
  asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(result) : "r"(a), "r"(b), "r"(c), "n"(Table));
  return result;
}

CASE(memory_operands) {
  __shared__ int tile[64];
  const unsigned address = (unsigned)__cvta_generic_to_shared(&tile[threadIdx.x]);
  tile[threadIdx.x] = 1;
  asm volatile("st.shared.s32 [%0], %1;" ::"r"(address), "r"(IN(0)) : "memory");
  OUT(tile[threadIdx.x]);
  int2 pair;
  asm("ld.global.nc.v2.s32 {%0, %1}, [%2+8];" : "=r"(pair.x), "=r"(pair.y) : "l"(&IN(0)));
  int local = 5;
  asm volatile("st.s32 [%0], %1;" ::"l"(&local), "r"(pair.y) : "memory");
  OUT(pair.x), OUT(local), OUT(lop3<(0xf0 & 0xcc) ^ 0xaa>(BITS(0), BITS(1), BITS(2)));
}
