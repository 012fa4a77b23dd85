// The contents of <numeric>. Included once inside std and once inside cuda::std.

template <class _It, class _Tp, class _Fn = plus<>> __PL_CONSTEXPR _Tp accumulate(_It first, _It last, _Tp total, _Fn combine = {}) {
  for (; first != last; ++first) total = combine(total, *first);
  return total;
}
template <class _It, class _Tp> __PL_CONSTEXPR void iota(_It first, _It last, _Tp value) {
  for (; first != last; ++first, ++value) *first = value;
}
template <class _Tp, class _Up> __PL_CONSTEXPR common_type_t<_Tp, _Up> gcd(_Tp a, _Up b) {
  common_type_t<_Tp, _Up> x = a < 0 ? -a : a, y = b < 0 ? -b : b;
  while (y != 0) x = (exchange)(y, x % y);
  return x;
}
template <class _Tp, class _Up> __PL_CONSTEXPR common_type_t<_Tp, _Up> lcm(_Tp a, _Up b) {
  return a == 0 || b == 0 ? 0 : (a < 0 ? -a : a) / (gcd)(a, b) * (b < 0 ? -b : b);
}
