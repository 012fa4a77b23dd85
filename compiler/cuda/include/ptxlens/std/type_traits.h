// The contents of <type_traits>, included once inside std and once inside cuda::std.

template <class _Tp, _Tp _Value> struct integral_constant {
  static constexpr _Tp value = _Value;
  typedef _Tp value_type;
  typedef integral_constant type;
  __PL_CONSTEXPR operator _Tp() const noexcept { return _Value; }
  __PL_CONSTEXPR _Tp operator()() const noexcept { return _Value; }
};
template <bool _Value> using bool_constant = integral_constant<bool, _Value>;
typedef integral_constant<bool, true> true_type;
typedef integral_constant<bool, false> false_type;

template <class...> using void_t = void;
template <bool, class _Tp = void> struct enable_if {};
template <class _Tp> struct enable_if<true, _Tp> { typedef _Tp type; };
template <bool _Cond, class _Tp = void> using enable_if_t = typename enable_if<_Cond, _Tp>::type;
template <bool, class _Then, class _Else> struct conditional { typedef _Then type; };
template <class _Then, class _Else> struct conditional<false, _Then, _Else> { typedef _Else type; };
template <bool _Cond, class _Then, class _Else> using conditional_t = typename conditional<_Cond, _Then, _Else>::type;

// A transformation whose general case gives the type that follows its name.
#define __PL_TRANSFORM(name, ...) \
  template <class _Tp> struct name { typedef __VA_ARGS__ type; }; \
  template <class _Tp> using name##_t = typename name<_Tp>::type;
// A predicate whose general case has the value that follows its name.
#define __PL_PREDICATE(name, ...) \
  template <class _Tp> struct name : integral_constant<bool, (__VA_ARGS__)> {}; \
  template <class _Tp> inline constexpr bool name##_v = name<_Tp>::value;
#define __PL_RELATION(name, ...) \
  template <class _Tp, class _Up> struct name : integral_constant<bool, (__VA_ARGS__)> {}; \
  template <class _Tp, class _Up> inline constexpr bool name##_v = name<_Tp, _Up>::value;

__PL_TRANSFORM(type_identity, _Tp)
__PL_TRANSFORM(remove_const, _Tp)
template <class _Tp> struct remove_const<const _Tp> { typedef _Tp type; };
__PL_TRANSFORM(remove_volatile, _Tp)
template <class _Tp> struct remove_volatile<volatile _Tp> { typedef _Tp type; };
__PL_TRANSFORM(remove_cv, remove_const_t<remove_volatile_t<_Tp>>)
__PL_TRANSFORM(add_const, const _Tp)
__PL_TRANSFORM(add_volatile, volatile _Tp)
__PL_TRANSFORM(add_cv, const volatile _Tp)
__PL_TRANSFORM(remove_reference, _Tp)
template <class _Tp> struct remove_reference<_Tp &> { typedef _Tp type; };
template <class _Tp> struct remove_reference<_Tp &&> { typedef _Tp type; };
__PL_TRANSFORM(remove_cvref, remove_cv_t<remove_reference_t<_Tp>>)
__PL_TRANSFORM(remove_extent, _Tp)
template <class _Tp> struct remove_extent<_Tp[]> { typedef _Tp type; };
template <class _Tp, size_t _Len> struct remove_extent<_Tp[_Len]> { typedef _Tp type; };
__PL_TRANSFORM(remove_all_extents, _Tp)
template <class _Tp> struct remove_all_extents<_Tp[]> : remove_all_extents<_Tp> {};
template <class _Tp, size_t _Len> struct remove_all_extents<_Tp[_Len]> : remove_all_extents<_Tp> {};
template <class _Tp, class _Bare> struct __pointee { typedef _Tp type; };
template <class _Tp, class _Up> struct __pointee<_Tp, _Up *> { typedef _Up type; };
__PL_TRANSFORM(remove_pointer, typename __pointee<_Tp, remove_cv_t<_Tp>>::type)
__PL_TRANSFORM(add_pointer, remove_reference_t<_Tp> *)
__PL_TRANSFORM(underlying_type, __underlying_type(_Tp))

