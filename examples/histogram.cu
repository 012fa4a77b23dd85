// Counts byte values. Each block counts in shared memory, where atomics are cheap, and adds its totals at the end.
#include <cstdint>

constexpr int BINS = 256;

extern "C" __global__ void histogram(const uint8_t *__restrict__ data, int n, unsigned *bins) {
  __shared__ unsigned counts[BINS];
  for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x) counts[bin] = 0;
  __syncthreads();

  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
    atomicAdd(&counts[__ldcs(data + i)], 1u);
  }
  __syncthreads();

  for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x) {
    if (counts[bin] != 0) atomicAdd(&bins[bin], counts[bin]);
  }
}
