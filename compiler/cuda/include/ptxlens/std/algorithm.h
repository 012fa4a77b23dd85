// The algorithms that need no memory of their own. Included once inside std and once inside cuda::std.

#define __PL_ALGORITHM(...) template <class _It, __VA_ARGS__> __PL_CONSTEXPR
#define __PL_ORDERED template <class _It, class _Less = less<>> __PL_CONSTEXPR

__PL_ALGORITHM(class _Fn) _It find_if(_It first, _It last, _Fn holds) {
  while (first != last && !holds(*first)) ++first;
  return first;
}
__PL_ALGORITHM(class _Fn) _It find_if_not(_It first, _It last, _Fn holds) {
  while (first != last && holds(*first)) ++first;
  return first;
}
__PL_ALGORITHM(class _Tp) _It find(_It first, _It last, const _Tp &value) {
  while (first != last && !(*first == value)) ++first;
  return first;
}
__PL_ALGORITHM(class _Fn) bool all_of(_It first, _It last, _Fn holds) { return (find_if_not)(first, last, holds) == last; }
__PL_ALGORITHM(class _Fn) bool any_of(_It first, _It last, _Fn holds) { return (find_if)(first, last, holds) != last; }
__PL_ALGORITHM(class _Fn) bool none_of(_It first, _It last, _Fn holds) { return (find_if)(first, last, holds) == last; }
__PL_ALGORITHM(class _Fn) ptrdiff_t count_if(_It first, _It last, _Fn holds) {
  ptrdiff_t found = 0;
  for (; first != last; ++first) found += holds(*first) ? 1 : 0;
  return found;
}
__PL_ALGORITHM(class _Tp) ptrdiff_t count(_It first, _It last, const _Tp &value) {
  return (count_if)(first, last, [&](const auto &each) { return each == value; });
}
__PL_ALGORITHM(class _Fn) _Fn for_each(_It first, _It last, _Fn function) {
  for (; first != last; ++first) function(*first);
  return function;
}
__PL_ALGORITHM(class _Other) bool equal(_It first, _It last, _Other other) {
  for (; first != last; ++first, ++other) if (!(*first == *other)) return false;
  return true;
}

__PL_ALGORITHM(class _Out) _Out copy(_It first, _It last, _Out to) {
  for (; first != last; ++first, ++to) *to = *first;
  return to;
}
__PL_ALGORITHM(class _Size, class _Out) _Out copy_n(_It first, _Size count, _Out to) {
  for (; count > 0; --count, ++first, ++to) *to = *first;
  return to;
}
__PL_ALGORITHM(class _Tp) void fill(_It first, _It last, const _Tp &value) {
  for (; first != last; ++first) *first = value;
}
__PL_ALGORITHM(class _Size, class _Tp) _It fill_n(_It first, _Size count, const _Tp &value) {
  for (; count > 0; --count, ++first) *first = value;
  return first;
}
__PL_ALGORITHM(class _Out, class _Fn) _Out transform(_It first, _It last, _Out to, _Fn function) {
  for (; first != last; ++first, ++to) *to = function(*first);
  return to;
}
__PL_ALGORITHM(class _Other, class _Out, class _Fn) _Out transform(_It first, _It last, _Other other, _Out to, _Fn function) {
  for (; first != last; ++first, ++other, ++to) *to = function(*first, *other);
  return to;
}
template <class _It> __PL_CONSTEXPR void reverse(_It first, _It last) {
  for (; first != last && first != --last; ++first) swap(*first, *last);
}

__PL_ORDERED _It min_element(_It first, _It last, _Less is_less = {}) {
  _It least = first;
  for (; first != last; ++first) if (is_less(*first, *least)) least = first;
  return least;
}
__PL_ORDERED _It max_element(_It first, _It last, _Less is_less = {}) {
  _It greatest = first;
  for (; first != last; ++first) if (is_less(*greatest, *first)) greatest = first;
  return greatest;
}
template <class _Tp> __PL_CONSTEXPR pair<const _Tp &, const _Tp &> minmax(const _Tp &a, const _Tp &b) {
  return b < a ? pair<const _Tp &, const _Tp &>(b, a) : pair<const _Tp &, const _Tp &>(a, b);
}
__PL_ALGORITHM(class _Fn) _It partition_point(_It first, _It last, _Fn holds) {
  while (first != last) {
    const _It middle = first + (last - first) / 2;
    if (holds(*middle)) first = middle + 1;
    else last = middle;
  }
  return first;
}
__PL_ALGORITHM(class _Tp, class _Less = less<>) _It lower_bound(_It first, _It last, const _Tp &value, _Less is_less = {}) {
  return (partition_point)(first, last, [&](const auto &each) { return is_less(each, value); });
}
__PL_ALGORITHM(class _Tp, class _Less = less<>) _It upper_bound(_It first, _It last, const _Tp &value, _Less is_less = {}) {
  return (partition_point)(first, last, [&](const auto &each) { return !is_less(value, each); });
}
__PL_ALGORITHM(class _Tp, class _Less = less<>) bool binary_search(_It first, _It last, const _Tp &value, _Less is_less = {}) {
  first = (lower_bound)(first, last, value, is_less);
  return first != last && !is_less(value, *first);
}