__PL_RELATION(is_same, __is_same(_Tp, _Up))
__PL_RELATION(is_base_of, __is_base_of(_Tp, _Up))
__PL_RELATION(is_convertible, __is_convertible(_Tp, _Up))
__PL_RELATION(is_assignable, __is_assignable(_Tp, _Up))

template <class _Tp, bool = __is_same(const volatile _Tp, const volatile void)> struct __references {
  typedef _Tp &lvalue;
  typedef _Tp &&rvalue;
};
template <class _Tp> struct __references<_Tp, true> { typedef _Tp lvalue; typedef _Tp rvalue; };
__PL_TRANSFORM(add_lvalue_reference, typename __references<_Tp>::lvalue)
__PL_TRANSFORM(add_rvalue_reference, typename __references<_Tp>::rvalue)
template <class _Tp> __attribute__((host, device)) typename __references<_Tp>::rvalue declval() noexcept;

// The signed and unsigned types of each integer type's rank.
template <class> struct __integer_kinds { static constexpr bool integral = false; };
#define __PL_INTEGER(T, S) \
  template <> struct __integer_kinds<T> { \
    static constexpr bool integral = true; \
    typedef signed S with_sign; \
    typedef unsigned S without_sign; \
  };
#define __PL_INTEGER_PAIR(T) __PL_INTEGER(signed T, T) __PL_INTEGER(unsigned T, T)
template <> struct __integer_kinds<bool> { static constexpr bool integral = true; };
__PL_INTEGER(char, char) __PL_INTEGER(char16_t, short) __PL_INTEGER(char32_t, int) __PL_INTEGER(wchar_t, int)
__PL_INTEGER_PAIR(char) __PL_INTEGER_PAIR(short) __PL_INTEGER_PAIR(int) __PL_INTEGER_PAIR(long)
__PL_INTEGER_PAIR(long long)
#undef __PL_INTEGER
#undef __PL_INTEGER_PAIR
// Whether these count as integers depends on the dialect that the host's library is in.
#define __PL_WIDE_INTEGER(T) \
  template <> struct __integer_kinds<T> { \
    static constexpr bool integral = __builtin_ptx_unsupported("traits of `__int128`"); \
    typedef __int128 with_sign; \
    typedef unsigned __int128 without_sign; \
  };
__PL_WIDE_INTEGER(__int128) __PL_WIDE_INTEGER(unsigned __int128)
#undef __PL_WIDE_INTEGER

__PL_PREDICATE(is_void, __is_same(remove_cv_t<_Tp>, void))
__PL_PREDICATE(is_null_pointer, __is_same(remove_cv_t<_Tp>, decltype(nullptr)))
__PL_PREDICATE(is_integral, __integer_kinds<remove_cv_t<_Tp>>::integral)
__PL_PREDICATE(is_floating_point, __is_same(remove_cv_t<_Tp>, float) || __is_same(remove_cv_t<_Tp>, double) ||
                                      __is_same(remove_cv_t<_Tp>, long double))
