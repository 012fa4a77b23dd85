// Sums an array in three steps: shuffles within each warp, shared memory within each block, one atomic per block.
constexpr int BLOCK_SIZE = 256;
constexpr int WARPS = BLOCK_SIZE / 32;

template <typename T> __device__ T warp_sum(T value) {
#pragma unroll
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_down_sync(0xffffffff, value, distance);
  }
  return value;
}

// Only thread 0 gets the sum.
template <typename T> __device__ T block_sum(T value) {
  __shared__ T warp_sums[WARPS];
  const int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;

  value = warp_sum(value);
  if (lane == 0) warp_sums[warp] = value;
  __syncthreads();

  if (warp == 0) value = warp_sum(lane < WARPS ? warp_sums[lane] : T(0));
  return value;
}

// Launch with BLOCK_SIZE threads per block, and *total set to zero.
extern "C" __global__ void __launch_bounds__(BLOCK_SIZE)
    reduce_sum(const float *__restrict__ input, float *total, int n) {
  float sum = 0.0f;
  for (int i = blockIdx.x * BLOCK_SIZE + threadIdx.x; i < n; i += gridDim.x * BLOCK_SIZE) {
    sum += input[i];
  }
  sum = block_sum(sum);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}
