#include "case.cuh"

constexpr unsigned ALL = 0xffffffff;

CASE(shuffles) {
  const int value = IN(0);
  OUT(__shfl_sync(ALL, value, 5)), OUT(__shfl_sync(ALL, value, BITS(0), 8)), OUT(__shfl_xor_sync(ALL, BITS(1), 3));
  OUT(__shfl_up_sync(ALL, value, 2)), OUT(__shfl_up_sync(ALL, value, 3, 16)), OUT(__shfl_down_sync(ALL, value, 3, 4));
  REAL(__shfl_xor_sync(ALL, value / 3.0f, 16)), REAL(__shfl_down_sync(ALL, value / 3.0, 1));
  OUT(__shfl_sync(ALL, (long long)value << 30, 31)), OUT(__shfl_xor_sync(ALL, (size_t)value, 1));
  OUT(__shfl_xor_sync(ALL, (short)value, 2)), OUT(__shfl_xor_sync(ALL, value > 0, 2));
}

CASE(inclusive_scan) {
  __shared__ int totals[2];
  const int lane = threadIdx.x % warpSize;
  int sum = IN(0);
  for (int distance = 1; distance < warpSize; distance *= 2) {
    int below = __shfl_up_sync(ALL, sum, distance);
    if (lane >= distance) sum += below;
  }
  if (lane == 31) totals[threadIdx.x / 32] = sum;
  __syncthreads();
  OUT(sum + (threadIdx.x >= 32 ? totals[0] : 0));
}

CASE(votes_and_matches) {
  OUT(__ballot_sync(ALL, IN(0) > 0)), OUT(__any_sync(ALL, IN(0) > 98)), OUT(__all_sync(ALL, IN(0) > -98));
  OUT(__uni_sync(ALL, threadIdx.x < 40)), OUT(__match_any_sync(ALL, IN(1) & 3)), OUT(__match_any_sync(ALL, IN(1) / 50 * 1.0));
  int agreed;
  OUT(__match_all_sync(ALL, threadIdx.x / 48, &agreed)), OUT(agreed);
  OUT(__reduce_add_sync(ALL, IN(2))), OUT(__reduce_min_sync(ALL, IN(2))), OUT(__reduce_max_sync(ALL, BITS(0)));
  OUT(__reduce_and_sync(ALL, BITS(0) | 0xff)), OUT(__reduce_or_sync(ALL, BITS(0) & 0x11)), OUT(__reduce_xor_sync(ALL, BITS(0)));
}

CASE(divergence) {
  const bool chosen = IN(0) > 0;
  const unsigned mask = __ballot_sync(ALL, chosen);
  int value = IN(1);
  if (chosen) value = __shfl_sync(mask, value, __ffs(mask) - 1);
  else value = __reduce_add_sync(~mask, value);
  __syncwarp();
  OUT(value);
}

CASE(syncwarp_orders_shared_memory) {
  __shared__ int sums[64];
  sums[threadIdx.x] = IN(0);
  for (int distance = 16; distance > 0; distance >>= 1) {
    __syncwarp();
    if (threadIdx.x % 32 < distance) sums[threadIdx.x] += sums[threadIdx.x + distance];
  }
  __syncwarp();
  OUT(sums[threadIdx.x & 32]);
}

CASE(a_barrier_between_two_tests_of_one_condition) {
  __shared__ int slots[64];
  const bool positive = IN(0) > 0;
  if (positive) slots[threadIdx.x] = IN(1); else slots[threadIdx.x] = IN(2) * 3;
  __syncthreads();
  if (positive) OUT(slots[63 - threadIdx.x]); else OUT(-slots[threadIdx.x ^ 1]);
}

CASE(counting_barriers) {
  OUT(__syncthreads_count(IN(0) > 0)), OUT(__syncthreads_and(IN(0) > -100)), OUT(__syncthreads_or(IN(0) == 100));
  __threadfence(), __threadfence_system(), __nanosleep(10);
}
