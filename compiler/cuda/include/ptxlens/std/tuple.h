// tuple, and what takes tuples, pairs and arrays apart. Included once inside std and once inside cuda::std.

template <size_t _At, class _Tp, bool = __is_empty(_Tp)> struct __tuple_element_at {
  _Tp __value;
  __PL_CONSTEXPR __tuple_element_at() : __value() {}
  template <class _Up> __PL_CONSTEXPR __tuple_element_at(int, _Up &&value) : __value(static_cast<_Up &&>(value)) {}
};
// An empty element takes no room.
template <size_t _At, class _Tp> struct __tuple_element_at<_At, _Tp, true> : remove_cv_t<_Tp> {
  __PL_CONSTEXPR __tuple_element_at() {}
  template <class _Up> __PL_CONSTEXPR __tuple_element_at(int, _Up &&value) : remove_cv_t<_Tp>(static_cast<_Up &&>(value)) {}
};
template <size_t _At, class _Tp, bool _Empty> __PL_CONSTEXPR _Tp &__element(__tuple_element_at<_At, _Tp, _Empty> &at) {
  if constexpr (_Empty) return at;
  else return at.__value;
}
template <size_t _At, class _Tp, bool _Empty> __PL_CONSTEXPR const _Tp &__element(const __tuple_element_at<_At, _Tp, _Empty> &at) {
  if constexpr (_Empty) return at;
  else return at.__value;
}
template <size_t _At, class _Tp, bool _Empty> _Tp __element_type(const __tuple_element_at<_At, _Tp, _Empty> &);

#if __PL_LAST_ELEMENT_FIRST
// libstdc++ lays a tuple out backwards, which shows when the host passes one.
template <size_t _At, class... _All> struct __backwards {
  __PL_CONSTEXPR __backwards(int = 0) {}
};
template <size_t _At, class _Tp, class... _Rest>
struct __backwards<_At, _Tp, _Rest...> : __backwards<_At + 1, _Rest...>, __tuple_element_at<_At, _Tp> {
  __PL_CONSTEXPR __backwards() {}
  template <class _Up, class... _Others> __PL_CONSTEXPR __backwards(int, _Up &&first, _Others &&...rest)
      : __backwards<_At + 1, _Rest...>(0, static_cast<_Others &&>(rest)...),
        __tuple_element_at<_At, _Tp>(0, static_cast<_Up &&>(first)) {}
};
template <class... _All> using __tuple_elements = __backwards<0, _All...>;
#else
template <class _Places, class... _All> struct __forwards;
template <size_t... _At, class... _All> struct __forwards<index_sequence<_At...>, _All...> : __tuple_element_at<_At, _All>... {
  __PL_CONSTEXPR __forwards() {}
  template <class... _Given> __PL_CONSTEXPR __forwards(int, _Given &&...values)
      : __tuple_element_at<_At, _All>(0, static_cast<_Given &&>(values))... {}
};
template <class... _All> using __tuple_elements = __forwards<index_sequence_for<_All...>, _All...>;
#endif

template <class... _All> class tuple : public __tuple_elements<_All...> {
  template <class _Other, size_t... _At> __PL_CONSTEXPR tuple(const _Other &other, index_sequence<_At...>, int, int)
      : __tuple_elements<_All...>(0, get<_At>(other)...) {}
  template <class _Other, size_t... _At> __PL_CONSTEXPR tuple &__assign(const _Other &other, index_sequence<_At...>) {
    return ((__element<_At>(*this) = get<_At>(other)), ..., *this);
  }

 public:
  __PL_CONSTEXPR tuple() {}
  tuple(const tuple &) = default;
  template <class... _Given, enable_if_t<sizeof...(_Given) == sizeof...(_All) && (sizeof...(_Given) > 0), int> = 0,
            enable_if_t<(is_constructible_v<_All, _Given> && ...), int> = 0>
  __PL_CONSTEXPR tuple(_Given &&...values) : __tuple_elements<_All...>(0, static_cast<_Given &&>(values)...) {}
  template <class... _Others> __PL_CONSTEXPR tuple(const tuple<_Others...> &other) : tuple(other, index_sequence_for<_All...>(), 0, 0) {}
  __PL_CONSTEXPR tuple &operator=(const tuple &other) { return __assign(other, index_sequence_for<_All...>()); }
  template <class _Other, size_t = tuple_size<_Other>::value> __PL_CONSTEXPR tuple &operator=(const _Other &other) {
    return __assign(other, index_sequence_for<_All...>());
  }
};
template <class... _All> tuple(_All...) -> tuple<_All...>;

