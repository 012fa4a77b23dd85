// options: -arch=sm_80
// options: -arch=sm_75
// options: -arch=sm_90
#include "case.cuh"
#include <cuda_bf16.h>

#define H __nv_bfloat16
#define H2 __nv_bfloat162
#define NAME(before, after) before##bfloat16##after
#include "float16.cuh"
