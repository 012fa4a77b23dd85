#include "case.cuh"

__constant__ int constants[4] = {10, 20, 30, 40};
__device__ int globals[4] = {1, 2, 3, 4};
__shared__ int file_scope_tile[64];

__device__ __noinline__ int second_of(const int *p) { return p[1]; }
__device__ __forceinline__ int third_of(const int *__restrict__ p) { return p[2]; }
struct View { const int *data; int stride; };

CASE(one_function_reads_every_space) {
  int local[4] = {IN(0), IN(1), IN(2), IN(3)};
  file_scope_tile[threadIdx.x] = IN(4);
  __syncthreads();
  OUT(second_of(local)), OUT(second_of(file_scope_tile)), OUT(second_of(constants)), OUT(second_of(globals));
  OUT(third_of(local)), OUT(third_of(file_scope_tile)), OUT(third_of(constants)), OUT(third_of(in));
  const int *all[] = {local, file_scope_tile, constants, globals, in};
  View view{all[BITS(0) % 5], 2};
  OUT(view.data[view.stride]);
  OUT(__isShared(view.data)), OUT(__isGlobal(view.data)), OUT(__isLocal(view.data)), OUT(__isConstant(view.data));
  const int *walker = file_scope_tile;
  for (int i = 0; i < (int)(BITS(1) % 3); ++i) walker = i ? globals : walker + 1;
  OUT(*walker);
}

CASE(null_survives_a_choice) {
  __shared__ int slot;
  if (threadIdx.x == 0) slot = IN(0);
  __syncthreads();
  int *maybe = IN(1) > 0 ? &slot : nullptr;
  OUT(maybe == nullptr), OUT(maybe ? *maybe : 0), OUT(maybe == &slot);
}

CASE(pointers_kept_in_memory) {
  __shared__ int values[64];
  __shared__ int *pointers[64];
  values[threadIdx.x] = IN(0);
  pointers[threadIdx.x] = IN(1) > 0 ? &values[63 - threadIdx.x] : &globals[threadIdx.x % 4];
  __syncthreads();
  OUT(*pointers[threadIdx.x ^ 1]);
  size_t address = (size_t)values + 4 * (threadIdx.x ^ 2);
  OUT(*(int *)address), OUT(*(int *)__cvta_shared_to_generic(__cvta_generic_to_shared(values) + 8));
}

template <typename T> __device__ T *dynamic_shared() {
  extern __shared__ __align__(16) unsigned char raw[];
  return reinterpret_cast<T *>(raw);
}
extern __shared__ int dynamic_words[];

CASE(dynamic_shared_memory) {
  __shared__ short fixed[64];
  int *first = dynamic_shared<int>();
  double *second = reinterpret_cast<double *>(first + blockDim.x);
  first[threadIdx.x] = IN(0), second[threadIdx.x] = IN(1) * 0.5, fixed[threadIdx.x] = IN(2);
  __syncthreads();
  OUT(dynamic_words[63 - threadIdx.x]), REAL(second[threadIdx.x ^ 5]), OUT(fixed[threadIdx.x ^ 9]);
  OUT(dynamic_shared<int4>()[threadIdx.x / 4].w);
}

template <int Tag> __device__ int &own_slot() {
  static __shared__ int slots[64];
  return slots[threadIdx.x];
}

CASE(each_instance_has_its_own_variable) {
  own_slot<0>() = IN(0);
  own_slot<1>() = IN(1);
  own_slot<0>() += 1000;
  OUT(own_slot<0>()), OUT(own_slot<1>());
}

CASE(transpose) {
  struct Cell { short key; float weight; };
  __shared__ Cell tile[8][8 + 1];
  const int x = threadIdx.x % 8, y = threadIdx.x / 8;
  tile[y][x] = {short(IN(0)), IN(1) * 0.25f};
  __syncthreads();
  Cell cell = tile[x][y];
  OUT(cell.key), REAL(cell.weight), REAL(tile[0][1].weight);
}

CASE(loads_are_not_reused_across_a_barrier) {
  __shared__ int ring[64];
  ring[threadIdx.x] = IN(0);
  for (int round = 0; round < 3; ++round) {
    __syncthreads();
    int next = ring[(threadIdx.x + 1) % 64] + ring[0];
    __syncthreads();
    ring[threadIdx.x] = next;
  }
  OUT(ring[threadIdx.x]);
}

__device__ int store_both(int *a, int *b) { *a = 1, *b = 2; return *a; }

CASE(stores_that_may_alias) {
  __shared__ int slots[64][2];
  int local[2];
  int *mine = slots[threadIdx.x];
  OUT(store_both(mine, mine + (BITS(0) & 1))), OUT(store_both(local + (BITS(1) & 1), local));
}

CASE(waiting_on_a_volatile_flag) {
  __shared__ volatile int flag, message;
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  if (threadIdx.x == 32) {
    message = IN(0);
    __threadfence_block();
    flag = 1;
  } else if (threadIdx.x == 0) {
    while (flag == 0) {}
    OUT(message);
  }
}
