// launch: 1 1 1, 2 1 1
#include "case.cuh"
#include <assert.h>
#include <cinttypes>
#include <cstdio>

CASE(arguments) {
  printf("no arguments\n");
  printf("thread %u: %d %5d|%-5d|%05d %x %c %%\n", threadIdx.x, IN(0), IN(1), IN(2), IN(3), BITS(0), 'a' + threadIdx.x);
  printf("%d %lld %d %f %d %" PRIu64 "\n", IN(0), (long long)IN(1) << 35, 3, IN(2) / 8.0, 5, (uint64_t)BITS(1) << 8);
  const char *word = IN(0) > 0 ? "positive" : "negative";
  char local[] = {'o', 'k', 0};
  printf("%s %s %8.3s %zu\n", word, local, "truncated", sizeof(local));
}

enum Level { low, high };

CASE(default_promotions) {
  printf("%d %d %d %u %d %d\n", (char)IN(0), (short)BITS(0), IN(1) > 0, (unsigned char)BITS(1), high, (unsigned short)BITS(2));
  std::printf("%f %.2e %g\n", IN(2) / 3.0f, IN(3) * 1e10f, 0.5f);
}

template <typename... Args> __device__ void log_line(const char *format, Args... args) { printf(format, args...); }

CASE(in_loops_and_wrappers) {
  for (int i = 0; i < 2; ++i) log_line("%d: %f\n", i, IN(i) * 0.5f);
}

CASE(assertions_that_hold) {
  int checked = 0;
  assert(IN(0) != 0 && "inputs are never zero");
  assert(++checked);
#define NDEBUG
#include <assert.h>
  assert(++checked == 0);
  OUT(checked);
}
