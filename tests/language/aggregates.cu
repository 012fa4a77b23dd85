#include "case.cuh"
#include <stddef.h>
#include <stdint.h>

struct Padded { char tag; double weight; short counts[3]; };
struct __align__(16) Aligned { float x; };
struct alignas(8) Pair { int first = 1, second = first + 1; };
struct Empty {};
struct Outer {
  struct Inner { int a; unsigned char b[2]; } inner[2];
  Pair pair;
  alignas(16) char last;
};
typedef struct { uint8_t kind; uint32_t length; } __attribute__((packed)) Header;
#pragma pack(push, 2)
struct Tight { char c; int i; };
#pragma pack(pop)

CASE(layout) {
  OUT(sizeof(Padded)), OUT(alignof(Padded)), OUT(offsetof(Padded, counts)), OUT(sizeof(Padded::counts));
  OUT(sizeof(Aligned)), OUT(sizeof(Empty)), OUT(sizeof(Outer)), OUT(offsetof(Outer, last)), OUT(alignof(Pair));
  OUT(sizeof(Header)), OUT(alignof(Header)), OUT(sizeof(Tight)), OUT(offsetof(Tight, i));
  OUT(reinterpret_cast<const Header *>(&IN(0))->length);
}

CASE(initialisation_and_copies) {
  Outer a = {{{IN(0), {1, 2}}, {IN(1)}}}, elided = {IN(2), 3, 4, IN(3)}, zero{};
  OUT(a.inner[1].a), OUT(a.inner[1].b[1]), OUT(a.pair.second), OUT(elided.inner[0].b[1]), OUT(elided.inner[1].a);
  Outer b = IN(4) > 0 ? a : elided;
  b.inner[BITS(0) & 1].a += 100;
  zero = b;
  OUT(zero.inner[0].a), OUT(zero.inner[1].a), OUT(a.inner[0].a), OUT(zero.last);
  Pair pairs[3] = {{IN(5)}, {5, 6}};
  pairs[0] = {pairs[0].second, pairs[0].first};
  OUT(pairs[0].first), OUT(pairs[0].second), OUT(pairs[BITS(1) % 3].second), OUT(Pair{}.second), OUT(Padded().counts[2]);
}

__device__ Padded make_padded(int seed) { return {char(seed), seed * 0.5, {short(seed), 2, 3}}; }

CASE(structured_bindings) {
  auto [tag, weight, counts] = make_padded(IN(0));
  OUT(tag), REAL(weight), OUT(counts[0]);
  Pair pair{IN(1)};
  auto &[first, second] = pair;
  first += second;
  OUT(pair.first);
  int both[2] = {IN(2), IN(3)};
  const auto [x, y] = both;
  both[0] = 0;
  OUT(x - y);
}

union Word { uint32_t whole; uint8_t bytes[4]; struct { uint16_t low, high; } halves; float real; };
struct Tagged {
  bool is_real;
  union { int integer; float real; };
};

CASE(unions) {
  Word word = {BITS(0)};
  OUT(word.bytes[BITS(1) & 3]), OUT(word.halves.high);
  word.bytes[1] = 0;
  word.halves.high ^= 0xff;
  OUT(word.whole);
  word.real = IN(0);
  OUT(word.whole), OUT(sizeof(Word));
  Tagged value{IN(1) > 0};
  if (value.is_real) value.real = IN(2) / 4.0f; else value.integer = IN(2);
  Tagged copy = value;
  REAL(copy.is_real ? copy.real : copy.integer);
  union { double real; int words[2]; };
  real = IN(3);
  OUT(words[1]);
}

enum Mode { Off, Low = 2, High };
struct Flags {
  unsigned ready : 1, count : 5;
  int delta : 7;
  unsigned : 0;
  Mode mode : 3;
  bool on : 1;
  unsigned : 2;
  unsigned long long big : 40;
  unsigned char tail : 4;
};

CASE(bit_fields) {
  Flags flags = {1, BITS(0) % 32, IN(0) / 2, High, true, 5};
  OUT(sizeof(Flags)), OUT(flags.count), OUT(flags.delta), OUT(flags.mode), OUT(flags.tail);
  OUT(flags.count += 20), OUT(flags.delta = IN(1)), OUT(flags.ready++), OUT(flags.ready), OUT(flags.count - 40 < 0);
  flags.big = (unsigned long long)BITS(1) << 12;
  flags.on = IN(2) & 2;
  flags.tail = ~0;
  OUT(flags.big), OUT(flags.on), OUT(flags.tail), OUT(flags.delta), OUT(flags.mode);
  struct Colour { uint16_t red : 5, green : 6, blue : 5; } colour;
  memcpy(&colour, &IN(3), 2);
  OUT(colour.red), OUT(colour.green), OUT(colour.blue);
}

enum class Access : uint8_t { Read = 1, Write = 2, All = Read | Write };
enum Big { Small = -1, Large = 0x100000000 };
enum class Later : short;
enum { ANONYMOUS = 'x', NEXT };
enum class Later : short { One = 1 };
__device__ constexpr Access operator|(Access a, Access b) { return Access(uint8_t(a) | uint8_t(b)); }

CASE(enums) {
  OUT(sizeof(Access)), OUT(sizeof(Big)), OUT(sizeof(Mode)), OUT(NEXT), OUT(High + 1), OUT(Large + Small);
  Access access = static_cast<Access>(BITS(0) & 3) | Access::Read;
  OUT(access == Access::All), OUT(access < Access::Write), OUT(Later::One), OUT(Mode::Low * IN(0)), OUT(Access{2});
}
