// C = A * B for row-major A (m x k) and B (k x n), through square tiles in shared memory.
#include <cuda_fp16.h>

// Launch with TILE x TILE threads per block, and one block for each tile of C.
template <typename T, int TILE>
__global__ void __launch_bounds__(TILE * TILE) matmul(const T *a, const T *b, float *c, int m, int n, int k) {
  __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;

  float sum = 0.0f;
  for (int start = 0; start < k; start += TILE) {
    a_tile[y][x] = row < m && start + x < k ? float(a[row * k + start + x]) : 0.0f;
    b_tile[y][x] = column < n && start + y < k ? float(b[(start + y) * n + column]) : 0.0f;
    __syncthreads();
#pragma unroll
    for (int i = 0; i < TILE; ++i) sum += a_tile[y][i] * b_tile[i][x];
    __syncthreads();
  }
  if (row < m && column < n) c[row * n + column] = sum;
}

template __global__ void matmul<float, 16>(const float *, const float *, float *, int, int, int);
template __global__ void matmul<half, 16>(const half *, const half *, float *, int, int, int);
