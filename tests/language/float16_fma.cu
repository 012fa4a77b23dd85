#include "case.cuh"
#include <cuda_bf16.h>
#include <cuda/std/limits>

template <typename H, typename H2> __device__ void fused(const int *in, long long *out) {
  const H a = IN(0) / 7.0f, b = IN(1) / 90.0f, c = IN(2) / 11.0f;
  REAL((float)__hfma(a, b, c)), REAL((float)__hfma_sat(a, b, c)), REAL((float)__hfma_relu(a, b, c));
  REAL((float)__hfma2(H2(a, b), H2(b, c), H2(c, a)).y), REAL((float)__hfma2_relu(H2(a, b), H2(b, c), H2(c, a)).x);
  REAL((float)__hcmadd(H2(a, b), H2(b, c), H2(c, a)).x), REAL((float)__hcmadd(H2(a, b), H2(b, c), H2(c, a)).y);
  using limits = cuda::std::numeric_limits<H>;
  REAL((float)limits::max()), REAL((float)limits::min()), REAL((float)limits::lowest()), REAL((float)limits::epsilon()), REAL((float)limits::infinity());
  OUT(limits::digits), OUT(limits::min_exponent), OUT(limits::max_exponent), OUT(limits::min_exponent10);
}

CASE(half) { fused<half, half2>(in, out); }
CASE(bfloat16) { fused<nv_bfloat16, nv_bfloat162>(in, out); }
CASE(between_the_two) { REAL((float)half(nv_bfloat16(IN(0) / 7.0f))), REAL((float)nv_bfloat16(half(IN(0) / 7.0f))); }
