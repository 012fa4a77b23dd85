// E8M0: a power of two with no sign and no zero, which scales a block of small floats. 255 is NaN.
#pragma once

__PL_ANY __nv_fp8_storage_t __nv_cvt_float_to_e8m0(float x, __nv_saturation_t saturation, cudaRoundMode rounding) {
  const unsigned magnitude = __builtin_bit_cast(unsigned, x) & 0x7fffffff;
  if (x != x) return 0xff;
  // The least value, 2^-127, is a subnormal float.
  const bool rounds_up = rounding == cudaRoundPosInf && magnitude > 0x400000;
  return (__nv_fp8_storage_t)__builtin_ptx_min((magnitude + (rounds_up ? 0x7fffff : 0)) >> 23, saturation == __NV_SATFINITE ? 254 : 255);
}
__PL_ANY __nv_fp8_storage_t __nv_cvt_double_to_e8m0(double x, __nv_saturation_t saturation, cudaRoundMode rounding) {
  // No float is as large, though the exponent alone would not say so.
  if (__builtin_ptx_abs(x) >= 0x1p128) return saturation == __NV_SATFINITE ? 254 : 255;
  return __nv_cvt_float_to_e8m0(__ptxlens::round_to_odd(x), saturation, rounding);
}
__PL_ANY __nv_fp8_storage_t __nv_cvt_bfloat16raw_to_e8m0(__nv_bfloat16_raw x, __nv_saturation_t saturation, cudaRoundMode rounding) {
  return __nv_cvt_float_to_e8m0(__ptxlens::bf16::widen(x.x), saturation, rounding);
}
#define __PL_TO_E8M0X2(name, T, one, Each) \
  __PL_ANY __nv_fp8x2_storage_t name(T v, __nv_saturation_t saturation, cudaRoundMode rounding) { \
    return one(Each{v.y}, saturation, rounding) << 8 | one(Each{v.x}, saturation, rounding); \
  }
__PL_TO_E8M0X2(__nv_cvt_float2_to_e8m0x2, float2, __nv_cvt_float_to_e8m0, float)
__PL_TO_E8M0X2(__nv_cvt_double2_to_e8m0x2, double2, __nv_cvt_double_to_e8m0, double)
__PL_TO_E8M0X2(__nv_cvt_bfloat162raw_to_e8m0x2, __nv_bfloat162_raw, __nv_cvt_bfloat16raw_to_e8m0, __nv_bfloat16_raw)

__PL_ANY __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t x) {
  return __nv_bfloat16_raw{(unsigned short)(x == 0 ? 0x40 : x == 0xff ? 0x7fff : x << 7)};
}
__PL_ANY __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t x) {
  return __nv_bfloat162_raw{__nv_cvt_e8m0_to_bf16raw((__nv_fp8_storage_t)x).x, __nv_cvt_e8m0_to_bf16raw((__nv_fp8_storage_t)(x >> 8)).x};
}

// The classes of a small float, alone and packed by two and by four, in lanes of `bits`. `encode` makes a lane of the float
// or the double `x`, and `decode` a float of the lane `x`.
#define __PL_SMALL_INTEGER(F, T) explicit __PL_ANY F(T x) : F((double)x) {} __PL_FP8_TO(T)
#define __PL_SMALL_FLOATS(F, F2, F4, Pair, Quad, bits, encode, decode) \
  struct F { \
    unsigned char __x; \
    F() = default; \
    explicit __PL_ANY F(float x) : __x(encode(float, x)) {} \
    explicit __PL_ANY F(double x) : __x(encode(double, x)) {} \
    explicit __PL_ANY F(__half x) : F(__half2float(x)) {} \
    explicit __PL_ANY F(__nv_bfloat16 x) : F(__bfloat162float(x)) {} \
    __PL_SMALL_INTEGER(F, short) __PL_SMALL_INTEGER(F, unsigned short) __PL_SMALL_INTEGER(F, int) \
    __PL_SMALL_INTEGER(F, unsigned) __PL_SMALL_INTEGER(F, long) __PL_SMALL_INTEGER(F, unsigned long) \
    __PL_SMALL_INTEGER(F, long long) __PL_SMALL_INTEGER(F, unsigned long long) \
    __PL_FP8_TO(char) __PL_FP8_TO(signed char) __PL_FP8_TO(unsigned char) \
    static __PL_ANY float __lane(unsigned lanes) { const unsigned char x = lanes & ((1 << bits) - 1); return decode; } \
    __PL_ANY float __value() const { return __lane(__x); } \
    explicit __PL_ANY operator __half() const { return __float2half(__value()); } \
    explicit __PL_ANY operator __nv_bfloat16() const { return __float2bfloat16(__value()); } \
    explicit __PL_ANY operator float() const { return __value(); } \
    explicit __PL_ANY operator double() const { return __value(); } \
    explicit __PL_ANY operator bool() const { return __value() != 0; } \
  }; \
  struct F2 { \
    Pair __x; \
    F2() = default; \
    explicit __PL_ANY F2(float2 v) : __x(F(v.y).__x << bits | F(v.x).__x) {} \
    explicit __PL_ANY F2(double2 v) : __x(F(v.y).__x << bits | F(v.x).__x) {} \
    explicit __PL_ANY F2(__half2 v) : F2(__half22float2(v)) {} \
    explicit __PL_ANY F2(__nv_bfloat162 v) : F2(__bfloat1622float2(v)) {} \
    explicit __PL_ANY operator float2() const { return float2{F::__lane(__x), F::__lane(__x >> bits)}; } \
    explicit __PL_ANY operator __half2() const { return __float22half2_rn((float2)*this); } \
    explicit __PL_ANY operator __nv_bfloat162() const { return __float22bfloat162_rn((float2)*this); } \
  }; \
  struct F4 { \
    Quad __x; \
    F4() = default; \
    static __PL_ANY Quad __join(F2 low, F2 high) { return (unsigned)high.__x << 2 * bits | low.__x; } \
    explicit __PL_ANY F4(float4 v) : __x(__join(F2(float2{v.x, v.y}), F2(float2{v.z, v.w}))) {} \
    explicit __PL_ANY F4(double4 v) : __x(__join(F2(double2{v.x, v.y}), F2(double2{v.z, v.w}))) {} \
    explicit __PL_ANY F4(double4_16a v) : F4(double4{v.x, v.y, v.z, v.w}) {} \
    explicit __PL_ANY F4(double4_32a v) : F4(double4{v.x, v.y, v.z, v.w}) {} \
    explicit __PL_ANY F4(__half2 low, __half2 high) : __x(__join(F2(low), F2(high))) {} \
    explicit __PL_ANY F4(__nv_bfloat162 low, __nv_bfloat162 high) : __x(__join(F2(low), F2(high))) {} \
    explicit __PL_ANY operator float4() const { \
      return float4{F::__lane(__x), F::__lane(__x >> bits), F::__lane(__x >> 2 * bits), F::__lane(__x >> 3 * bits)}; \
    } \
  };

#define __PL_ENCODE_E8M0(T, x) __nv_cvt_##T##_to_e8m0(x, __NV_SATFINITE, cudaRoundPosInf)
__PL_SMALL_FLOATS(__nv_fp8_e8m0, __nv_fp8x2_e8m0, __nv_fp8x4_e8m0, __nv_fp8x2_storage_t, __nv_fp8x4_storage_t, 8,
                  __PL_ENCODE_E8M0, __ptxlens::bf16::widen(__nv_cvt_e8m0_to_bf16raw(x).x))
