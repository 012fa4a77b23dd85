// options: -DFROM_OPTIONS=6 -DFLAG -DGONE -UGONE -DSCALAR=float -DROWS=3
#include "case.cuh"
#include "preprocessor.cuh"
#define HEADER "preprocessor.cuh"
#include HEADER
#include <cuda_fp8.h>

#define STRING(x) #x
#define EXPANDED_STRING(x) STRING(x)
#define PASTE(a, b) a##b
#define EXPANDED_PASTE(a, b) PASTE(a, b)
#define SQUARE(x) ((x) * (x))
#define CARELESS(x) x * x
#define APPLY(f, ...) f(__VA_ARGS__)
#define FIFTH(a, b, c, d, e, ...) e
#define COUNT(...) FIFTH(__VA_ARGS__, 4, 3, 2, 1, 0)
#define SUM1(a) a
#define SUM2(a, b) a + b
#define SUM3(a, ...) a + SUM2(__VA_ARGS__)
#define SUM(...) (EXPANDED_PASTE(SUM, COUNT(__VA_ARGS__))(__VA_ARGS__))
#define CALL(f, first, ...) f(first, ##__VA_ARGS__)
#define EMPTY
#define SWAP(a, b)  \
  do {              \
    auto t_ = a;    /* a comment inside */ \
    a = b, b = t_;  \
  } while (0)

__device__ unsigned hash(const char *text, unsigned seed = 0) {
  while (*text) seed = seed * 31 + *text++;
  return seed;
}

CASE(function_like_macros) {
  int x = IN(0), y = IN(1), xy = 5;
  OUT(SQUARE(x + 1)), OUT(CARELESS(x + 1)), OUT(SQUARE(SQUARE(y)));
  OUT(PASTE(x, y)), OUT(PASTE(1, 2)), OUT(PASTE(, x)), OUT(PASTE(0x, 1f)), OUT(x PASTE(<, =) y);
  OUT(APPLY(max, x, y)), OUT(APPLY(SQUARE, (x, y))), OUT(SUM(x)), OUT(SUM(x, y, xy));
  OUT(CALL(hash, "a")), OUT(CALL(hash, "a", x)), OUT(FROM_HEADER(x) EMPTY);
  if (x > y) SWAP(x, y); else x = 0;
  OUT(x), OUT(y);
  int SQUARE = 3;
  OUT(SQUARE + SQUARE
      (2));
}

CASE(stringising) {
  OUT(hash(STRING(a  +   b))), OUT(hash(STRING("q\n" 'c'))), OUT(hash(STRING(FROM_OPTIONS))), OUT(sizeof(STRING()));
  OUT(hash(EXPANDED_STRING(FROM_OPTIONS))), OUT(hash(EXPANDED_STRING(SQUARE( 1+2 )))), OUT(hash(EXPANDED_STRING(__LINE__)));
  OUT(hash(__func__));
}

CASE(recursion_stops) {
  int self = IN(0), ping = 2, pong = 3;
#define self (self + 1)
#define ping (pong * 2)
#define pong (ping + 5)
  OUT(self), OUT(ping), OUT(pong), OUT(SQUARE(self));
#undef self
  OUT(self);
}

#define COLOURS(X) X(red, 3) X(green, 5) X(blue, 9)
#define AS_ENUM(name, weight) name,
#define AS_CASE(name, weight) case name: return weight;
enum Colour { COLOURS(AS_ENUM) colour_count };
__device__ int weight(Colour colour) {
  switch (colour) { COLOURS(AS_CASE) default: return -1; }
}

CASE(x_macros) { OUT(weight(Colour(BITS(0) % (colour_count + 1)))); }

CASE(conditionals) {
#if defined(FLAG) && FLAG == 1 && !defined GONE && FROM_OPTIONS * 2 > 11 && UNDEFINED == 0
  OUT(sizeof(SCALAR) * ROWS);
#else
#error the options were not applied
#endif
#if -1 > 0u && (1 ? 2 : 1 / 0) == 2 && 'a' == 97 && (1ll << 40) > 0xffffffff && true
  OUT(1);
#endif
#if 0
#if anything at all (
#else
  it's skipped, "even unbalanced
#endif
#elif __CUDA_ARCH__ >= 700 && __cplusplus >= 201703L && defined(__CUDACC__)
  OUT(__CUDACC_VER_MAJOR__), OUT(CUDART_VERSION);
#elif 1 / 0
#endif
#if __has_include("preprocessor.cuh") && !__has_include("absent.cuh") && __has_include(<cuda_fp16.h>)
  OUT(2);
#endif
  const int first = __COUNTER__;
  OUT(__COUNTER__ - first);
#pragma push_macro("EMPTY")
#undef EMPTY
#define EMPTY 9
  OUT(EMPTY);
#pragma pop_macro("EMPTY")
  OUT(EMPTY 4);
#line 500
  OUT(__LINE__);
}

#define UNROLLED #pragma unroll
#define UNROLLED_TWICE #pragma unroll 2
#define UNCHECKED #pragma nv_exec_check_disable

UNCHECKED
template <class T> __host__ __device__ T doubled(T x) { return 2 * x; }

CASE(pragmas_from_macros) {
  int sum = 0;
  UNROLLED
  for (int i = 0; i < 4; ++i) sum += doubled(IN(i));
  UNROLLED_TWICE
  for (int i = 0; i < 8; ++i) sum ^= IN(i);
  OUT(sum);
}
