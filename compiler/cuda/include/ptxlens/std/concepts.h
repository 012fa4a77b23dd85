// The contents of <concepts>, included once inside std and once inside cuda::std.

// Asked both ways round, so that same_as<A, B> and same_as<B, A> order overloads alike.
template <class _Tp, class _Up> concept __same = __is_same(_Tp, _Up);
template <class _Tp, class _Up> concept same_as = __same<_Tp, _Up> && __same<_Up, _Tp>;
template <class _Tp, class _Base> concept derived_from = __is_base_of(_Base, _Tp);
template <class _From, class _To> concept convertible_to = __is_convertible(_From, _To);
template <class _Tp, class _Up> concept common_with = requires { typename common_type_t<_Tp, _Up>; };

template <class _Tp> concept integral = is_integral_v<_Tp>;
template <class _Tp> concept signed_integral = integral<_Tp> && is_signed_v<_Tp>;
template <class _Tp> concept unsigned_integral = integral<_Tp> && !is_signed_v<_Tp>;
template <class _Tp> concept floating_point = is_floating_point_v<_Tp>;

template <class _To, class _From> concept assignable_from =
    is_lvalue_reference_v<_To> && requires(_To to) { { to = declval<_From>() } -> same_as<_To>; };
template <class _Tp> concept destructible = is_object_v<_Tp> || is_reference_v<_Tp>;
template <class _Tp, class... _Args> concept constructible_from = destructible<_Tp> && __is_constructible(_Tp, _Args...);
template <class _Tp> concept default_initializable = constructible_from<_Tp> && requires { _Tp{}; } &&
    (!is_const_v<_Tp> || is_class_v<_Tp>);
template <class _Tp> concept move_constructible = constructible_from<_Tp, _Tp> && convertible_to<_Tp, _Tp>;
template <class _Tp> concept copy_constructible =
    move_constructible<_Tp> && constructible_from<_Tp, const _Tp &> && convertible_to<const _Tp &, _Tp>;
template <class _Tp> concept movable = is_object_v<_Tp> && move_constructible<_Tp> && assignable_from<_Tp &, _Tp>;
template <class _Tp> concept copyable = copy_constructible<_Tp> && movable<_Tp> && assignable_from<_Tp &, const _Tp &>;
template <class _Tp> concept semiregular = copyable<_Tp> && default_initializable<_Tp>;

template <class _Tp> concept __truth = convertible_to<_Tp, bool>;
template <class _Tp, class _Up> concept __equates = requires(const remove_reference_t<_Tp> &a, const remove_reference_t<_Up> &b) {
  { a == b } -> __truth;
  { a != b } -> __truth;
};
template <class _Tp, class _Up> concept __orders = requires(const remove_reference_t<_Tp> &a, const remove_reference_t<_Up> &b) {
  { a < b } -> __truth;
  { a > b } -> __truth;
  { a <= b } -> __truth;
  { a >= b } -> __truth;
};
template <class _Tp> concept equality_comparable = __equates<_Tp, _Tp>;
template <class _Tp> concept totally_ordered = equality_comparable<_Tp> && __orders<_Tp, _Tp>;
template <class _Tp> concept regular = semiregular<_Tp> && equality_comparable<_Tp>;

template <class _Fn, class... _Args> concept invocable = is_invocable_v<_Fn, _Args...>;
template <class _Fn, class... _Args> concept regular_invocable = invocable<_Fn, _Args...>;
template <class _Fn, class... _Args> concept predicate =
    regular_invocable<_Fn, _Args...> && __truth<invoke_result_t<_Fn, _Args...>>;
