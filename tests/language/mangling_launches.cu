// Kernels that exist only because host code names them. Only their names and parameters are compared.
#include <cstdio>
#include <cuda_fp16.h>
#include <type_traits>
#include <vector>

template <typename T> __global__ void deduced(const T *from, T *to, int n) { to[n] = from[n]; }
template <int Block, typename T> __global__ void __launch_bounds__(Block) partly_deduced(T *) {}
template <typename T, bool Fast> __global__ void dispatched(T *) {}
template <typename Op, typename... Args> __global__ void with_functor(Op op, Args... args) { op(args...); }
template <typename T> __global__ std::enable_if_t<std::is_integral<T>::value> either(T *) {}
template <typename T> __global__ std::enable_if_t<!std::is_integral<T>::value> either(T *) {}
template <typename T> __global__ void by_address(T) {}
template <int N> __global__ void unrolled() {}
template <typename T> __global__ void from_a_member(T *, typename T::Index) {}
template <typename T> __global__ void never_launched(T *) {}
__device__ float halve(float x) { return x / 2; }
template <float (*F)(float)> __global__ void mapped(float *p) { *p = F(*p); }

struct Fill {
  float value;
  __device__ void operator()(float *p, int i) const { p[i] = value; }
};

#define CHECK(call)                                                  \
  do {                                                               \
    cudaError_t error = (call);                                      \
    if (error != cudaSuccess) {                                      \
      fprintf(stderr, "%s: %s\n", #call, cudaGetErrorString(error)); \
      exit(1);                                                       \
    }                                                                \
  } while (0)
#define LAUNCH_BLOCK(size) case size: partly_deduced<size><<<1, size, 0, stream>>>(data); break

template <typename T> void dispatch(T *data, bool fast, int block, cudaStream_t stream) {
  if (fast) dispatched<T, true><<<dim3(2, 2), 64>>>(data);
  else dispatched<T, false><<<1, 64>>>(data);
  switch (block) {
    LAUNCH_BLOCK(64);
    LAUNCH_BLOCK(256);
  }
  if constexpr (sizeof(T) == 2) either<<<1, 1>>>(data);
}
template <typename T> void never_called(T *data) { never_launched<<<1, 1>>>(data); }
template <int N> void count_down() {
  unrolled<N><<<1, 1>>>();
  if constexpr (N > 1) count_down<N / 2>();
}
template <typename T> class Tensor {
public:
  using Index = long;
  void touch() { from_a_member<<<1, 1>>>(this, size); }
  void untouched() { never_launched<<<1, 1>>>(this); }

private:
  Index size = 0;
};

int main() {
  std::vector<float> host(100, 1.0f);
  float *floats;
  half *halves;
  int *ints = nullptr;
  CHECK(cudaMalloc(&floats, host.size() * sizeof(float)));
  CHECK(cudaMalloc((void **)&halves, 200));
  CHECK(cudaMemcpy(floats, host.data(), 400, cudaMemcpyHostToDevice));

  deduced<<<(host.size() + 31) / 32, 32>>>(floats, floats + 1, host.size());
  deduced<double><<<1, 1>>>(nullptr, nullptr, 0);
  dispatch(floats, true, 64, 0);
  dispatch(halves, false, 256, 0);
  either<<<1, 1>>>(ints);
  with_functor<<<1, 1>>>(Fill{2.0f}, floats, 3);
  mapped<halve><<<1, 1>>>(floats);
  count_down<4>();
  Tensor<short>().touch();

  auto kernel = by_address<char>;
  kernel<<<1, 1>>>('a');
  void (*typed)(long) = by_address;
  cudaFuncSetAttribute(by_address<short>, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024);
  cudaLaunchKernel((const void *)&by_address<float2>, 1, 1, nullptr, 0, 0);
  auto launch = [&](auto *data) { deduced<<<1, 1>>>(data, data, 0); };
  launch(ints);

  for (float value : host) printf("%f\n", value);
  CHECK(cudaDeviceSynchronize());
  return typed == nullptr;
}
