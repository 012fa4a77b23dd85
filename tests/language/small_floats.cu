#include <cuda_fp4.h>
#include "case.cuh"

__device__ float sample(const int *in, int k) {
  const float specials[] = {0.0f, -0.0f, 0.25f, -0.75f, 2.5f, 5.0f, 0.0625f, 30.0f, 0x1p-127f, 0x1.8p-127f, 0x1.8p127f, INFINITY, NAN};
  return k == 0 ? specials[THREAD % 13] : k == 1 ? IN(0) / 16.0f : k == 2 ? IN(1) / 3.0f : __uint_as_float(BITS(0));
}

CASE(functions) {
  for (int k = 0; k < 4; ++k) {
    const float x = sample(in, k);
    const double wide = x * (1 + 0x1p-40);
    for (cudaRoundMode rounding : {cudaRoundNearest, cudaRoundZero}) {
      OUT(__nv_cvt_float_to_fp4(x, __NV_E2M1, rounding)), OUT(__nv_cvt_double_to_fp4(wide, __NV_E2M1, rounding));
      OUT(__nv_cvt_float_to_fp6(x, __NV_E2M3, rounding)), OUT(__nv_cvt_double_to_fp6(wide, __NV_E3M2, rounding));
      OUT(__nv_cvt_halfraw2_to_fp4x2(__floats2half2_rn(x, 1.5f), __NV_E2M1, rounding));
      OUT(__nv_cvt_bfloat16raw2_to_fp6x2(__floats2bfloat162_rn(x, -3), __NV_E3M2, rounding));
    }
    for (cudaRoundMode rounding : {cudaRoundPosInf, cudaRoundZero}) {
      OUT(__nv_cvt_float_to_e8m0(x, __NV_SATFINITE, rounding)), OUT(__nv_cvt_float_to_e8m0(x, __NV_NOSAT, rounding));
      OUT(__nv_cvt_double_to_e8m0(wide, __NV_NOSAT, rounding));
      OUT(__nv_cvt_bfloat162raw_to_e8m0x2(__floats2bfloat162_rn(x, 3), __NV_SATFINITE, rounding));
    }
  }
  OUT(__nv_cvt_fp4_to_halfraw(THREAD % 16, __NV_E2M1).x), OUT(__nv_cvt_fp4x2_to_halfraw2(THREAD * 2, __NV_E2M1).y);
  OUT(__nv_cvt_fp6_to_halfraw(THREAD % 64, __NV_E2M3).x), OUT(__nv_cvt_fp6_to_halfraw(THREAD % 64, __NV_E3M2).x);
  OUT(__nv_cvt_e8m0_to_bf16raw(THREAD).x), OUT(__nv_cvt_e8m0_to_bf16raw(128 + THREAD).x);
}

template <class One, class Two, class Four> __device__ void classes(const int *in, long long *out) {
  const float4 v = {sample(in, 0), sample(in, 1), sample(in, 2), sample(in, 3)};
  OUT(sizeof(One)), OUT(alignof(Two)), OUT(sizeof(Four));
  OUT(One(v.y).__x), OUT(One(IN(2)).__x), REAL((float)One(v.z)), OUT((int)One(v.y)), REAL((float)(__half)One(v.y));
  OUT(Two(float2{v.x, v.y}).__x), REAL(((float2)Two(double2{v.z, v.w})).y);
  OUT(Four(v).__x), REAL(((float4)Four(v)).z);
}

CASE(classes) {
  classes<__nv_fp4_e2m1, __nv_fp4x2_e2m1, __nv_fp4x4_e2m1>(in, out);
  classes<__nv_fp6_e2m3, __nv_fp6x2_e2m3, __nv_fp6x4_e2m3>(in, out);
  classes<__nv_fp6_e3m2, __nv_fp6x2_e3m2, __nv_fp6x4_e3m2>(in, out);
  classes<__nv_fp8_e8m0, __nv_fp8x2_e8m0, __nv_fp8x4_e8m0>(in, out);
}
