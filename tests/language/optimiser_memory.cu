// Memory that the optimiser must not misread: aliases, partial writes, and pointers whose space varies.
#include <cstdint>
#include <cstring>

#include "case.cuh"

__device__ int in_global[128 * 4];
__constant__ int in_constant[8] = {11, 12, 13, 14, 15, 16, 17, 18};
__device__ const int fixed[8] = {21, 22, 23, 24, 25, 26, 27, 28};
__device__ const int *past_the_end = fixed + 8;
__device__ const int *constant_tail = &in_constant[5];

__device__ __noinline__ int read(const int *p) { return p ? *p : -1; }
__device__ __noinline__ int *same(int *p) { return p; }

CASE(mixed_spaces) {
  __shared__ int tile[64];
  int own[2] = {IN(1), IN(2)};
  tile[RANK] = IN(3), in_global[THREAD] = IN(4);
  const int *places[] = {own + 1, tile + RANK, in_global + THREAD, in_constant + 2, fixed + 3, &IN(5), nullptr};
  const int *p = own;
  for (int i = 0; i < 3; i++) {
    OUT(p ? *p : 0), OUT(read(p)), OUT(p == own + 1), OUT(p != tile + RANK);
    p = places[BITS(i) % 7];
  }
  int *maybe = IN(0) > 0 ? tile + RANK : nullptr;
  if (maybe) *maybe += 1;
  OUT(read(maybe)), OUT(maybe == tile), OUT(maybe == nullptr), OUT(tile[RANK]);
  OUT(past_the_end[-1]), OUT(constant_tail[-2]);
  int *a = own, *b = tile + RANK;
  for (unsigned i = 0; i < BITS(3) % 4; i++) {
    int *t = a;
    a = b, b = t, *a += 3;
  }
  OUT(*a), OUT(*b), OUT(*same(a) - own[0]);
}

CASE(integer_round_trips) {
  __shared__ __align__(16) int tile[64 * 2 + 8];
  int own[8] = {1, 2, 3, 4, 5, 6, 7, IN(0)};
  tile[RANK] = IN(1), tile[64 + RANK] = IN(2);
  __syncthreads();
  OUT(*(int *)(((uintptr_t)(tile + RANK) + 15) & ~(uintptr_t)15));
  uintptr_t tagged = (uintptr_t)(IN(3) > 0 ? own + 7 : tile + 3) | 1;
  OUT(*(int *)(tagged & ~(uintptr_t)1)), OUT(*(int *)(tagged ^ 1)), OUT(*(int *)(tagged - 1));
  OUT((void *)((uintptr_t)(tile + RANK) & 15) == (void *)((uintptr_t)(tile + 1) & 15));
  OUT(*(int *)__cvta_shared_to_generic((unsigned)__cvta_generic_to_shared(tile + RANK) + 4));
  int sum = 0;
  for (int *p = tile + RANK % 5; p >= tile; p -= 3) sum += *p;
  OUT(sum);
  const int *none = (const int *)~(uintptr_t)0;
  OUT(in < none), OUT((const int *)((uintptr_t)in - 4) < in);
}

CASE(aliases) {
  int *p = in_global + THREAD * 4, *q = p + (BITS(0) & 1);
  p[0] = 1, q[0] = 2;
  OUT(p[0]);
  int before = p[0];
  ((char *)q)[1] = 7;
  OUT(before), OUT(p[0]);
  atomicAdd(q, 5);
  OUT(p[0]);
  if (IN(0) > 0) *q = 9;
  OUT(p[0]);
  asm volatile("st.u32 [%0], 77;" ::"l"(q) : "memory");
  OUT(p[0]);
  int x = 1, y = 2, &r = IN(1) > 0 ? x : y;
  r += 10, x *= 3;
  OUT(r), OUT(x), OUT(y);
}

union Word {
  unsigned char bytes[8];
  short halves[4];
  float reals[2];
  double real;
  long long whole;
  struct {
    unsigned low : 3;
    int middle : 17;
    unsigned long long high : 40;
  } fields;
};

struct __attribute__((packed)) Packed {
  char tag;
  long long whole;
  short half;
  float real;
};

