// options: --expt-relaxed-constexpr
#include "case.cuh"

CASE(bits) {
  const unsigned a = BITS(0) >> BITS(1) % 32, b = BITS(2), c = BITS(3);
  const unsigned long long wide = (unsigned long long)a << BITS(4) % 33;
  OUT(__popc(a)), OUT(__clz(a)), OUT(__ffs(a)), OUT(__brev(a)), OUT(__clz(0)), OUT(__ffs(0));
  OUT(__popcll(wide)), OUT(__clzll(wide)), OUT(__ffsll(wide)), OUT(__brevll(wide));
  OUT(__byte_perm(a, b, c)), OUT(__byte_perm(a, b, 0x5140)), OUT(__fns(b, c % 32, IN(0) % 4));
  OUT(__funnelshift_l(a, b, c)), OUT(__funnelshift_r(a, b, c)), OUT(__funnelshift_lc(a, b, c % 40)), OUT(__funnelshift_rc(a, b, c % 40));
}

CASE(integer_arithmetic) {
  const unsigned a = BITS(0), b = BITS(1);
  const int x = a, y = b;
  OUT(__mulhi(x, y)), OUT(__umulhi(a, b)), OUT(__mul24(x, y)), OUT(__umul24(a, b)), OUT(__sad(x, y, 3)), OUT(__usad(a, b, 3));
  OUT(__mul64hi((long long)x << 20, (long long)y << 25)), OUT(__umul64hi(-1ll * a, -1ll * b));
  OUT(__hadd(x, y)), OUT(__rhadd(x, y)), OUT(__uhadd(a, b)), OUT(__urhadd(a, b));
  OUT(min(x, y)), OUT(max(a, b)), OUT(min(x, b)), OUT(max((long)x, 5l)), OUT(min((size_t)x, (size_t)a)), OUT(umin(x, y));
  OUT(abs(x)), OUT(llabs(x * 3ll)), OUT(min((char)x, (char)y)), REAL(max(1.5f, (double)x)), REAL(abs(x / 3.0f));
  OUT(__dp4a(x, y, 7)), OUT(__dp4a(a, b, 7u)), OUT(__dp2a_lo(x, y, 1)), OUT(__dp2a_hi(a, b, 1u));
  OUT(__dp4a(make_char4(x, 2, -3, 4), make_char4(5, y, 7, -8), 0));
}

#define BOTH_WIDTHS(name, ...) OUT(name##2(__VA_ARGS__)), OUT(name##4(__VA_ARGS__))

CASE(lanes_in_a_word) {
  // Some lanes are equal, and some hold the least value.
  const unsigned same = IN(0) > 0 ? 0xffff00ff : 0, a = IN(1) > 60 ? 0x80008080 : BITS(0), b = a & same | BITS(1) & ~same;
  BOTH_WIDTHS(__vadd, a, b), BOTH_WIDTHS(__vaddss, a, b), BOTH_WIDTHS(__vaddus, a, b);
  BOTH_WIDTHS(__vsub, a, b), BOTH_WIDTHS(__vsubss, a, b), BOTH_WIDTHS(__vsubus, a, b);
  BOTH_WIDTHS(__vneg, a), BOTH_WIDTHS(__vnegss, a), BOTH_WIDTHS(__vabs, a), BOTH_WIDTHS(__vabsss, a);
  BOTH_WIDTHS(__vhaddu, a, b), BOTH_WIDTHS(__vavgu, a, b), BOTH_WIDTHS(__vavgs, a, b);
  BOTH_WIDTHS(__vminu, a, b), BOTH_WIDTHS(__vmaxu, a, b), BOTH_WIDTHS(__vmins, a, b), BOTH_WIDTHS(__vmaxs, a, b);
  BOTH_WIDTHS(__vabsdiffu, a, b), BOTH_WIDTHS(__vabsdiffs, a, b), BOTH_WIDTHS(__vsadu, a, b), BOTH_WIDTHS(__vsads, a, b);
  BOTH_WIDTHS(__vcmpeq, a, b), BOTH_WIDTHS(__vcmpne, a, b), BOTH_WIDTHS(__vseteq, a, b), BOTH_WIDTHS(__vsetne, a, b);
  BOTH_WIDTHS(__vcmpltu, a, b), BOTH_WIDTHS(__vcmpleu, a, b), BOTH_WIDTHS(__vcmpgtu, a, b), BOTH_WIDTHS(__vsetgeu, a, b);
  BOTH_WIDTHS(__vcmplts, a, b), BOTH_WIDTHS(__vsetles, a, b), BOTH_WIDTHS(__vcmpgts, a, b), BOTH_WIDTHS(__vcmpges, a, b);
}

