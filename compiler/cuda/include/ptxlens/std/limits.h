// The contents of <limits>, included once inside std and once inside cuda::std.

enum float_round_style {
  round_indeterminate = -1, round_toward_zero, round_to_nearest, round_toward_infinity, round_toward_neg_infinity
};
enum float_denorm_style { denorm_indeterminate = -1, denorm_absent, denorm_present };

// Everything is zero or false for a type without limits, and most of it for an integer.
template <class _Tp, bool _Integer> struct __plain_limits {
  static constexpr bool is_specialized = _Integer, is_integer = _Integer, is_exact = _Integer, is_bounded = _Integer,
    is_signed = false, is_modulo = false, is_iec559 = false, has_infinity = false, has_quiet_NaN = false,
    has_signaling_NaN = false, has_denorm_loss = false, traps = false, tinyness_before = false;
  static constexpr int radix = _Integer ? 2 : 0, digits = 0, digits10 = 0, max_digits10 = 0, min_exponent = 0,
    min_exponent10 = 0, max_exponent = 0, max_exponent10 = 0;
  static constexpr float_round_style round_style = round_toward_zero;
  static constexpr float_denorm_style has_denorm = denorm_absent;
  static __PL_CONSTEXPR _Tp min() noexcept { return _Tp(); }
  static __PL_CONSTEXPR _Tp max() noexcept { return _Tp(); }
  static __PL_CONSTEXPR _Tp lowest() noexcept { return _Tp(); }
  static __PL_CONSTEXPR _Tp epsilon() noexcept { return _Tp(); }
  static __PL_CONSTEXPR _Tp round_error() noexcept { return _Tp(); }
  static __PL_CONSTEXPR _Tp infinity() noexcept { return _Tp(); }
  static __PL_CONSTEXPR _Tp quiet_NaN() noexcept { return _Tp(); }
  static __PL_CONSTEXPR _Tp signaling_NaN() noexcept { return _Tp(); }
  static __PL_CONSTEXPR _Tp denorm_min() noexcept { return _Tp(); }
};

template <class _Tp> struct __integer_limits : __plain_limits<_Tp, true> {
  static constexpr bool is_signed = _Tp(-1) < _Tp(0);
  static constexpr bool is_modulo = !is_signed && !__is_same(_Tp, bool);
  static constexpr int digits = __is_same(_Tp, bool) ? 1 : int(sizeof(_Tp)) * 8 - is_signed;
  static constexpr int digits10 = digits * 30103 / 100000;
  static __PL_CONSTEXPR _Tp max() noexcept { return _Tp((((__uint128_t(1) << (digits - 1)) - 1) << 1) + 1); }
  static __PL_CONSTEXPR _Tp min() noexcept { return is_signed ? _Tp(~max()) : _Tp(0); }
  static __PL_CONSTEXPR _Tp lowest() noexcept { return min(); }
};

template <class _Tp, bool _Single> struct __float_limits {
  static constexpr bool is_specialized = true, is_integer = false, is_exact = false, is_bounded = true,
    is_signed = true, is_modulo = false, is_iec559 = true, has_infinity = true, has_quiet_NaN = true,
    has_signaling_NaN = true, has_denorm_loss = false, traps = false, tinyness_before = false;
  static constexpr int radix = 2, digits = _Single ? 24 : 53, digits10 = _Single ? 6 : 15,
    max_digits10 = _Single ? 9 : 17, min_exponent = _Single ? -125 : -1021, min_exponent10 = _Single ? -37 : -307,
    max_exponent = _Single ? 128 : 1024, max_exponent10 = _Single ? 38 : 308;
  static constexpr float_round_style round_style = round_to_nearest;
  static constexpr float_denorm_style has_denorm = denorm_present;
  static __PL_CONSTEXPR _Tp min() noexcept { return _Tp(_Single ? 0x1p-126 : 0x1p-1022); }
  static __PL_CONSTEXPR _Tp max() noexcept { return _Tp(_Single ? 0x1.fffffep127 : 0x1.fffffffffffffp1023); }
  static __PL_CONSTEXPR _Tp lowest() noexcept { return -max(); }
  static __PL_CONSTEXPR _Tp epsilon() noexcept { return _Tp(_Single ? 0x1p-23 : 0x1p-52); }
  static __PL_CONSTEXPR _Tp round_error() noexcept { return _Tp(0.5); }
  static __PL_CONSTEXPR _Tp infinity() noexcept { return _Tp(__builtin_inf()); }
  static __PL_CONSTEXPR _Tp quiet_NaN() noexcept { return _Tp(__builtin_nan("")); }
  static __PL_CONSTEXPR _Tp signaling_NaN() noexcept {
    if constexpr (_Single) return __builtin_bit_cast(_Tp, 0x7fa00000u);
    else return __builtin_bit_cast(_Tp, 0x7ff4000000000000ull);
  }
  static __PL_CONSTEXPR _Tp denorm_min() noexcept { return _Tp(_Single ? 0x1p-149 : 0x1p-1074); }
};

template <class _Tp> struct numeric_limits
    : conditional_t<is_integral<_Tp>::value, __integer_limits<_Tp>,
                    conditional_t<is_floating_point<_Tp>::value, __float_limits<_Tp, __is_same(_Tp, float)>,
                                  __plain_limits<_Tp, false>>> {};
template <> struct numeric_limits<__int128> : __integer_limits<__int128> {};
template <> struct numeric_limits<unsigned __int128> : __integer_limits<unsigned __int128> {};
template <class _Tp> struct numeric_limits<const _Tp> : numeric_limits<_Tp> {};
template <class _Tp> struct numeric_limits<volatile _Tp> : numeric_limits<_Tp> {};
template <class _Tp> struct numeric_limits<const volatile _Tp> : numeric_limits<_Tp> {};