template <class... _All> struct tuple_size<tuple<_All...>> : integral_constant<size_t, sizeof...(_All)> {};
template <size_t _At, class... _All> struct tuple_element<_At, tuple<_All...>> {
  typedef decltype(__element_type<_At>(declval<tuple<_All...>>())) type;
};
template <size_t _At, class... _All> __PL_CONSTEXPR auto &get(tuple<_All...> &whole) { return __element<_At>(whole); }
template <size_t _At, class... _All> __PL_CONSTEXPR auto &get(const tuple<_All...> &whole) { return __element<_At>(whole); }
template <size_t _At, class... _All> __PL_CONSTEXPR tuple_element_t<_At, tuple<_All...>> &&get(tuple<_All...> &&whole) {
  return static_cast<tuple_element_t<_At, tuple<_All...>> &&>(__element<_At>(whole));
}

template <class _Tp, size_t _At, bool _Empty> __PL_CONSTEXPR _Tp &get(__tuple_element_at<_At, _Tp, _Empty> &at) { return __element<_At>(at); }
template <class _Tp, size_t _At, bool _Empty> __PL_CONSTEXPR const _Tp &get(const __tuple_element_at<_At, _Tp, _Empty> &at) { return __element<_At>(at); }

template <class... _All> __PL_CONSTEXPR tuple<decay_t<_All>...> make_tuple(_All &&...values) { return {static_cast<_All &&>(values)...}; }
template <class... _All> __PL_CONSTEXPR tuple<_All &...> tie(_All &...places) { return {places...}; }
template <class... _All> __PL_CONSTEXPR tuple<_All &&...> forward_as_tuple(_All &&...values) { return {static_cast<_All &&>(values)...}; }

template <class _Fn, class _Tuple, size_t... _At>
__PL_CONSTEXPR decltype(auto) __apply(_Fn &&function, _Tuple &&whole, index_sequence<_At...>) {
  return function(get<_At>(static_cast<_Tuple &&>(whole))...);
}
template <class _Fn, class _Tuple> __PL_CONSTEXPR decltype(auto) apply(_Fn &&function, _Tuple &&whole) {
  return __apply(function, static_cast<_Tuple &&>(whole), make_index_sequence<tuple_size_v<remove_reference_t<_Tuple>>>());
}

template <class _Tp, class _Up, size_t... _At> __PL_CONSTEXPR bool __are_equal(const _Tp &a, const _Up &b, index_sequence<_At...>) {
  return ((get<_At>(a) == get<_At>(b)) && ...);
}
template <size_t _At, class _Tp, class _Up> __PL_CONSTEXPR bool __is_less(const _Tp &a, const _Up &b) {
  if constexpr (_At == tuple_size_v<_Tp>) return false;
  else return get<_At>(a) < get<_At>(b) || (!(get<_At>(b) < get<_At>(a)) && __is_less<_At + 1>(a, b));
}
#define __PL_COMPARE_TUPLES(symbol, result) \
  template <class... _Left, class... _Right> \
  __PL_CONSTEXPR bool operator symbol(const tuple<_Left...> &a, const tuple<_Right...> &b) { return result; }
__PL_COMPARE_TUPLES(==, __are_equal(a, b, index_sequence_for<_Left...>())) __PL_COMPARE_TUPLES(!=, !(a == b))
__PL_COMPARE_TUPLES(<, __is_less<0>(a, b)) __PL_COMPARE_TUPLES(>, b < a)
__PL_COMPARE_TUPLES(<=, !(b < a)) __PL_COMPARE_TUPLES(>=, !(a < b))
#undef __PL_LAST_ELEMENT_FIRST
