// The cases that half.cu and bfloat16.cu share. They define H, H2, and NAME to put the type's word into a name.
#define SHOW(...) REAL(NAME(__, 2float)(__VA_ARGS__))
#define SHOW2(...) REAL(__low2float(__VA_ARGS__)), REAL(__high2float(__VA_ARGS__))
#define EACH_ROUNDING(show, before, after, ...)                                          \
  show(NAME(before, after##_rn)(__VA_ARGS__)), show(NAME(before, after##_rz)(__VA_ARGS__)), \
  show(NAME(before, after##_ru)(__VA_ARGS__)), show(NAME(before, after##_rd)(__VA_ARGS__))

// Mostly ordinary numbers, with some that are equal, infinite or NaN.
__device__ H awkward(int x) { return x > 90 ? NAN : x < -90 ? INFINITY : x % 4 == 0 ? 1.0f : x / 7.0f; }

CASE(conversions) {
  const float real = __uint_as_float(BITS(0) & 0x8fffffff | (IN(0) > 0 ? 0x40000000 : 0x30000000));
  const H a = IN(1) * 3.25f;
  SHOW(real), SHOW(IN(2) / 7.0), SHOW(IN(2) * 321), SHOW(BITS(1)), SHOW((short)BITS(1)), SHOW((long long)IN(2) << 7);
  SHOW(1.0 + 0x1p-8 + 0x1p-40), SHOW(1.0 + 0x1p-11 + 0x1p-40), SHOW((size_t)BITS(2) << 20), SHOW(true);
  OUT((int)a), OUT((unsigned)a), OUT((short)a), OUT((signed char)a), OUT((unsigned char)a), OUT((long long)a), OUT((bool)a);
  EACH_ROUNDING(SHOW, __float2, , real), EACH_ROUNDING(SHOW, __int2, , (int)BITS(3) >> 14);
  EACH_ROUNDING(SHOW, __ull2, , BITS(3) >> 12), EACH_ROUNDING(SHOW, __short2, , BITS(3));
  EACH_ROUNDING(OUT, __, 2int, a), EACH_ROUNDING(OUT, __, 2ushort, a), EACH_ROUNDING(OUT, __, 2ll, a);
  OUT(NAME(__, _as_ushort)(a)), SHOW(NAME(__ushort_as_, )(BITS(4)));
  H assigned;
  assigned = IN(3), SHOW(assigned);
  assigned = 0.1, SHOW(assigned);
}

CASE(arithmetic) {
  H a = awkward(IN(0));
  const H b = awkward(IN(1));
  SHOW(a + b), SHOW(a - b), SHOW(a * b), SHOW(-a), SHOW(a / H(4)), SHOW(__habs(a)), SHOW(__hmul_rn(a, b));
  SHOW(__hadd_sat(a, b)), SHOW(__hmul_sat(a, b)), SHOW(__hmax(a, b)), SHOW(__hmin(a, b)), SHOW(__hmax_nan(a, b));
  SHOW(hceil(a)), SHOW(hfloor(a)), SHOW(htrunc(a)), SHOW(hrint(a)), SHOW(hsqrt(H(IN(2) % 12 * (IN(2) % 12))));
  OUT(a == b), OUT(a != b), OUT(a < b), OUT(a >= b), OUT(__hne(a, b)), OUT(__hgtu(a, b)), OUT(__hequ(a, b));
  OUT(__hisnan(a)), OUT(__hisinf(-a));
  SHOW(a += b), SHOW(a++), SHOW(--a);
}

CASE(pairs) {
  H2 a(awkward(IN(0)), awkward(IN(1)));
  const H2 b = NAME(__floats2, 2_rn)(IN(2) / 3.0f, 1);
  SHOW2(a + b), SHOW2(a - b), SHOW2(__hmul2(a, b)), SHOW2(-a), SHOW2(__habs2(a)), SHOW2(__hmax2(a, b)), SHOW2(__hmin2_nan(a, b));
  SHOW2(__heq2(a, b)), SHOW2(__hltu2(a, b)), SHOW2(__hisnan2(a)), OUT(__hge2_mask(a, b)), OUT(__hble2(a, b));
  OUT(a == b), OUT(a != b), OUT(a > b);
  SHOW2(__lowhigh2highlow(a)), SHOW2(NAME(__lows2, 2)(a, b)), SHOW2(NAME(__high2, 2)(a)), SHOW(NAME(__low2, )(b)), SHOW(a.y);
  REAL(NAME(__, 22float2)(b).x), SHOW2(NAME(__float22, 2_rn)(make_float2(IN(3), 0.1f))), SHOW2(h2floor(a));
  a *= b;
  SHOW2(a), OUT(reinterpret_cast<const unsigned &>(b));
}

CASE(memory_and_shuffles) {
  const H *values = reinterpret_cast<const H *>(&IN(0));
  SHOW(__ldg(values + 16)), SHOW2(__ldcg(reinterpret_cast<const H2 *>(values + 18)));
  SHOW(__shfl_xor_sync(0xffffffff, H(IN(0)), 1)), SHOW2(__shfl_down_sync(0xffffffff, H2(IN(1), IN(2)), 2, 8));
  H several[4] = {H(1), H(2.5f), values[17]};
  SHOW(several[BITS(0) % 4]);
}
