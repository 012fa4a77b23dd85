// cuda::std::numeric_limits of the 16-bit floats. No include guard: whichever of <cuda/std/limits> and the type's
// own header comes second defines them.
#ifdef __PL_CUDA_STD_LIMITS

#define __PL_FLOAT16_LIMITS(H, Raw, precision, exponent, digits10_, exponent10, one, inf) \
  template <> struct numeric_limits<H> { \
    static constexpr bool is_specialized = true, is_signed = true, is_integer = false, is_exact = false, \
      is_bounded = true, is_modulo = false, has_infinity = true, has_quiet_NaN = true, has_signaling_NaN = true; \
    static constexpr int radix = 2, digits = precision, digits10 = digits10_, min_exponent = 3 - exponent, \
      max_exponent = exponent, min_exponent10 = -exponent10 + (precision == 8), max_exponent10 = exponent10; \
    static __PL_CONSTEXPR H min() noexcept { return Raw{1 << (precision - 1)}; } \
    static __PL_CONSTEXPR H max() noexcept { return Raw{inf - 1}; } \
    static __PL_CONSTEXPR H lowest() noexcept { return Raw{0x8000 | (inf - 1)}; } \
    static __PL_CONSTEXPR H epsilon() noexcept { return Raw{one - ((precision - 1) << (precision - 1))}; } \
    static __PL_CONSTEXPR H round_error() noexcept { return Raw{one - (1 << (precision - 1))}; } \
    static __PL_CONSTEXPR H infinity() noexcept { return Raw{inf}; } \
    static __PL_CONSTEXPR H quiet_NaN() noexcept { return Raw{inf | 1 << (precision - 2)}; } \
    static __PL_CONSTEXPR H signaling_NaN() noexcept { return Raw{inf | 1 << (precision - 3)}; } \
    static __PL_CONSTEXPR H denorm_min() noexcept { return Raw{1}; } \
  };

__PL_BEGIN_CUDA_STD
#if defined(__CUDA_FP16_TYPES_EXIST__) && !defined(__PL_HALF_LIMITS)
#define __PL_HALF_LIMITS
__PL_FLOAT16_LIMITS(__half, __half_raw, 11, 16, 3, 4, 0x3c00, 0x7c00)
#endif
#if defined(__CUDA_BF16_TYPES_EXIST__) && !defined(__PL_BFLOAT16_LIMITS)
#define __PL_BFLOAT16_LIMITS
__PL_FLOAT16_LIMITS(__nv_bfloat16, __nv_bfloat16_raw, 8, 128, 2, 38, 0x3f80, 0x7f80)
#endif
__PL_END_CUDA_STD

#undef __PL_FLOAT16_LIMITS
#endif