__PL_PREDICATE(is_arithmetic, is_integral<_Tp>::value || is_floating_point<_Tp>::value)
__PL_PREDICATE(is_const, !__is_same(remove_const_t<_Tp>, _Tp))
__PL_PREDICATE(is_volatile, !__is_same(remove_volatile_t<_Tp>, _Tp))
__PL_PREDICATE(is_pointer, !__is_same(remove_pointer_t<_Tp>, _Tp))
__PL_PREDICATE(is_array, !__is_same(remove_extent_t<_Tp>, _Tp))
__PL_PREDICATE(is_reference, !__is_same(remove_reference_t<_Tp>, _Tp))
__PL_PREDICATE(is_lvalue_reference, false)
template <class _Tp> struct is_lvalue_reference<_Tp &> : true_type {};
__PL_PREDICATE(is_rvalue_reference, false)
template <class _Tp> struct is_rvalue_reference<_Tp &&> : true_type {};
// Only functions and references ignore const.
__PL_PREDICATE(is_function, !is_const<const _Tp>::value && !is_reference<_Tp>::value)
__PL_PREDICATE(is_class, __is_class(_Tp))
__PL_PREDICATE(is_union, __is_union(_Tp))
__PL_PREDICATE(is_enum, __is_enum(_Tp))
__PL_PREDICATE(is_empty, __is_empty(_Tp))
__PL_PREDICATE(is_fundamental, is_arithmetic<_Tp>::value || is_void<_Tp>::value || is_null_pointer<_Tp>::value)
__PL_PREDICATE(is_compound, !is_fundamental<_Tp>::value)
__PL_PREDICATE(is_object, is_const<const _Tp>::value && !is_void<_Tp>::value)
__PL_PREDICATE(is_scalar, is_object<_Tp>::value && !is_array<_Tp>::value && !__is_class(_Tp) && !__is_union(_Tp))
__PL_PREDICATE(is_trivial, __is_trivial(_Tp))
__PL_PREDICATE(is_trivially_copyable, __is_trivially_copyable(_Tp))
__PL_PREDICATE(is_trivially_destructible, __is_trivially_destructible(_Tp))
__PL_PREDICATE(is_standard_layout, __is_standard_layout(_Tp))
__PL_PREDICATE(is_pod, __is_trivial(_Tp) && __is_standard_layout(_Tp))
__PL_PREDICATE(is_aggregate, __is_aggregate(_Tp))
__PL_PREDICATE(is_polymorphic, __is_polymorphic(_Tp))
__PL_PREDICATE(is_default_constructible, __is_constructible(_Tp))
__PL_PREDICATE(is_copy_constructible, __is_constructible(_Tp, add_lvalue_reference_t<const _Tp>))
__PL_PREDICATE(is_move_constructible, __is_constructible(_Tp, add_rvalue_reference_t<_Tp>))
__PL_PREDICATE(is_copy_assignable, __is_assignable(add_lvalue_reference_t<_Tp>, add_lvalue_reference_t<const _Tp>))
__PL_PREDICATE(is_move_assignable, __is_assignable(add_lvalue_reference_t<_Tp>, add_rvalue_reference_t<_Tp>))
template <class _Tp, class... _Args>
struct is_constructible : integral_constant<bool, __is_constructible(_Tp, _Args...)> {};
template <class _Tp, class... _Args> inline constexpr bool is_constructible_v = is_constructible<_Tp, _Args...>::value;

template <class _Tp, bool = is_integral<_Tp>::value> struct __has_sign : is_floating_point<_Tp> {};
template <class _Tp> struct __has_sign<_Tp, true> : integral_constant<bool, (_Tp(-1) < _Tp(0))> {};
__PL_PREDICATE(is_signed, __has_sign<_Tp>::value)
__PL_PREDICATE(is_unsigned, is_integral<_Tp>::value && !__has_sign<_Tp>::value)

template <class _Tp, bool = __is_enum(_Tp)> struct __rank_of : __integer_kinds<_Tp> {};
template <class _Tp> struct __rank_of<_Tp, true> : __integer_kinds<__underlying_type(_Tp)> {};
template <class _From, class _To> using __with_const_of = conditional_t<is_const<_From>::value, const _To, _To>;
template <class _From, class _To>
using __with_cv_of = __with_const_of<_From, conditional_t<is_volatile<_From>::value, volatile _To, _To>>;
__PL_TRANSFORM(make_signed, __with_cv_of<_Tp, typename __rank_of<remove_cv_t<_Tp>>::with_sign>)
__PL_TRANSFORM(make_unsigned, __with_cv_of<_Tp, typename __rank_of<remove_cv_t<_Tp>>::without_sign>)

template <class _Tp, bool = is_array<_Tp>::value || is_function<_Tp>::value> struct __decayed : remove_cv<_Tp> {};
template <class _Tp> struct __decayed<_Tp, true> { typedef remove_extent_t<_Tp> *type; };
__PL_TRANSFORM(decay, typename __decayed<remove_reference_t<_Tp>>::type)

