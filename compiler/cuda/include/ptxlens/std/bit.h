// The contents of <bit>, included once inside std and once inside cuda::std.

template <class _To, class _From> __PL_CONSTEXPR _To bit_cast(const _From &from) noexcept { return __builtin_bit_cast(_To, from); }

#define __PL_BITS(R) template <class _Tp> __PL_CONSTEXPR enable_if_t<is_unsigned_v<_Tp>, R>
__PL_BITS(int) popcount(_Tp x) noexcept { return __builtin_ptx_popc(x + 0u); }
__PL_BITS(int) __width(_Tp x) noexcept { return int(8 * sizeof(x + 0u)) - __builtin_ptx_clz(x + 0u); }
__PL_BITS(int) countl_zero(_Tp x) noexcept { return int(8 * sizeof x) - __width(x); }
__PL_BITS(int) countl_one(_Tp x) noexcept { return countl_zero(_Tp(~x)); }
__PL_BITS(int) countr_zero(_Tp x) noexcept { return popcount(_Tp(~x & (x - 1))); }
__PL_BITS(int) countr_one(_Tp x) noexcept { return countr_zero(_Tp(~x)); }
__PL_BITS(int) bit_width(_Tp x) noexcept { return __width(x); }
__PL_BITS(bool) has_single_bit(_Tp x) noexcept { return popcount(x) == 1; }
__PL_BITS(_Tp) bit_floor(_Tp x) noexcept { return x ? _Tp(_Tp(1) << (__width(x) - 1)) : x; }
__PL_BITS(_Tp) bit_ceil(_Tp x) noexcept { return x > 1 ? _Tp(_Tp(1) << __width(_Tp(x - 1))) : _Tp(1); }
__PL_BITS(_Tp) rotl(_Tp x, int n) noexcept { return _Tp(x << (n & (8 * sizeof x - 1)) | x >> (-n & (8 * sizeof x - 1))); }
__PL_BITS(_Tp) rotr(_Tp x, int n) noexcept { return rotl(x, -n); }
#undef __PL_BITS
