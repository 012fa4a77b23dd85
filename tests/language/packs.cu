// options: --expt-relaxed-constexpr
#include "case.cuh"
#include <utility>

__device__ int digits() { return 0; }
template <typename First, typename... Rest> __device__ int digits(First first, Rest... rest) {
  return first + 10 * digits(rest...);
}
template <typename... Ts> __device__ auto left_difference(Ts... xs) { return (... - xs); }
template <typename... Ts> __device__ auto right_difference(Ts... xs) { return (xs - ... - 0); }
template <typename... Ts> __device__ bool all_positive(Ts... xs) { return ((xs > 0) && ...); }
template <typename... Ts> __device__ void double_each(Ts &...xs) { ((xs *= 2), ...); }
template <int... Weights, typename... Ts> __device__ int weighted(Ts... xs) { return (0 + ... + (Weights * xs)); }
template <typename... Ts> __device__ int sizes() {
  const int each[] = {0, int(sizeof(Ts))...};
  int packed = sizeof...(Ts);
  for (int size : each) packed = packed * 10 + size;
  return packed;
}
template <typename... Ts> __device__ int nested(Ts... xs) { return digits(digits(xs...) % 7 + xs...); }

CASE(expansions_and_folds) {
  int a = IN(0), b = IN(1);
  short c = IN(2);
  OUT(digits(a, b, c)), OUT(left_difference(a, b, c)), OUT(right_difference(a, b, c)), OUT(right_difference());
  OUT(all_positive(a, b)), OUT(all_positive()), OUT(weighted<1, 10, 100>(a, b, c)), OUT(nested(a, b));
  double_each(a, c);
  OUT(a + c), OUT(sizes<char, double, short>()), OUT(sizes<>());
}

template <typename... Ts> struct Tuple {};
template <typename Head, typename... Tail> struct Tuple<Head, Tail...> : Tuple<Tail...> {
  Head head;
  __device__ Tuple(Head head, Tail... tail) : Tuple<Tail...>(tail...), head(head) {}
};
template <> struct Tuple<> {};
template <size_t I, typename Head, typename... Tail> __device__ auto &get(Tuple<Head, Tail...> &tuple) {
  if constexpr (I == 0) return tuple.head;
  else return get<I - 1>(static_cast<Tuple<Tail...> &>(tuple));
}
template <typename F, typename T, size_t... I> __device__ auto apply_at(F f, T &tuple, std::index_sequence<I...>) {
  return f(get<I>(tuple)...);
}
template <typename F, typename... Ts> __device__ auto apply(F f, Tuple<Ts...> &tuple) {
  return apply_at(f, tuple, std::index_sequence_for<Ts...>{});
}

CASE(tuples) {
  Tuple<char, double, int> tuple(IN(0), IN(1) / 4.0, IN(2));
  get<2>(tuple) += 5;
  REAL(get<1>(tuple)), REAL(apply([](auto... xs) { return (xs + ...); }, tuple)), OUT(sizeof(tuple));
}

struct Receiver {
  int how;
  __device__ Receiver(int &, int &&) : how(1) {}
  __device__ Receiver(int &&, int &) : how(2) {}
};
template <typename T, typename... Args> __device__ T construct(Args &&...args) { return T(std::forward<Args>(args)...); }
template <typename F, int... I> __device__ void unrolled(F &&f, std::integer_sequence<int, I...>) {
  (f(std::integral_constant<int, I>{}), ...);
}
template <int K> __device__ int shifted(int x) { return x << K; }

CASE(forwarding_and_sequences) {
  int x = abs(IN(0)), sum = 0;
  OUT(construct<Receiver>(x, 1).how), OUT(construct<Receiver>(std::move(x), x).how);
  unrolled([&](auto i) { sum += shifted<decltype(i)::value>(x) + shifted<i>(1); }, std::make_integer_sequence<int, 5>());
  OUT(sum);
}

template <typename F> struct Arity { static constexpr int value = -1; };
template <typename R, typename... A> struct Arity<R(A...)> { static constexpr int value = sizeof...(A); };
template <typename R, typename... A> struct Arity<R (*)(A...)> { static constexpr int value = 10 + sizeof...(A); };
template <typename R, typename... A> struct Arity<R (&)(A...)> { static constexpr int value = 20 + sizeof...(A); };
template <typename... A> struct Signatures {
  using Function = int(A...);
  typedef int (*Pointer)(A...);
  using Wrapped = int(Tuple<A>...);
  using Named = int(A... values);
  using Members = int(typename A::type...);
  int (*member)(A...);
  static constexpr int size = (0 + ... + sizeof(A)) + (0 + ... + A::value) + (0 + ... + A{}.value);
};
struct Counter { int n; __device__ Counter(int n = 7) : n(n) {} };
__device__ int nine() { return 9; }
template <typename R, typename... A> __device__ R invoke(R (*f)(A...), A... values) { return f(values...); }
template <typename... A> __device__ int from_nothing(A... values) {
  int (*local)(A...) = nine;
  Counter named(values...), braced(A{}...), cast(static_cast<A>(values)...), converted((A)values...);
  return local(values...) + named.n + braced.n + cast.n + converted.n + (Counter(values...)).n + Counter(A()...).n +
         Counter(A(values)...).n + sizeof(Counter(values...)) + Arity<int(A...)>::value;
}

CASE(empty_packs) {
  using None = Signatures<>;
  OUT(Arity<int()>::value), OUT(Arity<int (*)()>::value), OUT(Arity<int (&)()>::value), OUT(Arity<int(int, char)>::value);
  OUT(Arity<None::Function>::value), OUT(Arity<None::Pointer>::value), OUT(Arity<None::Wrapped>::value);
  OUT(Arity<None::Named>::value), OUT(Arity<None::Members>::value), OUT(None::size), OUT(None{nine}.member());
  OUT(invoke(nine)), OUT(from_nothing()), OUT([](auto &&...none) { return sizeof...(none) + 3; }());
}
