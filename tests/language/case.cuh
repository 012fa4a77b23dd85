// The frame of every program in this folder. tests/suites/src/language.rs launches each CASE and reads its records.
#pragma once

#define CASE(name) extern "C" __global__ void case_##name(const int *in, long long *out)

// The thread's rank in its block, and in the grid.
#define RANK (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z))
#define THREAD \
  (RANK + blockDim.x * blockDim.y * blockDim.z * (blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z)))

// Each thread's own inputs, for k from 0 to 7: an int from -100 to 100 but never 0, and 32 random bits.
#define IN(k) in[THREAD * 16 + (k)]
#define BITS(k) ((unsigned)in[THREAD * 16 + 8 + (k)])

// Records an integer, or a float exactly, under the line that it is on.
#define OUT(...) record(out, __LINE__, (long long)(__VA_ARGS__))
#define REAL(...) record_real(out, __LINE__, (double)(__VA_ARGS__))

static __device__ __noinline__ void record(long long *out, int line, long long value) {
  long long *records = out + THREAD * 1024;
  long long count = records[0]++;
  if (count < 511) {
    records[1 + 2 * count] = line;
    records[2 + 2 * count] = value;
  }
}

static __device__ inline void record_real(long long *out, int line, double value) {
  record(out, -line, value != value ? 0x7ff8000000000000ll : __double_as_longlong(value));
}
