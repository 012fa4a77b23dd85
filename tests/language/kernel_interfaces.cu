// options: -arch=sm_90
#include "case.cuh"
#include <cuda_fp8.h>

struct Small { char a, b, c; };
struct Mixed { char tag; double weight; short counts[3]; };
struct __align__(32) Aligned { int x; };
struct Empty {};
union Either { int i; double d; };
enum Plain { plain };
enum class Byte : unsigned char {};
constexpr int THREADS = 128;

__global__ void nothing() {}
__global__ void scalars(bool, char, signed char, unsigned char, short, unsigned short, int, unsigned, long,
                        unsigned long, long long, unsigned long long, float, double, wchar_t, char16_t, size_t) {}
__global__ void aggregates(Small, Mixed, Aligned, Empty, Either, Plain, Byte) {}
__global__ void vectors(char3, uchar4, short2, int3, float2, float4, double2, longlong2, dim3, uint3) {}
__global__ void small_floats(half, half2, __nv_bfloat16, __nv_bfloat162, __nv_fp8_e4m3, __nv_fp8x2_e5m2, __half_raw) {}
__global__ void pointers(void *, const void *, const float *__restrict__, volatile int *, int **, const char *const *,
                         float[], float (*)[4], int (*)(int), Mixed *, const Mixed *, cudaStream_t) {}
__global__ void overloaded(int *) {}
__global__ void overloaded(float *) {}
__global__ void grid_constant(const __grid_constant__ Mixed m, double *p) { *p = m.counts[threadIdx.x]; }
__global__ void __launch_bounds__(256) bounded(int *) {}
__launch_bounds__(THREADS * 2, 4) __global__ void bounded_twice(int *) {}
__global__ void __maxnreg__(40) few_registers(int *) {}
__global__ void __cluster_dims__(2, 1, 1) clustered(int *) {}
template <int Warps> __global__ __launch_bounds__(Warps * 32, Warps > 2 ? 1 : 2) void bounded_template(int *) {}
template __global__ void bounded_template<2>(int *);
template __global__ void bounded_template<8>(int *);
__global__ void declared_first(int *);
__global__ void declared_first(int *p) { *p = 1; }
extern "C" {
__global__ void in_a_linkage_block(int) {}
}
namespace outer::inner {
struct Options { int size; };
__global__ void nested(Options, Options *, Small) {}
extern "C" __global__ void plain_name_in_a_namespace(Options) {}
}

__attribute__((constant)) int spelt_constant[2] = {5, 6};
__attribute__((device)) int spelt_device = 7;
struct __attribute__((aligned(16))) SpeltAligned { char c; };
__attribute__((host)) __attribute__((device)) inline __attribute__((always_inline)) int spelt_function(int x) {
  return x + 1;
}
extern "C" __attribute__((global)) void __attribute__((launch_bounds(64)))
case_attribute_spellings(const int *__restrict in, long long *out) {
  __attribute__((shared)) int tile[64];
  [[maybe_unused]] int unused __attribute__((unused));
  tile[threadIdx.x] = IN(0);
  __syncthreads();
  OUT(spelt_function(tile[63 - threadIdx.x]) + spelt_constant[BITS(0) & 1] + spelt_device), OUT(sizeof(SpeltAligned));
}

__host__ __device__ int which_side() {
#ifdef __CUDA_ARCH__
  return __CUDA_ARCH__;
#else
  return 0;
#endif
}

CASE(device_side_of_a_shared_function) { OUT(which_side()); }
