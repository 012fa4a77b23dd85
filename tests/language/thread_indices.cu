// launch: 2 3 2, 4 5 2
#include "case.cuh"

CASE(every_axis) {
  OUT(threadIdx.x), OUT(threadIdx.y), OUT(threadIdx.z);
  OUT(blockIdx.x), OUT(blockIdx.y), OUT(blockIdx.z);
  OUT(blockDim.x), OUT(blockDim.y), OUT(blockDim.z);
  OUT(gridDim.x), OUT(gridDim.y), OUT(gridDim.z);
  OUT(warpSize), OUT(threadIdx.x - 1), OUT((int)threadIdx.x - 1);
}

__device__ unsigned volume(dim3 d) { return d.x * d.y * d.z; }
__device__ __noinline__ unsigned flatten(const uint3 &at, const dim3 &size) { return at.x + size.x * (at.y + size.y * at.z); }

CASE(as_whole_values) {
  uint3 thread = threadIdx;
  dim3 block = blockIdx, defaulted(7);
  OUT(thread.y), OUT(block.z), OUT(volume(blockDim)), OUT(volume(gridDim)), OUT(volume(defaulted));
  OUT(flatten(threadIdx, blockDim));
}

CASE(warps_follow_the_rank) { OUT(__activemask()), OUT(__shfl_sync(__activemask(), RANK, 3)); }
