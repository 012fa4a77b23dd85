// CUDA's qualifiers, as the attributes that the compiler knows.
#pragma once

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((managed))
#define __grid_constant__ __attribute__((grid_constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __inline_hint__
#define __align__(n) __attribute__((aligned(n)))
#define __builtin_align__(n) __attribute__((aligned(n)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __maxnreg__(n) __attribute__((maxnreg(n)))
#define __cluster_dims__(...) __attribute__((cluster_dims(__VA_ARGS__)))
#define __block_size__(threads, ...) __attribute__((block_size threads, cluster_dims __VA_ARGS__))
#define CUDARTAPI
#define CUDART_CB

// Names that start with __PL_ belong to these headers. Template parameters are spelt _Tp and the like, so
// that a program's own macros leave them alone.
#define __PL_DEVICE inline __attribute__((device, always_inline))
#define __PL_ANY inline __attribute__((host, device, always_inline))
#define __PL_CONSTEXPR constexpr __attribute__((host, device, always_inline))
// Long enough for the inliner to decide.
#define __PL_LONG inline __attribute__((host, device))
// A rarely taken path, kept out of its callers.
#define __PL_COLD static __attribute__((host, device, noinline))

// A function that is one pure instruction. `out` and `in` are the constraints of its result and its operands.
#define __PL_ASM1(R, name, A, instruction, out, in) \
  __PL_DEVICE R name(A a) { R r; asm(instruction " %0, %1;" : out(r) : in(a)); return r; }
#define __PL_ASM2(R, name, A, instruction, out, in) \
  __PL_DEVICE R name(A a, A b) { R r; asm(instruction " %0, %1, %2;" : out(r) : in(a), in(b)); return r; }
#define __PL_ASM3(R, name, A, instruction, out, in) \
  __PL_DEVICE R name(A a, A b, A c) { \
    R r; asm(instruction " %0, %1, %2, %3;" : out(r) : in(a), in(b), in(c)); return r; \
  }

// Looking up a namespace reads the first section that opens it, so let that be a short one.
namespace std {}
namespace __ptxlens {}
