// The kernels that `cargo gpu` times. Each has a launch for a GPU, and a small one for the executor.
#include <cfloat>
#include <cuda_fp16.h>

constexpr int WARP = 32;

struct Sum {
  __device__ float operator()(float a, float b) const { return a + b; }
};
struct Max {
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

template <class Op> __device__ float across_warp(float value, Op op) {
#pragma unroll
  for (int distance = WARP / 2; distance > 0; distance /= 2) value = op(value, __shfl_xor_sync(~0u, value, distance));
  return value;
}

template <class Op> __device__ float across_block(float value, float neutral, Op op) {
  __shared__ float of_warp[WARP];
  const int lane = threadIdx.x % WARP;
  value = across_warp(value, op);
  __syncthreads();
  if (lane == 0) of_warp[threadIdx.x / WARP] = value;
  __syncthreads();
  return across_warp(lane < blockDim.x / WARP ? of_warp[lane] : neutral, op);
}

// Tiles of 64 by 64, of which each thread holds 4 by 4. The size is a multiple of 64.
// large: matmul<<<32x32, 16x16>>>(*f32[4194304]=-1..1, *f32[4194304]=-1..1, *f32[4194304]~1e-4, i32=2048)
// small: matmul<<<1x1, 16x16>>>(*f32[4096]=-1..1, *f32[4096]=-1..1, *f32[4096]~1e-5, i32=64)
extern "C" __global__ void __launch_bounds__(256)
    matmul(const float *__restrict__ a, const float *__restrict__ b, float *__restrict__ c, int n) {
  constexpr int TILE = 64, DEPTH = 16, OWN = 4;
  __shared__ float a_tile[DEPTH][TILE + 1], b_tile[DEPTH][TILE];
  const int thread = threadIdx.y * 16 + threadIdx.x, top = blockIdx.y * TILE, left = blockIdx.x * TILE;
  float sums[OWN][OWN] = {};
  for (int start = 0; start < n; start += DEPTH) {
    for (int at = thread; at < TILE * DEPTH; at += 256) {
      a_tile[at % DEPTH][at / DEPTH] = a[(top + at / DEPTH) * n + start + at % DEPTH];
      b_tile[at / TILE][at % TILE] = b[(start + at / TILE) * n + left + at % TILE];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < DEPTH; k++)
      for (int i = 0; i < OWN; i++)
        for (int j = 0; j < OWN; j++) sums[i][j] += a_tile[k][threadIdx.y * OWN + i] * b_tile[k][threadIdx.x + 16 * j];
    __syncthreads();
  }
  for (int i = 0; i < OWN; i++)
    for (int j = 0; j < OWN; j++) c[(top + threadIdx.y * OWN + i) * n + left + threadIdx.x + 16 * j] = sums[i][j];
}

// large: softmax<<<2048, 256>>>(*f32[8388608]=-8..8, *f32[8388608]~1e-6, i32=4096)
// small: softmax<<<2, 64>>>(*f32[2000]=-8..8, *f32[2000]~1e-6, i32=1000)
extern "C" __global__ void softmax(const float *__restrict__ input, float *__restrict__ output, int columns) {
  input += (size_t)blockIdx.x * columns, output += (size_t)blockIdx.x * columns;
  float greatest = -FLT_MAX, total = 0;
  for (int at = threadIdx.x; at < columns; at += blockDim.x) greatest = fmaxf(greatest, input[at]);
  greatest = across_block(greatest, -FLT_MAX, Max());
  for (int at = threadIdx.x; at < columns; at += blockDim.x) total += expf(input[at] - greatest);
  const float scale = 1 / across_block(total, 0, Sum());
  for (int at = threadIdx.x; at < columns; at += blockDim.x) output[at] = expf(input[at] - greatest) * scale;
}

// large: layer_norm<<<2048, 256>>>(*f16[8388608]=-4..4, *f32[4096]=0..2, *f32[4096]=-1..1, *f16[8388608]~2e-3, i32=4096)
// small: layer_norm<<<2, 64>>>(*f16[2000]=-4..4, *f32[1000]=0..2, *f32[1000]=-1..1, *f16[2000]~2e-3, i32=1000)
extern "C" __global__ void layer_norm(const half *__restrict__ input, const float *__restrict__ gain,
                                      const float *__restrict__ bias, half *__restrict__ output, int columns) {
  const size_t row = (size_t)blockIdx.x * columns;
  float total = 0, squares = 0;
  for (int at = threadIdx.x; at < columns; at += blockDim.x) {
    const float x = __half2float(input[row + at]);
    total += x, squares += x * x;
  }
  const float mean = across_block(total, 0, Sum()) / columns;
  const float scale = rsqrtf(across_block(squares, 0, Sum()) / columns - mean * mean + 1e-5f);
  for (int at = threadIdx.x; at < columns; at += blockDim.x)
    output[row + at] = __float2half((__half2float(input[row + at]) - mean) * scale * gain[at] + bias[at]);
}

// large: reduce<<<1024, 256>>>(*f32[16777216]=0..1, *f32[1024]~1e-5, i32=4194304)
// small: reduce<<<2, 64>>>(*f32[8000]=0..1, *f32[2]~1e-5, i32=2000)
extern "C" __global__ void reduce(const float4 *__restrict__ input, float *__restrict__ totals, int count) {
  float total = 0;
  for (int at = blockIdx.x * blockDim.x + threadIdx.x; at < count; at += gridDim.x * blockDim.x) {
    const float4 four = input[at];
    total += four.x + four.y + four.z + four.w;
  }
  total = across_block(total, 0, Sum());
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

// large: transpose<<<128x128, 32x8>>>(*f32[16777216]=-1..1, *f32[16777216], i32=4096)
// small: transpose<<<2x2, 32x8>>>(*f32[3600]=-1..1, *f32[3600], i32=60)
extern "C" __global__ void transpose(const float *__restrict__ input, float *__restrict__ output, int n) {
  __shared__ float tile[WARP][WARP + 1];
  int x = blockIdx.x * WARP + threadIdx.x, y = blockIdx.y * WARP + threadIdx.y;
  for (int down = 0; down < WARP; down += 8)
    if (x < n && y + down < n) tile[threadIdx.y + down][threadIdx.x] = input[(y + down) * n + x];
  __syncthreads();
  x = blockIdx.y * WARP + threadIdx.x, y = blockIdx.x * WARP + threadIdx.y;
  for (int down = 0; down < WARP; down += 8)
    if (x < n && y + down < n) output[(y + down) * n + x] = tile[threadIdx.x][threadIdx.y + down];
}

// Weights of four bits, 32 to a scale, times a vector of bytes. A warp takes a row.
// large: quantised_matvec<<<2048, 32x4>>>(*u8[33554432]=0..256, *f16[2097152]=0..0.1, *u8[8192]=0..256, *f32[8192]~1e-4, i32=256)
// small: quantised_matvec<<<2, 32x4>>>(*u8[16384]=0..256, *f16[1024]=0..0.1, *u8[4096]=0..256, *f32[8]~1e-4, i32=128)
extern "C" __global__ void quantised_matvec(const int *__restrict__ weights, const half *__restrict__ scales,
                                            const int *__restrict__ vector, float *__restrict__ output, int groups) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  float total = 0;
  for (int group = threadIdx.x; group < groups; group += WARP) {
    int sum = 0;
#pragma unroll
    for (int word = 0; word < 4; word++) {
      const int eight = weights[(row * groups + group) * 4 + word];
      sum = __dp4a(eight & 0x0f0f0f0f, vector[group * 8 + word], sum);
      sum = __dp4a((eight >> 4) & 0x0f0f0f0f, vector[group * 8 + word + 4], sum);
    }
    total += sum * __half2float(scales[row * groups + group]);
  }
  total = across_warp(total, Sum());
  if (threadIdx.x == 0) output[row] = total;
}
