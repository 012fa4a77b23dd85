// options: -arch=sm_80
// options: -arch=sm_75
#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_pipeline.h>
#include "case.cuh"

namespace cg = cooperative_groups;

CASE(primitives) {
  __shared__ alignas(16) int staged[2][256];
  __pipeline_memcpy_async(&staged[0][threadIdx.x * 4], &IN(0), 16);
  __pipeline_commit();
  __pipeline_memcpy_async(&staged[1][threadIdx.x * 2], &IN(4), 8, 4);
  __pipeline_commit();
  __pipeline_wait_prior(1);
  OUT(staged[0][threadIdx.x * 4 + 3]);
  __pipeline_wait_prior(0);
  OUT(staged[1][threadIdx.x * 2]), OUT(staged[1][threadIdx.x * 2 + 1]);
}

CASE(thread_pipeline) {
  __shared__ alignas(16) int staged[2][128];
  auto queue = cuda::make_pipeline();
  for (int stage = 0; stage < 2; ++stage) {
    queue.producer_acquire();
    cuda::memcpy_async(&staged[stage][threadIdx.x * 2], &IN(2 * stage), cuda::aligned_size_t<8>(8), queue);
    queue.producer_commit();
  }
  for (int stage = 0; stage < 2; ++stage) {
    queue.consumer_wait();
    OUT(staged[stage][threadIdx.x * 2 + 1]);
    queue.consumer_release();
  }
}

CASE(block_barrier) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ int staged[64];
  auto block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, block.size());
  block.sync();
  for (int round = 0; round < 2; ++round) {
    cuda::memcpy_async(block, staged, in + 64 * round, sizeof staged, barrier);
    barrier.arrive_and_wait();
    OUT(staged[63 - threadIdx.x]);
    auto token = barrier.arrive();
    barrier.wait(std::move(token));
  }
}

CASE(block_pipeline) {
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  __shared__ int staged[2][64];
  auto block = cg::this_thread_block();
  auto queue = cuda::make_pipeline(block, &state);
  for (int next = 0, fetched = 0; next < 3; ++next) {
    for (; fetched < 3 && fetched < next + 2; ++fetched) {
      queue.producer_acquire();
      cuda::memcpy_async(block, staged[fetched % 2], in + 64 * fetched, sizeof staged[0], queue);
      queue.producer_commit();
    }
    queue.consumer_wait();
    OUT(staged[next % 2][63 - threadIdx.x]);
    queue.consumer_release();
  }
}

CASE(atomic_objects) {
  __shared__ cuda::atomic<int, cuda::thread_scope_block> total;
  __shared__ float most;
  __shared__ unsigned long long bits;
  if (threadIdx.x == 0) total.store(5), most = -1000, bits = 0;
  __syncthreads();
  total += IN(0);
  total.fetch_sub(1, cuda::memory_order_relaxed);
  cuda::atomic_ref<float, cuda::thread_scope_device>(most).fetch_max(IN(1), cuda::std::memory_order_acq_rel);
  cuda::std::atomic_ref<unsigned long long>(bits).fetch_xor((unsigned long long)BITS(0) << threadIdx.x % 32);
  __syncthreads();
  OUT(total.load(cuda::memory_order_acquire)), REAL(most), OUT(bits);
  __syncthreads();
  int expected = 0;
  if (threadIdx.x == 0) OUT(total.compare_exchange_strong(expected, 1)), OUT(expected), OUT(total.exchange(9)), OUT(++total);
}
