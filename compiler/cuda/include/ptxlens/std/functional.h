// The function objects of <functional>. Included once inside std and once inside cuda::std.

#define __PL_FUNCTION_OBJECT(name, Result, symbol) \
  template <class _Tp = void> struct name { \
    __PL_CONSTEXPR Result operator()(const _Tp &a, const _Tp &b) const { return a symbol b; } \
  }; \
  template <> struct name<void> { \
    template <class _Tp, class _Up> __PL_CONSTEXPR auto operator()(const _Tp &a, const _Up &b) const { return a symbol b; } \
  };
__PL_FUNCTION_OBJECT(plus, _Tp, +) __PL_FUNCTION_OBJECT(minus, _Tp, -) __PL_FUNCTION_OBJECT(multiplies, _Tp, *)
__PL_FUNCTION_OBJECT(divides, _Tp, /) __PL_FUNCTION_OBJECT(modulus, _Tp, %)
__PL_FUNCTION_OBJECT(bit_and, _Tp, &) __PL_FUNCTION_OBJECT(bit_or, _Tp, |) __PL_FUNCTION_OBJECT(bit_xor, _Tp, ^)
__PL_FUNCTION_OBJECT(equal_to, bool, ==) __PL_FUNCTION_OBJECT(not_equal_to, bool, !=)
__PL_FUNCTION_OBJECT(less, bool, <) __PL_FUNCTION_OBJECT(less_equal, bool, <=)
__PL_FUNCTION_OBJECT(greater, bool, >) __PL_FUNCTION_OBJECT(greater_equal, bool, >=)
__PL_FUNCTION_OBJECT(logical_and, bool, &&) __PL_FUNCTION_OBJECT(logical_or, bool, ||)

template <class _Tp = void> struct negate { __PL_CONSTEXPR _Tp operator()(const _Tp &a) const { return -a; } };
template <class _Fn, class... _Args> __PL_CONSTEXPR decltype(auto) invoke(_Fn &&function, _Args &&...args) {
  return static_cast<_Fn &&>(function)(static_cast<_Args &&>(args)...);
}
