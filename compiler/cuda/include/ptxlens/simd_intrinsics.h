// Arithmetic on the two halves or four bytes of a word. Recent GPUs emulate PTX's video instructions, so these use
// ordinary ones, on all lanes at once.
#pragma once

namespace __ptxlens {
template <int _Bits> struct lanes {
  static constexpr unsigned ones = _Bits == 8 ? 0x01010101u : 0x00010001u;
  static constexpr unsigned signs = ones << (_Bits - 1);

  // All ones in each lane whose top bit is set.
  static __PL_DEVICE unsigned spread(unsigned a) { return ((a & signs) >> (_Bits - 1)) * ((1u << _Bits) - 1); }
  static __PL_DEVICE unsigned choose(unsigned mask, unsigned a, unsigned b) { return (a & mask) | (b & ~mask); }

  // The top bits are handled apart, so that no carry leaves a lane.
  static __PL_DEVICE unsigned add(unsigned a, unsigned b) { return ((a & ~signs) + (b & ~signs)) ^ ((a ^ b) & signs); }
  static __PL_DEVICE unsigned sub(unsigned a, unsigned b) { return ((a | signs) - (b & ~signs)) ^ (~(a ^ b) & signs); }
  static __PL_DEVICE unsigned mean_down(unsigned a, unsigned b) { return (a & b) + (((a ^ b) & ~ones) >> 1); }
  static __PL_DEVICE unsigned mean_up(unsigned a, unsigned b) { return (a | b) - (((a ^ b) & ~ones) >> 1); }

  static __PL_DEVICE unsigned differ(unsigned a, unsigned b) { return spread((((a ^ b) & ~signs) + ~signs) | (a ^ b)); }
  static __PL_DEVICE unsigned below(unsigned a, unsigned b) { return spread(mean_down(~a, b)); }
  static __PL_DEVICE unsigned less(unsigned a, unsigned b) { return below(a ^ signs, b ^ signs); }

  // Where a signed lane overflowed, the extreme value with the sign of `a`.
  static __PL_DEVICE unsigned saturate(unsigned a, unsigned wrapped, unsigned overflow) {
    return choose(spread(overflow), spread(a) ^ ~signs, wrapped);
  }
  static __PL_DEVICE unsigned add_signed(unsigned a, unsigned b) {
    unsigned sum = add(a, b);
    return saturate(a, sum, ~(a ^ b) & (a ^ sum));
  }
  static __PL_DEVICE unsigned sub_signed(unsigned a, unsigned b) {
    unsigned difference = sub(a, b);
    return saturate(a, difference, (a ^ b) & (a ^ difference));
  }
  static __PL_DEVICE unsigned distance(unsigned a, unsigned b) { return choose(below(a, b), sub(b, a), sub(a, b)); }
  static __PL_DEVICE unsigned total(unsigned a) {
    if (_Bits == 8) a = (a & 0x00ff00ff) + (a >> 8 & 0x00ff00ff);
    return (a & 0xffff) + (a >> 16);
  }
  // Halves round away from zero: up unless the sum is negative.
  static __PL_DEVICE unsigned mean_signed(unsigned a, unsigned b) {
    unsigned down = mean_down(a ^ signs, b ^ signs) ^ signs;
    return add(down, (a ^ b) & ones & ~spread(down));
  }
};
}

#define __PL_SIMD(name, parameters, ...) \
  __PL_DEVICE unsigned __v##name##2 parameters { typedef __ptxlens::lanes<16> _Ln; return __VA_ARGS__; } \
  __PL_DEVICE unsigned __v##name##4 parameters { typedef __ptxlens::lanes<8> _Ln; return __VA_ARGS__; }
#define __PL_SIMD1(name, ...) __PL_SIMD(name, (unsigned a), __VA_ARGS__)
#define __PL_SIMD2(name, ...) __PL_SIMD(name, (unsigned a, unsigned b), __VA_ARGS__)
#define __PL_SIMD_COMPARE(name, mask) __PL_SIMD2(cmp##name, mask) __PL_SIMD2(set##name, mask & _Ln::ones)

__PL_SIMD2(add, _Ln::add(a, b))
__PL_SIMD2(sub, _Ln::sub(a, b))
__PL_SIMD2(addss, _Ln::add_signed(a, b))
__PL_SIMD2(subss, _Ln::sub_signed(a, b))
__PL_SIMD2(addus, _Ln::add(a, b) | _Ln::below(~a, b))
__PL_SIMD2(subus, _Ln::sub(a, b) & ~_Ln::below(a, b))
__PL_SIMD1(neg, _Ln::sub(0, a))
__PL_SIMD1(negss, _Ln::sub_signed(0, a))
__PL_SIMD1(abs, _Ln::choose(_Ln::spread(a), _Ln::sub(0, a), a))
__PL_SIMD1(absss, _Ln::choose(_Ln::spread(a), _Ln::sub_signed(0, a), a))
__PL_SIMD2(haddu, _Ln::mean_down(a, b))
__PL_SIMD2(avgu, _Ln::mean_up(a, b))
__PL_SIMD2(avgs, _Ln::mean_signed(a, b))
__PL_SIMD2(minu, _Ln::choose(_Ln::below(a, b), a, b))
__PL_SIMD2(maxu, _Ln::choose(_Ln::below(a, b), b, a))
__PL_SIMD2(mins, _Ln::choose(_Ln::less(a, b), a, b))
__PL_SIMD2(maxs, _Ln::choose(_Ln::less(a, b), b, a))
__PL_SIMD2(absdiffu, _Ln::distance(a, b))
__PL_SIMD2(absdiffs, _Ln::distance(a ^ _Ln::signs, b ^ _Ln::signs))
__PL_SIMD2(sadu, _Ln::total(_Ln::distance(a, b)))
__PL_SIMD2(sads, _Ln::total(_Ln::distance(a ^ _Ln::signs, b ^ _Ln::signs)))
__PL_SIMD_COMPARE(eq, ~_Ln::differ(a, b)) __PL_SIMD_COMPARE(ne, _Ln::differ(a, b))
__PL_SIMD_COMPARE(ltu, _Ln::below(a, b)) __PL_SIMD_COMPARE(geu, ~_Ln::below(a, b))
__PL_SIMD_COMPARE(gtu, _Ln::below(b, a)) __PL_SIMD_COMPARE(leu, ~_Ln::below(b, a))
__PL_SIMD_COMPARE(lts, _Ln::less(a, b)) __PL_SIMD_COMPARE(ges, ~_Ln::less(a, b))
__PL_SIMD_COMPARE(gts, _Ln::less(b, a)) __PL_SIMD_COMPARE(les, ~_Ln::less(b, a))
