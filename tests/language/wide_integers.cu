// options: -arch=sm_80 --expt-relaxed-constexpr
#include "case.cuh"

typedef unsigned __int128 u128;
#define WIDE(...) record_wide(out, __LINE__, __VA_ARGS__)
static __device__ __noinline__ void record_wide(long long *out, int line, u128 value) {
  record(out, line, value), record(out, line, value >> 64);
}
#define ANY(k) ((u128)BITS(k) << 96 | (u128)BITS(k + 1) << 64 | (u128)BITS(k + 2) << 32 | BITS(k + 3))

struct Tagged { char tag; __int128 value; };
constexpr u128 power(u128 base, int n) { return n ? base * power(base, n - 1) : 1; }
constexpr u128 large = power(3, 80), third = ~u128(0) / 3;
__device__ __int128_t table[] = {-1, (__int128)1 << 100, large % 1000003};
template <u128 N> __global__ void named(__int128, Tagged, __uint128_t *p) { *p = N; }
template __global__ void named<~u128(0)>(__int128, Tagged, __uint128_t *);

CASE(arithmetic) {
  const u128 a = ANY(0), b = ANY(4);
  WIDE(a + b), WIDE(a - b), WIDE(a * b), WIDE(-a), WIDE(~a), WIDE(a & b), WIDE(a | IN(0)), WIDE(a ^ b);
  WIDE(a << RANK * 2), WIDE(a >> THREAD), WIDE((__int128)a >> THREAD), OUT(1u << (a & 31));
  OUT(a < b), OUT(a >= b), OUT((__int128)a > (__int128)b), OUT((__int128)a <= IN(0)), OUT(a == a + (b & 1)), OUT(!a), OUT(a && b);
  WIDE((u128)(unsigned long long)a * (unsigned long long)b >> 61), WIDE(IN(0) > 0 ? a : b + 1);
}

CASE(division) {
  const u128 a = ANY(0) >> (BITS(0) & 63), b = ANY(4) >> THREAD | 1;
  WIDE(a / b), WIDE(a % b), WIDE((__int128)a / -(__int128)b), WIDE(-(__int128)a % (__int128)b), WIDE(a % 1000000007);
}

CASE(conversions) {
  const u128 a = ANY(0) >> THREAD;
  REAL((double)a), REAL((float)a), REAL((double)-(__int128)(a >> 1)), REAL((float)-(__int128)(a >> 1));
  WIDE(IN(0)), WIDE(BITS(0)), WIDE((__int128)(IN(0) * 1e30)), WIDE((u128)(BITS(0) * 1e20f)), OUT((short)a), OUT((bool)(a >> 64));
}

CASE(objects) {
  __shared__ Tagged shared[64];
  shared[RANK] = {1, (__int128)ANY(0)};
  __syncthreads();
  u128 sum = 0;
  for (int i = 0; i < 3; ++i) sum += shared[(RANK + i) % 64].value >> 2;
  u128 &same = sum;
  WIDE(same++), WIDE(--sum), WIDE(sum <<= 3), WIDE(table[sum & 1]), WIDE(table[2]), WIDE(large), WIDE(third), OUT(third > large);
  constexpr u128 greatest = std::numeric_limits<__int128>::max();
  OUT(sizeof(Tagged)), OUT(alignof(u128)), OUT(sizeof(sum + 1)), WIDE(greatest);
}