#define EACH_ROUNDING(show, name, ...) \
  show(name##_rn(__VA_ARGS__)), show(name##_rz(__VA_ARGS__)), show(name##_ru(__VA_ARGS__)), show(name##_rd(__VA_ARGS__))

CASE(named_roundings) {
  const float a = IN(0) / 7.0f, b = IN(1) / 3.0f, half = IN(2) / 2.0f;
  const double x = IN(0) / 7.0, y = IN(1) / 3.0;
  const long long wide = (long long)BITS(0) << 31 ^ IN(3);
  EACH_ROUNDING(REAL, __fadd, a, b), EACH_ROUNDING(REAL, __fsub, a, b), EACH_ROUNDING(REAL, __fmul, a, b);
  EACH_ROUNDING(REAL, __fdiv, a, b), EACH_ROUNDING(REAL, __fmaf, a, b, a), EACH_ROUNDING(REAL, __frcp, a);
  EACH_ROUNDING(REAL, __fsqrt, a), EACH_ROUNDING(REAL, __dsqrt, x), EACH_ROUNDING(REAL, __drcp, x);
  EACH_ROUNDING(REAL, __dadd, x, y), EACH_ROUNDING(REAL, __dmul, x, y), EACH_ROUNDING(REAL, __ddiv, x, y);
  EACH_ROUNDING(REAL, __fma, x, y, x), EACH_ROUNDING(REAL, __double2float, x);
  EACH_ROUNDING(OUT, __float2int, half), EACH_ROUNDING(OUT, __float2uint, half), EACH_ROUNDING(OUT, __float2ll, a * 1e12f);
  EACH_ROUNDING(OUT, __double2int, half), EACH_ROUNDING(OUT, __double2ull, x * 1e15);
  EACH_ROUNDING(REAL, __int2float, BITS(1)), EACH_ROUNDING(REAL, __uint2float, BITS(1));
  EACH_ROUNDING(REAL, __ll2float, wide), EACH_ROUNDING(REAL, __ull2double, wide);
  OUT(__float_as_int(a)), REAL(__uint_as_float(BITS(2) >> 2)), OUT(__double2hiint(x)), OUT(__double2loint(x));
  REAL(__hiloint2double(0x40000000 | BITS(3) >> 8, BITS(4))), REAL(__saturatef(a)), REAL(__frsqrt_rn(fabsf(a)));
}

CASE(fast_approximations) {
  const float a = IN(0) / 32.0f, b = fabsf(a);
  REAL(__sinf(a)), REAL(__cosf(a)), REAL(__tanf(a)), REAL(__expf(a)), REAL(__exp10f(a)), REAL(__fdividef(a, 3));
  REAL(__logf(b)), REAL(__log2f(b)), REAL(__log10f(b)), REAL(__powf(b, a)), REAL(rsqrtf(b));
}

CASE(exact_math) {
  const float a = IN(0) / 4.0f, b = IN(1) / 8.0f;
  const double x = IN(2) / 2.0;
  int exponent, quotient;
  float whole;
  REAL(frexpf(a, &exponent)), OUT(exponent), REAL(frexp(x * 0x1p-1060, &exponent)), OUT(exponent), OUT(ilogbf(a));
  REAL(ldexpf(a, IN(3) * 2)), REAL(scalbn(x, IN(3) * 11)), REAL(modff(a, &whole)), REAL(whole);
  REAL(remquof(a, b, &quotient)), OUT(quotient % 8), REAL(nextafterf(a, b)), REAL(nextafter(0.0, x));
  OUT(lrintf(a)), OUT(llrint(x)), OUT(lroundf(a)), OUT(llround(x)), REAL(nearbyintf(a)), REAL(copysignf(a, b));
  REAL(fmaf(a, b, 0.1f)), REAL(std::abs(a)), REAL(std::floor(a)), REAL(std::fmax(a, x)), REAL(sqrt(IN(4)));
  OUT(sizeof(sqrt(a))), OUT(sizeof(pow(a, 2))), OUT(sizeof(pow(a, b))), OUT(sizeof(std::exp(1))), OUT(sizeof(fabs(a)));
  REAL(norm3df(3, 4, 12)), REAL(exp2f(IN(7))), REAL(cbrt(27.0));
}

CASE(vectors_and_cache_hints) {
  OUT(sizeof(char3)), OUT(alignof(char4)), OUT(alignof(short2)), OUT(alignof(ushort4)), OUT(alignof(int3));
  OUT(alignof(float2)), OUT(alignof(uint4)), OUT(alignof(long2)), OUT(sizeof(double3)), OUT(alignof(double4_32a));
  const int4 four = __ldg(reinterpret_cast<const int4 *>(&IN(0)));
  const char4 bytes = __ldcs(reinterpret_cast<const char4 *>(&IN(5)));
  OUT(four.x + four.w), OUT(bytes.x), OUT(bytes.w), OUT(__ldca(&IN(1))), OUT(__ldcv((const unsigned short *)&IN(2)));
  OUT(__ldlu((const signed char *)&IN(3))), OUT(__ldcg((const longlong2 *)&IN(4)).y);
  static uint2 scratch[128];
  __stcg(&scratch[THREAD], make_uint2(four.y, bytes.y));
  __stwt(&scratch[THREAD].x, 9u);
  OUT(scratch[THREAD].x + scratch[THREAD].y);
}
