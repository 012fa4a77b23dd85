// The softmax of each row of a matrix, one warp to a row.
#include <cfloat>

// Every lane gets the result.
template <typename Combine> __device__ float warp_reduce(float value, Combine combine) {
  for (int mask = 16; mask > 0; mask /= 2) {
    value = combine(value, __shfl_xor_sync(0xffffffff, value, mask));
  }
  return value;
}

// Launch with blocks of 32 x N threads, and one block for each N rows.
extern "C" __global__ void softmax(const float *__restrict__ input, float *__restrict__ output, int rows, int columns) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  input += row * columns;
  output += row * columns;

  // Subtracting the greatest value keeps expf from overflowing.
  float greatest = -FLT_MAX;
  for (int i = threadIdx.x; i < columns; i += warpSize) greatest = fmaxf(greatest, input[i]);
  greatest = warp_reduce(greatest, [](float a, float b) { return fmaxf(a, b); });

  float sum = 0.0f;
  for (int i = threadIdx.x; i < columns; i += warpSize) sum += output[i] = expf(input[i] - greatest);
  sum = warp_reduce(sum, [](float a, float b) { return a + b; });

  for (int i = threadIdx.x; i < columns; i += warpSize) output[i] /= sum;
}
