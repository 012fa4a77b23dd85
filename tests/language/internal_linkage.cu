// nvcc salts some of these names, and the suite ignores the salt.
#include "case.cuh"

static __device__ int file_local = 3;
static __constant__ float file_local_table[2] = {1.5f, 2.5f};
namespace {
__device__ int unnamed = 4;
struct Secret { int value; };
__global__ void in_unnamed_namespace(int *p) { *p = unnamed++; }
}
static __global__ void static_kernel(int *p) { *p = file_local++ + file_local_table[*p]; }
template <typename T> __global__ void takes_secret(T secret, int *p) { *p = secret.value; }
template <typename T> __device__ T templated = T(6);

void launch(int *p) {
  in_unnamed_namespace<<<1, 1>>>(p);
  static_kernel<<<1, 1>>>(p);
  takes_secret<<<1, 1>>>(Secret{1}, p);
}

CASE(reads) {
  OUT(atomicAdd(&file_local, 1)), OUT(atomicAdd(&unnamed, 2)), REAL(file_local_table[BITS(0) & 1]);
  OUT(atomicAdd(&templated<int>, 1));
}
