// The fused minima and maxima of dynamic programming, on words and on pairs of half-words. ptxas fuses them from sm_90.
#pragma once

#define __PL_DPX(name, type, T, extreme, add) \
  __PL_ANY T __vi##name##3_##type(T a, T b, T c) { return extreme(extreme(a, b), c); } \
  __PL_ANY T __viadd##name##_##type(T a, T b, T c) { return extreme((T)add(a, b), c); }
#define __PL_DPX_RELU(name, type, T, extreme, greater) \
  __PL_ANY T __vi##name##_##type##_relu(T a, T b) { return greater(extreme(a, b), 0); } \
  __PL_ANY T __vi##name##3_##type##_relu(T a, T b, T c) { return greater(__vi##name##3_##type(a, b, c), 0); } \
  __PL_ANY T __viadd##name##_##type##_relu(T a, T b, T c) { return greater(__viadd##name##_##type(a, b, c), 0); }
#define __PL_DPX_WORD(name, wins, type, T) \
  __PL_DPX(name, type, T, __builtin_ptx_##name, __PL_WRAPPING_ADD) \
  __PL_ANY T __vib##name##_##type(T a, T b, bool *is_first) { return *is_first = a wins b, __builtin_ptx_##name(a, b); }
#define __PL_DPX_PAIR(name, wins, type, Half, extreme) \
  __PL_DPX(name, type, unsigned, extreme, __vadd2) \
  __PL_ANY unsigned __vib##name##_##type(unsigned a, unsigned b, bool *high_is_first, bool *low_is_first) { \
    *high_is_first = (Half)(a >> 16) wins (Half)(b >> 16), *low_is_first = (Half)a wins (Half)b; \
    return extreme(a, b); \
  }
#define __PL_WRAPPING_ADD(a, b) ((unsigned)(a) + (unsigned)(b))
#define __PL_DPX_ALL(name, wins) \
  __PL_DPX_WORD(name, wins, s32, int) __PL_DPX_WORD(name, wins, u32, unsigned) \
  __PL_DPX_PAIR(name, wins, s16x2, short, __v##name##s2) __PL_DPX_PAIR(name, wins, u16x2, unsigned short, __v##name##u2) \
  __PL_DPX_RELU(name, s32, int, __builtin_ptx_##name, __builtin_ptx_max) __PL_DPX_RELU(name, s16x2, unsigned, __v##name##s2, __vmaxs2)
__PL_DPX_ALL(min, <=)
__PL_DPX_ALL(max, >=)
