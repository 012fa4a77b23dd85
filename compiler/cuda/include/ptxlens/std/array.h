// The contents of <array>. Included once inside std and once inside cuda::std.

template <class _Tp, size_t _Len> struct array {
  typedef _Tp value_type, *pointer, *iterator, &reference;
  typedef const _Tp *const_pointer, *const_iterator, &const_reference;
  typedef size_t size_type;
  typedef ptrdiff_t difference_type;
  struct __none {};
  conditional_t<_Len == 0, __none, _Tp[_Len ? _Len : 1]> __elements;

#define __PL_ARRAY_ACCESS(qualifier) \
  __PL_CONSTEXPR qualifier _Tp *data() qualifier noexcept { \
    if constexpr (_Len == 0) return nullptr; \
    else return __elements; \
  } \
  __PL_CONSTEXPR qualifier _Tp *begin() qualifier noexcept { return data(); } \
  __PL_CONSTEXPR qualifier _Tp *end() qualifier noexcept { return data() + _Len; } \
  __PL_CONSTEXPR qualifier _Tp &operator[](size_t index) qualifier noexcept { return data()[index]; } \
  __PL_CONSTEXPR qualifier _Tp &at(size_t index) qualifier { return data()[index]; } \
  __PL_CONSTEXPR qualifier _Tp &front() qualifier noexcept { return data()[0]; } \
  __PL_CONSTEXPR qualifier _Tp &back() qualifier noexcept { return data()[_Len - 1]; }
  __PL_ARRAY_ACCESS() __PL_ARRAY_ACCESS(const)
  __PL_CONSTEXPR const _Tp *cbegin() const noexcept { return begin(); }
  __PL_CONSTEXPR const _Tp *cend() const noexcept { return end(); }
  static __PL_CONSTEXPR size_t size() noexcept { return _Len; }
  static __PL_CONSTEXPR size_t max_size() noexcept { return _Len; }
  static __PL_CONSTEXPR bool empty() noexcept { return _Len == 0; }
  __PL_CONSTEXPR void fill(const _Tp &value) { for (_Tp &each : *this) each = value; }
  __PL_CONSTEXPR void swap(array &other) {
    const array old = *this;
    *this = other, other = old;
  }

  friend __PL_CONSTEXPR bool operator==(const array &a, const array &b) {
    for (size_t i = 0; i < _Len; ++i) if (!(a[i] == b[i])) return false;
    return true;
  }
  friend __PL_CONSTEXPR bool operator<(const array &a, const array &b) {
    for (size_t i = 0; i < _Len; ++i) if (a[i] < b[i] || b[i] < a[i]) return a[i] < b[i];
    return false;
  }
  friend __PL_CONSTEXPR bool operator!=(const array &a, const array &b) { return !(a == b); }
  friend __PL_CONSTEXPR bool operator>(const array &a, const array &b) { return b < a; }
  friend __PL_CONSTEXPR bool operator<=(const array &a, const array &b) { return !(b < a); }
  friend __PL_CONSTEXPR bool operator>=(const array &a, const array &b) { return !(a < b); }
};
template <class _Tp, class... _Rest> array(_Tp, _Rest...) -> array<_Tp, 1 + sizeof...(_Rest)>;

template <class _Tp, size_t _Len> struct tuple_size<array<_Tp, _Len>> : integral_constant<size_t, _Len> {};
template <size_t _At, class _Tp, size_t _Len> struct tuple_element<_At, array<_Tp, _Len>> { typedef _Tp type; };
#define __PL_ARRAY_GET(qualifier, reference) \
  template <size_t _At, class _Tp, size_t _Len> __PL_CONSTEXPR qualifier _Tp reference get(qualifier array<_Tp, _Len> reference all) { \
    return static_cast<qualifier _Tp reference>(all[_At]); \
  }
__PL_ARRAY_GET(, &) __PL_ARRAY_GET(const, &) __PL_ARRAY_GET(, &&)

#define __PL_RANGE_ACCESS(name, Result, of_array) \
  template <class _Range> __PL_CONSTEXPR auto name(_Range &&range) -> decltype(range.name()) { return range.name(); } \
  template <class _Tp, size_t _Len> __PL_CONSTEXPR Result name(_Tp (&all)[_Len]) { return of_array; }
__PL_RANGE_ACCESS(begin, _Tp *, all) __PL_RANGE_ACCESS(end, _Tp *, all + _Len)
__PL_RANGE_ACCESS(data, _Tp *, all) __PL_RANGE_ACCESS(size, size_t, _Len)
