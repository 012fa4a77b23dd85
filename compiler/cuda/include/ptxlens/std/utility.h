// The contents of <utility>, with min, max and clamp. Included once inside std and once inside cuda::std.

template <class _Tp> __PL_CONSTEXPR remove_reference_t<_Tp> &&move(_Tp &&value) noexcept {
  return static_cast<remove_reference_t<_Tp> &&>(value);
}
template <class _Tp> __PL_CONSTEXPR _Tp &&forward(remove_reference_t<_Tp> &value) noexcept {
  return static_cast<_Tp &&>(value);
}
template <class _Tp> __PL_CONSTEXPR _Tp &&forward(remove_reference_t<_Tp> &&value) noexcept {
  return static_cast<_Tp &&>(value);
}
template <class _Tp> __PL_CONSTEXPR const _Tp &as_const(_Tp &value) noexcept { return value; }
template <class _Tp> __PL_CONSTEXPR _Tp *addressof(_Tp &value) noexcept { return __builtin_addressof(value); }

template <class _Tp, class _Up = _Tp> __PL_CONSTEXPR _Tp exchange(_Tp &place, _Up &&value) {
  _Tp old = static_cast<_Tp &&>(place);
  place = static_cast<_Up &&>(value);
  return old;
}
template <class _Tp> __PL_CONSTEXPR void swap(_Tp &a, _Tp &b) {
  _Tp old = static_cast<_Tp &&>(a);
  a = static_cast<_Tp &&>(b);
  b = static_cast<_Tp &&>(old);
}
template <class _Tp, size_t _Len> __PL_CONSTEXPR void swap(_Tp (&a)[_Len], _Tp (&b)[_Len]) {
  for (size_t i = 0; i < _Len; ++i) swap(a[i], b[i]);
}

template <class _Tp> __PL_CONSTEXPR const _Tp &min(const _Tp &a, const _Tp &b) { return b < a ? b : a; }
template <class _Tp> __PL_CONSTEXPR const _Tp &max(const _Tp &a, const _Tp &b) { return a < b ? b : a; }
template <class _Tp, class _Less> __PL_CONSTEXPR const _Tp &min(const _Tp &a, const _Tp &b, _Less less) {
  return less(b, a) ? b : a;
}
template <class _Tp, class _Less> __PL_CONSTEXPR const _Tp &max(const _Tp &a, const _Tp &b, _Less less) {
  return less(a, b) ? b : a;
}
template <class _Tp> __PL_CONSTEXPR _Tp min(initializer_list<_Tp> values) {
  _Tp least = *values.begin();
  for (const _Tp &value : values) if (value < least) least = value;
  return least;
}
template <class _Tp> __PL_CONSTEXPR _Tp max(initializer_list<_Tp> values) {
  _Tp greatest = *values.begin();
  for (const _Tp &value : values) if (greatest < value) greatest = value;
  return greatest;
}
template <class _Tp> __PL_CONSTEXPR const _Tp &clamp(const _Tp &value, const _Tp &low, const _Tp &high) {
  return value < low ? low : high < value ? high : value;
}

template <class _Tp, _Tp... _Values> struct integer_sequence {
  typedef _Tp value_type;
  static __PL_CONSTEXPR size_t size() noexcept { return sizeof...(_Values); }
};
template <size_t... _Values> using index_sequence = integer_sequence<size_t, _Values...>;
template <class _Tp, _Tp _Len> using make_integer_sequence = integer_sequence<_Tp, __integer_pack(_Len)...>;
template <size_t _Len> using make_index_sequence = make_integer_sequence<size_t, _Len>;
template <class... _All> using index_sequence_for = make_index_sequence<sizeof...(_All)>;

template <class _First, class _Second> struct pair {
  typedef _First first_type;
  typedef _Second second_type;
  typedef void __pl_copies_itself;
  _First first;
  _Second second;

  __PL_CONSTEXPR pair() : first(), second() {}
  __PL_CONSTEXPR pair(const _First &a, const _Second &b) : first(a), second(b) {}
  template <class _Tp, class _Up> __PL_CONSTEXPR pair(const pair<_Tp, _Up> &other)
      : first(other.first), second(other.second) {}

  friend __PL_CONSTEXPR bool operator==(const pair &a, const pair &b) {
    return a.first == b.first && a.second == b.second;
  }
  friend __PL_CONSTEXPR bool operator<(const pair &a, const pair &b) {
    return a.first < b.first || (!(b.first < a.first) && a.second < b.second);
  }
  friend __PL_CONSTEXPR bool operator!=(const pair &a, const pair &b) { return !(a == b); }
  friend __PL_CONSTEXPR bool operator>(const pair &a, const pair &b) { return b < a; }
  friend __PL_CONSTEXPR bool operator<=(const pair &a, const pair &b) { return !(b < a); }
  friend __PL_CONSTEXPR bool operator>=(const pair &a, const pair &b) { return !(a < b); }
};
template <class _Tp, class _Up> pair(_Tp, _Up) -> pair<_Tp, _Up>;
template <class _Tp, class _Up> __PL_CONSTEXPR pair<decay_t<_Tp>, decay_t<_Up>> make_pair(_Tp &&a, _Up &&b) {
  return pair<decay_t<_Tp>, decay_t<_Up>>(a, b);
}

template <class _Tp> struct tuple_size {};
template <class _Tp> struct tuple_size<const _Tp> : tuple_size<_Tp> {};
template <size_t _At, class _Tp> struct tuple_element;
template <class _Tp> constexpr size_t tuple_size_v = tuple_size<_Tp>::value;
template <size_t _At, class _Tp> using tuple_element_t = typename tuple_element<_At, _Tp>::type;
template <size_t _At, class _Tp> struct tuple_element<_At, const _Tp> { typedef const tuple_element_t<_At, _Tp> type; };

template <class _First, class _Second> struct tuple_size<pair<_First, _Second>> : integral_constant<size_t, 2> {};
template <size_t _At, class _First, class _Second> struct tuple_element<_At, pair<_First, _Second>> {
  typedef conditional_t<_At == 0, _First, _Second> type;
};
#define __PL_PAIR_GET(qualifier, reference) \
  template <size_t _At, class _First, class _Second> __PL_CONSTEXPR auto &&get(qualifier pair<_First, _Second> reference both) { \
    if constexpr (_At == 0) return static_cast<qualifier _First reference>(both.first); \
    else return static_cast<qualifier _Second reference>(both.second); \
  }
__PL_PAIR_GET(, &) __PL_PAIR_GET(const, &) __PL_PAIR_GET(, &&)
