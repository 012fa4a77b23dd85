#include "case.cuh"
#include <stdint.h>

struct Particle { float position[3]; char kind; double mass; };
struct Range {
  int low, high;
  __host__ __device__ constexpr Range(int centre) : low(centre - 1), high(centre + 1) {}
};
enum class Mode : short { Slow = -2, Fast = 9 };

__device__ int counter;
__device__ int never_used = 17;
__device__ unsigned long long big = 1ull << 40;
__device__ float halves[] = {0.5f, -1.5f, 1.0f / 3};
__device__ double partial[4] = {M_PI};
__device__ bool enabled = true;
__device__ Mode mode = Mode::Slow;
__device__ char greeting[] = "hello";
__device__ int16_t grid[2][3] = {{1, -2}, {3}};
__device__ Particle particles[2] = {{{1, 2, 3}, 'p', 1.5}, {{4}, 'n'}};
__device__ Range range(10);
__device__ float4 colour = {0.25f, 0.5f, 0.75f, 1};
__device__ __align__(64) char aligned_bytes[3];
__constant__ float weights[5] = {1, 4, 6, 4, 1};
__constant__ int set_by_the_host[8];
__device__ __constant__ uint8_t both_qualifiers[2] = {200, 100};
__managed__ int managed = 5;
__device__ __managed__ float managed_array[3];
extern "C" { __device__ int c_linkage = 3; }
namespace settings {
__device__ int level = 4;
namespace nested { __constant__ long limits[2] = {-1, 1}; }
}

CASE(initial_values) {
  OUT(counter), OUT(big), REAL(halves[BITS(0) % 3]), REAL(partial[BITS(1) % 4]), OUT(enabled), OUT(mode);
  OUT(greeting[BITS(2) % 6]), OUT(grid[BITS(3) % 2][BITS(4) % 3]), OUT(range.high), REAL(colour.z);
  const Particle particle = particles[BITS(5) & 1];
  REAL(particle.position[1]), OUT(particle.kind), REAL(particle.mass), OUT((size_t)aligned_bytes % 64);
  REAL(weights[BITS(6) % 5]), OUT(set_by_the_host[3]), OUT(both_qualifiers[0]), OUT(managed), REAL(managed_array[2]);
  OUT(c_linkage + settings::level + settings::nested::limits[BITS(7) & 1]);
}

__device__ int *to_global = &counter;
__device__ float *into_array = halves + 1;
__device__ const float *to_constant = &weights[2];
__device__ const char *text = "text";
struct Link { int value; Link *next; };
__device__ Link tail = {2, nullptr};
__device__ Link head = {1, &tail};

CASE(addresses_in_initialisers) {
  OUT(to_global == &counter), REAL(*into_array), REAL(to_constant[1]), OUT(text[BITS(0) % 4]);
  OUT(head.next->value);
}

__device__ int next_ticket() {
  static int ticket = 100;
  return atomicAdd(&ticket, 1);
}
__device__ int prime(int i) {
  static const int primes[] = {2, 3, 5, 7, 11};
  return primes[i];
}

CASE(writes_and_function_statics) {
  if (threadIdx.x == 0) counter += IN(0), managed = blockIdx.x;
  __syncthreads();
  OUT(counter), OUT(managed), OUT(next_ticket()), OUT(prime(BITS(0) % 5));
}
