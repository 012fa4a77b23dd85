// options: -arch=sm_80
// options: -arch=sm_75
// native: -arch=sm_52
#include "case.cuh"
#include <cuda_fp16.h>

#define H half
#define H2 half2
#define NAME(before, after) before##half##after
#include "float16.cuh"
