#include "case.cuh"

CASE(arithmetic) {
  float a = IN(0) / 7.0f, b = IN(1) / 3.0f;
  double x = IN(2) / 7.0, y = IN(3) / 3.0;
  REAL(a + b), REAL(a - b), REAL(a * b), REAL(a / b), REAL(-a), REAL(1 / a);
  REAL(x + y), REAL(x - y), REAL(x * y), REAL(x / y), REAL(-x);
  REAL(a * 0.1), REAL(a * 0.1f), REAL(a / 10), REAL(a / 4), REAL(a + x);
  REAL(a * 0.0f), REAL(0.0f - a * 0.0f), REAL(-0.0f + 0.0f), REAL(a - a);
  a++, x--;
  REAL(a), REAL(x);
}

CASE(a_product_and_a_sum_are_fused) {
  float a = IN(0) / 7.0f, b = IN(1) / 3.0f, c = IN(2) / 11.0f, d = IN(3) / 13.0f;
  double x = IN(4) / 7.0, y = IN(5) / 3.0;
  REAL(a * b + c);
  REAL(d + a * c);
  REAL(x * y + 0.1);
  REAL(__fmul_rn(b, d) + a);
  float sum = 0;
  for (int i = 0; i < 8; ++i) sum += (IN(i) / 9.0f) * d;
  REAL(sum);
}

CASE(conversions) {
  float a = IN(0) / 7.0f;
  double x = (int)BITS(0) / 3.0;
  OUT((int)a), OUT((short)a), OUT((long long)(x * 1e6)), OUT((unsigned)(a * a)), OUT((unsigned char)fabsf(a));
  REAL((float)x), REAL((float)BITS(1)), REAL((float)(int)BITS(1)), REAL((double)BITS(1));
  REAL((float)((unsigned long long)BITS(2) << 32 | BITS(3))), REAL((float)(signed char)BITS(4)), REAL((float)(a > 0));
  OUT((bool)a), OUT((bool)(a * 0)), OUT(!x), OUT(a ? 1 : 2);
}

CASE(nan_and_infinity) {
  float zero = IN(0) * 0.0f, infinity = 1 / zero, nan = IN(1) > 0 ? zero / zero : 1.0f;
  REAL(infinity), REAL(nan), REAL(infinity - infinity), REAL(nan * 0);
  OUT(nan == nan), OUT(nan != nan), OUT(nan < 2), OUT(!(nan < 2)), OUT(nan >= 0), OUT(!(nan >= 0)), OUT((bool)nan);
  REAL(nan > 0 ? nan : 0), REAL(fmaxf(nan, 0)), REAL(fminf(nan, infinity));
  OUT(isnan(nan)), OUT(isinf(infinity)), OUT(isfinite(nan)), OUT(signbit(zero)), OUT(isnan((double)nan));
  if (nan <= 1) OUT(1); else OUT(2);
}

CASE(literals) {
  REAL(1.), REAL(.5f), REAL(1e-3), REAL(1E+3f), REAL(0x1.8p-2), REAL(0.1f), REAL(1e-45f), REAL(4.9e-324);
  REAL(1.00000005960464477539062500001f), REAL(16777217), REAL((float)16777217), REAL(1'0.2'5);
  REAL(1.0f / 3), REAL(1 / 3), REAL(M_PI), REAL((float)(M_2_SQRTPI * M_SQRT1_2)), REAL(-INFINITY), REAL(NAN);
}