CASE(partial_writes) {
  Word w;
  w.bytes[1] = IN(0);
  if (IN(1) > 0) w.halves[1] = IN(2);
  else w.bytes[2] = 1, w.bytes[3] = 0x80;
  OUT(w.bytes[1]), OUT(w.halves[1]);
  w.whole = BITS(0) * 0x100000001ll, w.reals[1] = IN(3), w.bytes[7] ^= 0x80;
  OUT(w.whole), REAL(w.reals[1]), OUT(w.fields.middle), OUT(w.fields.high);
  Word bits;
  for (int i = 0; i < 1 + (IN(4) & 3); i++) bits.fields.middle = IN(i) * 999, bits.fields.low = i;
  OUT(bits.fields.middle), OUT(bits.fields.low), OUT(--bits.fields.low);
  Packed a = {(char)IN(0), w.whole, (short)BITS(1), 1.5f}, b = a;
  unsigned across;
  memcpy(&across, (char *)&b + 7, 4);
  OUT(across), OUT(b.whole), OUT(b.half);
  memset((char *)&b + 2, 0, 8);
  OUT(b.whole), OUT(b.half), REAL(b.real);
  // A signalling NaN keeps its bits when it is only copied.
  Word nan;
  nan.whole = 0x7ff000017f800001ll + (BITS(3) & 0xff);
  Word other = IN(5) > 0 ? nan : w;
  OUT(other.whole);
}

struct Big {
  int values[40];
  char tail[3];
};
struct Small {
  char a;
  short b;
  bool c;
};

__device__ __noinline__ int scribble(Big big, int i) {
  big.values[i] += 100;
  return big.values[i] + big.values[3] + big.tail[i % 3];
}
__device__ __noinline__ int guarded(Small first, Big big, int count) {
  int sum = first.b;
#pragma unroll
  for (int i = -2; i < 44; i++)
    if (i >= 0 && i < count) sum += big.values[i < count ? i : 0];
  return sum;
}
__device__ __noinline__ Small rotate(Small s, int depth) {
  if (depth == 0) return s;
  Small kept = s;
  s.a += s.b, s.c = !s.c;
  Small inner = rotate(s, depth - 1);
  return {(char)(inner.a + kept.a), (short)(inner.b * 3), inner.c != kept.c};
}
__device__ Small crossed(const Small &s) { return {(char)s.b, s.a, s.c}; }
__device__ int chain(int *outer, int depth) {
  int own[3] = {depth, outer[0], outer[depth % 3]};
  return depth ? chain(own, depth - 1) + own[depth % 3] : own[1];
}

CASE(by_value) {
  Big big;
  for (int i = 0; i < 40; i++) big.values[i] = IN(i & 7) * i;
  big.tail[0] = -1, big.tail[1] = 2, big.tail[2] = IN(0);
  OUT(scribble(big, BITS(0) % 40)), OUT(big.values[BITS(0) % 40]);
  Small s = {(char)IN(1), (short)IN(2), IN(3) > 0};
  OUT(guarded(s, big, BITS(1) % 41));
  s = rotate(s, BITS(2) % 4), s = crossed(s);
  OUT(s.a), OUT(s.b), OUT(s.c);
  OUT(chain(big.values + 1, BITS(3) % 6));
}

CASE(indices) {
  __shared__ int tile[512];
  for (int i = RANK; i < 512; i += 64) tile[i] = i * 3;
  __syncthreads();
  unsigned char byte = BITS(0) | 0xf0;
  unsigned near_top = 0xfffffff0u + (BITS(1) & 15);
  short negative = -(int)(BITS(2) & 63);
  OUT(tile[(unsigned char)(byte + 32)]), OUT(tile[near_top + 16]), OUT(tile[RANK - 70 + 80]);
  OUT((tile + 256)[(signed char)(byte + 100)]), OUT((tile + 100)[negative - 3]), OUT(tile[(int)(near_top + 20) + 1]);
  OUT((tile + 300)[(short)(negative + 0x7fff + 0x7fff)]), OUT(tile[(near_top + 17) * 2]);
  signed char small = 120;
  for (int i = 0; i < (IN(0) & 15); i++) small++;
  OUT((tile + 256)[small]), OUT((tile + 256)[small += 100]), OUT((tile + 256)[++small]);
  const char table[] = {3, -4, 5, (char)IN(1), 9};
  OUT(table[BITS(3) % 5]), OUT((table + 4)[-(int)(BITS(4) % 5)]);
}
