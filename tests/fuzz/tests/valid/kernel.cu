#define STEP(x) \
  x += 1 /* é */
#if defined(STEP) && __CUDA_ARCH__ > 500
enum Mode { Low, High = 4 };
#endif
template <class T, int N = 2> struct Tile { T v[N]; __device__ Tile(T x) : v{x} {} __device__ T &operator[](int i) { return v[i]; } };
template <class... A> __device__ auto sum(A... a) -> decltype((a + ...)) { return (a + ...); }
template <Mode M> __global__ void k(float *p) {
  Tile<float> t(*p);
  auto f = [&, n = 2](auto i) { STEP(t[i % n]); };
  for (int i : {0, 1}) if constexpr (M > Low) f(i); else switch (i) { case '\n': break; }
  asm("mov.f32 %0, %1;" : "=f"(*p) : "f"(sum(t[0], (float)sizeof t, 1e-3f)));
}
void host() { k<High><<<1, 1>>>(nullptr); }
