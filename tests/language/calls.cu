// Calls that are not inlined, and so go through the PTX calling convention.
#include "case.cuh"

struct Small { char a, b, c; };
struct Mixed { char tag; double weight; short counts[3]; };
struct Large { int values[20]; };
struct Nothing {};

__device__ __noinline__ long long scalars(bool b, char c, unsigned char u, short s, unsigned short w, long long l,
                                          float f, double d) {
  return b + c * 3 + u * 5 + s * 7 + w * 11ll + l + (long long)(f * d);
}
__device__ __noinline__ signed char narrow(int x) { return x; }
__device__ __noinline__ unsigned short narrow_unsigned(int x) { return x; }
__device__ __noinline__ bool is_odd(int x) { return x & 1; }

CASE(scalar_arguments) {
  OUT(scalars(IN(0) > 0, BITS(0), BITS(1), BITS(2), BITS(3), (long long)IN(1) << 33, IN(2), 0.5));
  OUT(narrow(BITS(4))), OUT(narrow_unsigned(BITS(5))), OUT(is_odd(IN(3)));
}

__device__ __noinline__ Small rotate(Small s) { return {s.b, s.c, s.a}; }
__device__ __noinline__ Mixed blend(Mixed a, Nothing, float4 v) {
  a.weight += v.x * v.w;
  a.counts[a.tag & 1] = 77;
  return a;
}
__device__ __attribute__((noinline)) Large reversed(Large large, int count) {
  Large result = {};
  for (int i = 0; i < count; ++i) result.values[i] = large.values[count - 1 - i];
  large.values[0] = -1;
  return result;
}

CASE(aggregates_by_value) {
  Small small = rotate(rotate({char(IN(0)), char(IN(1)), char(IN(2))}));
  OUT(small.a), OUT(small.b), OUT(small.c);
  Mixed before{char(IN(3)), 0.25, {1, 2, 3}}, after = blend(before, {}, make_float4(IN(4), 0, 0, 2));
  REAL(after.weight), OUT(after.counts[0]), OUT(after.counts[1]), OUT(after.counts[2]), OUT(before.counts[1]);
  Large large;
  for (int i = 0; i < 20; ++i) large.values[i] = IN(i % 8) + i;
  OUT(reversed(large, 1 + BITS(0) % 20).values[BITS(1) % 4]), OUT(large.values[0]);
}

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ bool is_even(unsigned n);
__device__ bool is_not_even(unsigned n) { return n != 0 && is_even(n - 1); }
__device__ bool is_even(unsigned n) { return n == 0 || is_not_even(n - 1); }
__device__ void quicksort(int *values, int count) {
  if (count < 2) return;
  int lower[8], upper[8], below = 0, above = 0, pivot = values[0];
  for (int i = 1; i < count; ++i) (values[i] < pivot ? lower[below++] : upper[above++]) = values[i];
  quicksort(lower, below);
  quicksort(upper, above);
  for (int i = 0; i < count; ++i) values[i] = i < below ? lower[i] : i == below ? pivot : upper[i - below - 1];
}

CASE(recursion) {
  OUT(fibonacci(BITS(0) % 11)), OUT(is_even(BITS(1) % 20));
  int values[8];
  for (int i = 0; i < 8; ++i) values[i] = IN(i);
  quicksort(values, 8);
  for (int value : values) OUT(value);
}

__device__ int add(int a, int b) { return a + b; }
__device__ int subtract(int a, int b) { return a - b; }
static __device__ __forceinline__ int multiply(int a, int b) { return a * b; }
using Binary = int (*)(int, int);
__device__ Binary operations[] = {add, subtract, &multiply};
__device__ __noinline__ Binary choose(int x) { return x > 0 ? add : multiply; }
struct Callback { Small (*function)(Small); };

CASE(function_pointers) {
  OUT(operations[BITS(0) % 3](IN(0), IN(1))), OUT((*choose(IN(2)))(IN(3), 2)), OUT(choose(IN(2)) == add);
  Callback callback{IN(4) > 0 ? rotate : nullptr};
  if (callback.function) OUT(callback.function({1, 2, 3}).a);
}

__device__ __noinline__ int exchange_with_neighbour(int value) {
  __shared__ int slots[64];
  slots[threadIdx.x] = value;
  __syncthreads();
  value = slots[63 - threadIdx.x];
  __syncthreads();
  return value + __shfl_xor_sync(0xffffffff, value, 1);
}

CASE(barriers_inside_calls) { OUT(exchange_with_neighbour(exchange_with_neighbour(IN(0)))); }