template <class _Tp> struct alignment_of : integral_constant<size_t, alignof(_Tp)> {};
template <class _Tp> inline constexpr size_t alignment_of_v = alignof(_Tp);
template <class _Tp> struct rank : integral_constant<size_t, 0> {};
template <class _Tp> struct rank<_Tp[]> : integral_constant<size_t, rank<_Tp>::value + 1> {};
template <class _Tp, size_t _Len> struct rank<_Tp[_Len]> : integral_constant<size_t, rank<_Tp>::value + 1> {};
template <class _Tp> inline constexpr size_t rank_v = rank<_Tp>::value;
template <class _Tp, unsigned _Dim = 0> struct extent : integral_constant<size_t, 0> {};
template <class _Tp, unsigned _Dim>
struct extent<_Tp[], _Dim> : integral_constant<size_t, _Dim == 0 ? 0 : extent<_Tp, _Dim - 1>::value> {};
template <class _Tp, size_t _Len, unsigned _Dim>
struct extent<_Tp[_Len], _Dim> : integral_constant<size_t, _Dim == 0 ? _Len : extent<_Tp, _Dim - 1>::value> {};
template <class _Tp, unsigned _Dim = 0> inline constexpr size_t extent_v = extent<_Tp, _Dim>::value;

template <size_t _Len, size_t _Align = 16> struct aligned_storage {
  struct type { alignas(_Align) unsigned char __bytes[_Len]; };
};
template <size_t _Len, size_t _Align = 16> using aligned_storage_t = typename aligned_storage<_Len, _Align>::type;

template <class...> struct conjunction : true_type {};
template <class _Tp> struct conjunction<_Tp> : _Tp {};
template <class _Tp, class _Up, class... _Rest>
struct conjunction<_Tp, _Up, _Rest...> : conditional_t<bool(_Tp::value), conjunction<_Up, _Rest...>, _Tp> {};
template <class... _All> inline constexpr bool conjunction_v = conjunction<_All...>::value;
template <class...> struct disjunction : false_type {};
template <class _Tp> struct disjunction<_Tp> : _Tp {};
template <class _Tp, class _Up, class... _Rest>
struct disjunction<_Tp, _Up, _Rest...> : conditional_t<bool(_Tp::value), _Tp, disjunction<_Up, _Rest...>> {};
template <class... _All> inline constexpr bool disjunction_v = disjunction<_All...>::value;
__PL_PREDICATE(negation, !bool(_Tp::value))

template <class _Tp, class _Up> using __either = decay_t<decltype(true ? declval<_Tp>() : declval<_Up>())>;
template <class _Void, class... _All> struct __common {};
template <class _Tp> struct __common<void, _Tp> { typedef _Tp type; };
template <class _Tp, class _Up, class... _Rest>
struct __common<void_t<__either<_Tp, _Up>>, _Tp, _Up, _Rest...> : __common<void, __either<_Tp, _Up>, _Rest...> {};
template <class... _All> struct common_type : __common<void, decay_t<_All>...> {};
template <class... _All> using common_type_t = typename common_type<_All...>::type;

// Callables only: pointers to members are not invocable here.
template <class _Void, class _Fn, class... _Args> struct __call_result { static constexpr bool __valid = false; };
template <class _Fn, class... _Args>
struct __call_result<void_t<decltype(declval<_Fn>()(declval<_Args>()...))>, _Fn, _Args...> {
  static constexpr bool __valid = true;
  typedef decltype(declval<_Fn>()(declval<_Args>()...)) type;
};
template <class _Fn, class... _Args> struct invoke_result : __call_result<void, _Fn, _Args...> {};
template <class _Fn, class... _Args> using invoke_result_t = typename invoke_result<_Fn, _Args...>::type;
template <class _Fn, class... _Args>
struct is_invocable : integral_constant<bool, __call_result<void, _Fn, _Args...>::__valid> {};
template <class _Fn, class... _Args> inline constexpr bool is_invocable_v = is_invocable<_Fn, _Args...>::value;

#undef __PL_TRANSFORM
#undef __PL_PREDICATE
#undef __PL_RELATION
