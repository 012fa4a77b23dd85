// options: -arch=sm_80
// options: -arch=sm_89
// native: -arch=sm_50
#include "case.cuh"
#include <cuda_fp8.h>

template <typename F> __device__ void every_code(const int *in, long long *out) {
  for (int code = THREAD; code < 256; code += 128) {
    F value;
    value.__x = code;
    REAL(float(value)), REAL(__half2float(half(value))), REAL(__bfloat162float(nv_bfloat16(value)));
    OUT(int(value)), OUT((unsigned char)value), OUT(short(value)), OUT(bool(value));
    // Halfway to the next code, and either side of that.
    F next;
    next.__x = code + 1;
    const double middle = (double(value) + double(next)) / 2;
    if (middle != middle) continue;
    OUT(F(float(middle)).__x), OUT(F(middle * (1 + 0x1p-40)).__x), OUT(F(middle * (1 - 0x1p-40)).__x);
  }
  OUT(F(IN(0) * 13).__x), OUT(F(half(IN(1) / 64.0f)).__x), OUT(F(nv_bfloat16(IN(2) * 1000.0f)).__x), OUT(F(BITS(0)).__x);
  OUT(F(IN(3) * INFINITY).__x), OUT(F(IN(3) * 1e-30f).__x), OUT(F(IN(3) * NAN).__x & 0x7f);
}

CASE(e4m3) { every_code<__nv_fp8_e4m3>(in, out); }
CASE(e5m2) { every_code<__nv_fp8_e5m2>(in, out); }

CASE(without_saturation) {
  REAL(__half2float(__nv_cvt_fp8_to_halfraw(__nv_cvt_float_to_fp8(IN(0) * 5.0f, __NV_NOSAT, __NV_E4M3), __NV_E4M3)));
  OUT(__nv_cvt_float_to_fp8(IN(0) * 700.0f, __NV_NOSAT, __NV_E5M2));
}

CASE(packed) {
  const __nv_fp8x2_e4m3 two(make_float2(IN(0), IN(1) / 50.0f));
  const __nv_fp8x4_e5m2 four(make_float4(IN(2), IN(3), 0.1f, -3));
  OUT(two.__x), OUT(four.__x), REAL(float2(two).y), REAL(__low2float(half2(two))), REAL(float4(four).x), REAL(float4(four).w);
}
