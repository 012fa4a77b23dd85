#include "case.cuh"

CASE(loops) {
  int n = abs(IN(0)) % 10, sum = 0;
  for (int i = 0, j = n; i < j; ++i, --j) sum += i * j;
  OUT(sum);
  for (int i = 0; i < 20; i++) {
    if (i % 3 == 0) continue;
    if (i > n + 4) break;
    for (int j = i;; j--) {
      if (j < 2) break;
      sum ^= j << i % 5;
    }
  }
  OUT(sum);
  unsigned steps = 0, x = abs(IN(1));
  while (x != 1) x = x & 1 ? 3 * x + 1 : x / 2, ++steps;
  OUT(steps);
  do {
    if (--n & 1) continue;
    steps += n;
  } while (n > 0);
  OUT(steps);
  for (unsigned char c = 250; c != 4; ++c) sum += c;
  OUT(sum);
}

CASE(values_swap_in_a_loop) {
  int a = IN(0), b = IN(1), c = IN(2), before = 0;
  for (int i = 0; i < (IN(3) & 7); ++i) {
    before = a;
    int t = a;
    a = b, b = c, c = t;
  }
  OUT(a), OUT(b), OUT(c), OUT(before);
}

enum class Step : unsigned char { Add, Double, Negate, Stop = 200 };

CASE(switches) {
  int value = IN(0);
  switch (BITS(0) % 9) {
  case 0: value += 1;
  case 1: value *= 2; break;
  default: value = 7; [[fallthrough]];
  case 5:
  case 6: {
    int square = value * value;
    value = square;
    break;
  }
  case 2 + 1: return;
  }
  OUT(value);
  for (int i = 0; i < 6; ++i) {
    switch (Step step = i == 5 ? Step::Stop : Step(BITS(i) % 3); step) {
    case Step::Add: value += 3; continue;
    case Step::Double: value *= 2; break;
    case Step::Negate:
      switch (value & 1) case 1: value = -value;
      break;
    case Step::Stop: break;
    }
    value ^= 1;
  }
  OUT(value);
  switch ((long long)IN(1) << 32) {
  case -(1ll << 32): OUT(1); break;
  case 0: OUT(2); break;
  default: OUT(3);
  }
}

CASE(duffs_device) {
  int count = 1 + BITS(0) % 8, rounds = (count + 3) / 4, sum = 0;
  const int *from = &IN(0);
  switch (count % 4) {
  case 0: do { sum += *from++;
  case 3:      sum += *from++;
  case 2:      sum += *from++;
  case 1:      sum += *from++;
          } while (--rounds > 0);
  }
  OUT(sum);
}

CASE(gotos) {
  int i = 0, found = -1, tries = 0;
  if (IN(7) > 0) goto middle;
again:
  ++tries;
middle:
  for (int j = 0; j < 4; ++j)
    if (IN(i) * IN(j + 4) > 2000) {
      found = i * 4 + j;
      goto done;
    }
  if (++i < 4) goto again;
done:
  OUT(found), OUT(tries);
}

CASE(declarations_in_conditions) {
  if (int odd = IN(0) & 1) OUT(odd); else OUT(odd - 1);
  if (int a = IN(1), b = IN(2); a > b) OUT(a); else if (a == b) OUT(0); else OUT(b);
  int left = BITS(0) % 5;
  while (int next = left--) OUT(next);
  int shadow = 1;
  {
    int outer = shadow, shadow = outer + IN(3);
    OUT(shadow);
  }
  if (IN(4) > 0)
    if (IN(5) > 0) OUT(shadow);
    else OUT(-shadow);
}

CASE(unrolling) {
  int window[6];
#pragma unroll
  for (int i = 0; i < 6; ++i) window[i] = IN(i) * (i + 1);
  int sum = 0;
#pragma unroll 4
  for (int i = 0; i < (int)(BITS(0) % 7); ++i) sum = sum * 3 + window[i];
#pragma unroll 1
  for (int i = 5; i >= 0; i -= 2) sum -= window[i];
  constexpr int FACTOR = 2;
#pragma unroll(FACTOR)
  for (int i = 1; i < 64; i <<= 1) sum += i & IN(1);
  _Pragma("unroll") for (int i = 0; i < 6; ++i) {
    if (window[i] > 200) break;
    sum += window[i];
  }
  OUT(sum);
}

struct Range {
  struct Iterator {
    int at, step;
    __device__ int operator*() const { return at; }
    __device__ Iterator &operator++() { at += step; return *this; }
    __device__ bool operator!=(int end) const { return at < end; }
  };
  int first, last, step;
  __device__ Iterator begin() const { return {first, step}; }
  __device__ int end() const { return last; }
};

namespace spans {
struct Span { const int *data; int size; };
__device__ const int *begin(Span s) { return s.data; }
__device__ const int *end(Span s) { return s.data + s.size; }
}

CASE(range_for) {
  int values[] = {IN(0), IN(1), IN(2)}, sum = 0;
  for (int &value : values) value *= 2;
  for (const auto value : values) sum = sum * 5 + value;
  for (int i : Range{IN(3), 100, 17}) sum += i;
  for (auto &&value : spans::Span{&IN(0), 4}) sum ^= value;
  for (int weight : {1, 10, 100}) sum += weight * IN(4);
  OUT(sum);
}
