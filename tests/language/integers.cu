#include "case.cuh"

CASE(arithmetic) {
  int a = IN(0), b = IN(1);
  unsigned u = BITS(0), v = BITS(1) | 1;
  OUT(a + b * 3 - (a ^ b));
  OUT(a / b), OUT(a % b), OUT(-a / 4), OUT(a % 8), OUT(a / 7), OUT(a / -1), OUT(a % -3);
  OUT(u / v), OUT(u % v), OUT(u / 16), OUT(u % 32), OUT(u / 10), OUT(u * v), OUT(-u);
  OUT(a >> 3), OUT(u >> 3), OUT(u << (v & 31)), OUT((int)u >> (v & 31));
  OUT(~a & b | a), OUT(!a), OUT(!!a), OUT(+a);
}

CASE(wide_arithmetic) {
  long long a = (long long)(int)BITS(0) * IN(0), b = IN(1);
  unsigned long long u = (unsigned long long)BITS(1) << 32 | BITS(2);
  OUT(a * b), OUT(a / b), OUT(a % b), OUT(a >> 35), OUT(a / 1024);
  OUT(u / BITS(3)), OUT(u % 1000000007ull), OUT(u >> (BITS(4) & 63)), OUT(u * u), OUT(u << 33);
  OUT((unsigned long long)BITS(0) * BITS(1)), OUT((unsigned long long)(BITS(0) * BITS(1)));
  OUT(1ll << (BITS(5) % 63)), OUT(1 << (u & 15));
}

CASE(promotions) {
  unsigned char c = BITS(0), d = BITS(1);
  signed char s = BITS(2);
  short h = BITS(3);
  unsigned short w = BITS(4);
  char plain = BITS(5);
  OUT(c + d), OUT(c - d), OUT(~c), OUT(-c), OUT(c << 12), OUT(s >> 1), OUT(h * s), OUT(w / (s | 1)), OUT(plain);
  OUT(sizeof(c + d)), OUT(sizeof(h + 1l)), OUT(sizeof(c << 1ll)), OUT(sizeof(true + true)), OUT(sizeof('a'));
  OUT(s < c), OUT(IN(0) < 1u), OUT(IN(0) < 1l), OUT((long)IN(0) < 1u), OUT((long long)IN(0) < 1ul);
  OUT(IN(0) + 0u), OUT(IN(0) > 0 ? -1 : 1u), OUT((size_t)IN(0)), OUT((size_t)(unsigned)IN(0));
  OUT((bool)(c & 0x10)), OUT((bool)(BITS(0) & 0x100) + (bool)d);
}

CASE(compound_assignment) {
  unsigned char c = BITS(0);
  short h = IN(0);
  int a = IN(1);
  bool flag = a > 0;
  OUT(c += 200), OUT(c *= 3), OUT(c >>= 1), OUT(c -= 300), OUT(c /= -2), OUT(c ^= 0x1ff);
  OUT(h *= 1000), OUT(h %= 77), OUT(h |= 0x8000), OUT(h >>= 2);
  OUT(a *= 1.5), OUT(a += 0.75f), OUT(a /= 2u), OUT(a &= 0xffll);
  OUT(flag |= 2), OUT(flag ^= true), OUT(flag += 5);
  OUT(c++), OUT(++c), OUT(h--), OUT(--h);
  (a += 2) *= 3;
  ++++a;
  int b, d;
  b = d = a;
  OUT(b + d);
}

CASE(literals) {
  OUT(0x7fffffff), OUT(0x80000000), OUT(-0x80000000), OUT(-2147483648), OUT(017), OUT(0b1011), OUT(1'000'000);
  OUT(sizeof(2147483648)), OUT(sizeof(0xffffffff)), OUT(sizeof(1ul)), OUT(18446744073709551615ULL), OUT(1LLU << 40);
  OUT('a'), OUT('\n'), OUT('\0'), OUT('\x7f'), OUT('\377'), OUT('\''), OUT('\\'), OUT(u'é'), OUT(U'\U0001F600');
  OUT(sizeof("ab" "cd")), OUT("hello\tworld"[BITS(0) % 11]), OUT(R"x(a\n)")x"[BITS(1) % 5]), OUT(sizeof(L"ab"));
  OUT(true + true), OUT(nullptr == in), OUT(in != NULL);
}

CASE(short_circuit) {
  int calls = 0, a = IN(0), b = IN(1);
  OUT(a > 0 && ++calls && b > 0), OUT(calls);
  OUT(a > 0 || (calls += 10, b > 0)), OUT(calls);
  OUT(a > 0 ? calls++ : calls--), OUT(calls);
  const int *maybe = a > 0 ? &IN(2) : nullptr;
  OUT(maybe && *maybe > 0), OUT(maybe ? *maybe : -1);
  (a > b ? a : b) = 0;
  OUT(a), OUT(b);
  OUT(a > 5 and not(b > 5) or (a bitand 1)), OUT(compl a xor b);
}
