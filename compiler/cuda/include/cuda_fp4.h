// The 4-bit float E2M1, of which a byte holds two.
#pragma once
#define __CUDA_FP4_H__
#include <cuda_fp6.h>

typedef __nv_fp8_storage_t __nv_fp4_storage_t;
typedef __nv_fp8_storage_t __nv_fp4x2_storage_t;
typedef __nv_fp8x2_storage_t __nv_fp4x4_storage_t;
typedef enum __nv_fp4_interpretation_t { __NV_E2M1 } __nv_fp4_interpretation_t;

#define __PL_FP4_FIELDS (__ptxlens::finite_format{2, 1})
__PL_FINITE_CONVERSIONS(fp4, 4, __PL_FP4_FIELDS)
#define __PL_ENCODE_E2M1(T, x) __nv_cvt_##T##_to_fp4(x, __NV_E2M1, cudaRoundNearest)
__PL_SMALL_FLOATS(__nv_fp4_e2m1, __nv_fp4x2_e2m1, __nv_fp4x4_e2m1, __nv_fp4x2_storage_t, __nv_fp4x4_storage_t, 4,
                  __PL_ENCODE_E2M1, __PL_FP4_FIELDS.decode(x))
