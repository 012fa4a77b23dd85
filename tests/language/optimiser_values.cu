// Values that the optimiser and the emitter must not confuse: identities with exceptions, narrow integers, values that
// trade places in loops, and asm operands.
#include "case.cuh"

CASE(float_identities) {
  const unsigned specials[] = {0, 0x80000000, 0x7f800000, 0xff800000, 0x7fc00000, 1, 0x80000001, 0x3fc00000};
  float x = __uint_as_float(specials[RANK & 7]), y = __uint_as_float(specials[RANK >> 3]);
  REAL(x + 0.f), REAL(x - 0.f), REAL(0.f - x), REAL(-0.f - x), REAL(x * 0.f), REAL(x - x), REAL(x / x);
  REAL(-(x - y)), REAL(-x + y), REAL(-x - y), REAL(-x * -y), REAL(x / 4), REAL(x / 3), REAL(x * 1.f), REAL(-(x * 2));
  OUT(x == x), OUT(!(x < y)), OUT(!(x != y)), OUT(!(x >= y) && !(y >= x)), OUT(0 < x), OUT((bool)x), OUT(!x);
  REAL(x < y ? x : y), REAL(x > 0 ? x : 0.f), REAL(x < 0 ? -x : x), REAL(fminf(x, 1)), REAL(copysignf(2, x));
  REAL((float)((double)x / y)), REAL((float)(x * 0.1)), REAL((double)(float)(IN(0) / 3.0)), REAL((float)(x + 0.5));
}

CASE(narrow_integers) {
  signed char a = BITS(0), b = IN(0);
  unsigned char c = BITS(1), d = BITS(2) | 1;
  short e = BITS(3);
  unsigned short f = BITS(4);
  for (int i = 0; i < (IN(1) & 3); i++) a *= 3, c += 200, e -= 30000, f *= 7, a >>= 1, c >>= 1;
  OUT(a), OUT(c), OUT(e), OUT(f), OUT(a / b), OUT(a % b), OUT(c / d), OUT(a < c), OUT(e < f), OUT(a == (signed char)c);
  REAL(a), REAL((float)c), REAL((float)e), REAL(f), OUT((bool)(unsigned char)(c << 7)), OUT((unsigned short)a);
  OUT((unsigned char)(e >> 4)), OUT((signed char)(f >> 9)), OUT((short)(a << 9) >> 3), OUT((unsigned long long)a >> 60);
  switch (a) {
    case -128: OUT(1); break;
    case -1: OUT(2);
    default: OUT(3);
    case 5: OUT(4);
  }
  switch ((unsigned char)(c | 0xfc)) {
    case 255: OUT(5); break;
    case 254: OUT(6); break;
  }
  switch ((long long)(IN(2) % 2) << 32) {
    case 0: OUT(7); break;
    case 1ll << 32: OUT(8); break;
    case -(1ll << 32): OUT(9); break;
  }
}

CASE(integer_identities) {
  int x = BITS(0), n = IN(0);
  unsigned u = BITS(1);
  OUT(n / 4), OUT(n % 4), OUT(n / -4), OUT(n % -1), OUT(u / 0x80000000u), OUT((x & 0xff) / -2), OUT(x / (-2147483647 - 1));
  OUT(u + 5 > u), OUT(u << 20 << 20), OUT(x >> 20 >> 20), OUT(u * 0x10001 * 0xffff), OUT((int)(u * 2) / 2);
  OUT((int)((u & 0x7fffffff) + (u >> 1)) < 0), OUT((int)((u & 0xffff) * (u >> 16)) >> 31), OUT((int)(RANK - 5) / 2);
  OUT((long long)x * 0x80000000ll), OUT((long long)u * -3), OUT((long long)x * u), OUT(1ull << (u & 63));
  OUT((n > 0 ? 1 : 2) > 1u), OUT((n > 0) - 1 < 0), OUT((n > 0 ? x > 0 : u > 99) ? 0 : 1), OUT(x ? n / (x | 1) : 0);
}

CASE(trading_places) {
  int a = IN(0), b = IN(1), c = IN(2), last = 0;
  short s = IN(3);
  char t = 0;
  bool p = a > 0, q = b > 0;
  long long wide = 0;
#pragma unroll 1
  for (unsigned i = 0; i < 2 + BITS(0) % 5; i++) {
    int old = a, product = b * c;
    char low = s;
    bool was = p;
    last = a, a = b + 1, b = c ^ 5, c = (product + old) % 1000;
    s = s * 3 + t, t = low, p = q, q = was != (c > 0), wide += (long long)old * 12;
    if (c % 5 == 0) continue;
    if (c % 7 == 0) break;
    b = a, a = old;
  }
  OUT(a), OUT(b), OUT(c), OUT(last), OUT(s), OUT(t), OUT(p), OUT(q), OUT(wide);
}

CASE(two_ways_into_a_loop) {
  int x = IN(0), y = IN(1), steps = 0, late;
  if (x > 0) goto second;
first:
  late = x + y, x = y, y = late % 50;
  if (++steps > 5) goto done;
second:
  late = x - y, y += 3;
  if (y & 1) goto first;
  if (++steps < 7) goto second;
done:
  OUT(x), OUT(y), OUT(late), OUT(steps);
  int count = 1 + BITS(0) % 9, sum = 0, rounds = (count + 3) / 4;
  switch (count % 4) {
    case 0: do { sum += rounds;
    case 3: sum *= 2;
    case 2: sum -= x;
    case 1: sum ^= y;
    } while (--rounds > 0);
  }
  OUT(sum);
  const bool never = false;
  if (never) goto inside;
  while (never) {
    sum++;
  inside:
    sum += x;
  }
  OUT(sum);
}

CASE(asm_operands) {
  int x = IN(0), y = IN(1), z;
#pragma unroll 1
  for (int i = 0; i < 3; i++) {
    int old = x;
    asm("mov.u32 %0, 5; add.u32 %0, %0, %1;" : "=r"(x) : "r"(x));
    asm("add.u32 %0, %0, 1; add.u32 %1, %1, %2;" : "+r"(x), "+r"(y) : "r"(old));
    asm("mov.u32 %0, 1; sub.u32 %0, %1, %0;" : "=r"(z) : "r"(y));
    OUT(old), OUT(x), OUT(y), OUT(z);
  }
  long long wide;
  asm("mov.s64 %0, %1;" : "=l"(wide) : "n"((signed char)-3));
  OUT(wide);
  asm("mov.s64 %0, %1;" : "=l"(wide) : "n"((short)-3));
  OUT(wide);
  asm("mov.s64 %0, %1;" : "=l"(wide) : "n"(0xfffffff0u));
  OUT(wide);
  asm("mov.s64 %0, %1;" : "=l"(wide) : "n"(true));
  OUT(wide);
}

CASE(warps_around_branches) {
  __shared__ int tile[64];
  bool low = IN(0) > 0 && IN(1) > 0;
  unsigned votes = __ballot_sync(~0u, low);
  if (low) OUT(__shfl_sync(votes, IN(2), __ffs(votes) - 1));
  tile[RANK] = IN(3);
  int before = tile[RANK];
  __syncthreads();
  tile[RANK ^ 33] += 1;
  OUT(__syncthreads_count(low)), OUT(before), OUT(tile[RANK]);
}
