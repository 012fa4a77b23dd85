// The executor runs threads in a fixed order, so even the values that atomics return can be compared.
// options: -arch=sm_80
// options: -arch=sm_90
// native: -arch=sm_70
#include "case.cuh"
#include <cuda_bf16.h>

__device__ int ints[8];
__device__ unsigned words[4];
__device__ unsigned long long wide[4];
__device__ long long signed_wide;
__device__ float single;
__device__ double twice;
__device__ unsigned short narrow;

CASE(integers) {
  OUT(atomicAdd(&ints[0], IN(0))), OUT(atomicSub(&ints[1], IN(0))), OUT(atomicExch(&ints[2], IN(0)));
  OUT(atomicMin(&ints[3], IN(1))), OUT(atomicMax(&ints[4], IN(1))), OUT(atomicMax(&words[0], BITS(0)));
  OUT(atomicOr(&ints[5], 1 << BITS(1) % 31)), OUT(atomicAnd(&ints[5], BITS(2) | BITS(3))), OUT(atomicXor(&ints[6], IN(2)));
  OUT(atomicInc(&words[1], 9)), OUT(atomicDec(&words[2], 9)), OUT(atomicCAS(&ints[7], THREAD / 2, THREAD / 2 + 1));
  OUT(atomicAdd(&wide[0], BITS(4))), OUT(atomicMax(&wide[1], IN(3))), OUT(atomicMin(&signed_wide, IN(3) * 10000000000));
  OUT(atomicCAS(&wide[2], 0, BITS(5))), OUT(atomicExch(&wide[3], -1ll * BITS(5)));
  OUT(atomicCAS(&narrow, (unsigned short)THREAD, (unsigned short)(THREAD + 1)));
  OUT(atomicAdd_block(&words[3], 1)), OUT(atomicAdd_system(&words[3], 2)), OUT(atomicMin_block(&ints[3], -THREAD));
}

__device__ float atomic_max(float *address, float value) {
  int *as_int = (int *)address, old = *as_int, assumed;
  do {
    assumed = old;
    old = atomicCAS(as_int, assumed, __float_as_int(fmaxf(value, __int_as_float(assumed))));
  } while (assumed != old);
  return __int_as_float(old);
}

CASE(floats) {
  REAL(atomicAdd(&single, IN(0) / 3.0f)), REAL(atomicAdd(&twice, IN(0) / 3.0));
  __shared__ float slots[2];
  if (threadIdx.x < 2) slots[threadIdx.x] = 0;
  __syncthreads();
  REAL(atomic_max(&slots[0], IN(1))), REAL(atomicExch(&slots[1], IN(2)));
}

CASE(small_floats) {
  __shared__ half h;
  __shared__ half2 h2;
  __shared__ __nv_bfloat16 b;
  __shared__ __nv_bfloat162 b2;
  if (threadIdx.x == 0) h = 0, b = 0, h2 = __float2half2_rn(0), b2 = __float2bfloat162_rn(0);
  __syncthreads();
  REAL((float)atomicAdd(&h, half(IN(0) / 7.0f))), REAL((float)atomicAdd(&b, __nv_bfloat16(IN(0) / 7.0f)));
  REAL(__high2float(atomicAdd(&h2, __floats2half2_rn(1, IN(1)))));
  REAL(__low2float(atomicAdd(&b2, __floats2bfloat162_rn(IN(1), 1))));
}

CASE(unused_results_still_count) {
  __shared__ unsigned bins[4];
  if (threadIdx.x < 4) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[BITS(0) % 4], 1);
  atomicAdd(&bins[BITS(0) % 4], 1);
  __syncthreads();
  OUT(bins[threadIdx.x % 4]);
}
