#include "case.cuh"
#include <type_traits>

template <typename T, int Size = 4> struct Array {
  using value_type = T;
  static constexpr int size = Size;
  T items[Size];

  __device__ T &operator[](int i) { return items[i]; }
  __device__ T sum() const;
  template <typename U> __device__ Array<U, Size> cast() const;
  // Never instantiated, so never wrong.
  __device__ void unused() { items[0].no_such_member(); }
};
template <typename T, int Size> __device__ T Array<T, Size>::sum() const {
  T total{};
  for (const T &item : items) total += item;
  return total;
}
template <typename T, int Size> template <typename U> __device__ Array<U, Size> Array<T, Size>::cast() const {
  Array<U, Size> result;
  for (int i = 0; i < size; ++i) result[i] = static_cast<U>(items[i]);
  return result;
}
template <> __device__ bool Array<bool, 4>::sum() const { return items[0] && items[3]; }
template <typename T> using Pair = Array<T, 2>;
template <typename T, int A, int B> __device__ Array<T, A + B> join(Array<T, A> a, Array<T, B> b) {
  Array<T, A + B> result;
  for (int i = 0; i < A + B; ++i) result[i] = i < A ? a[i] : b[i - A];
  return result;
}

CASE(class_templates) {
  Array<int> a{{IN(0), IN(1), IN(2), IN(3) & 1}};
  OUT(a.sum()), OUT(a.cast<unsigned char>().sum()), OUT(a.cast<bool>().sum());
  auto joined = join(a, Pair<int>{{5, IN(4)}});
  OUT(joined.size), OUT(joined.sum()), OUT(sizeof(decltype(joined)::value_type));
}

template <typename T, typename = void> struct Kind { static constexpr int value = 0; };
template <typename T> struct Kind<T *> { static constexpr int value = 10 + Kind<T>::value; };
template <typename T> struct Kind<const T> { static constexpr int value = 100 + Kind<T>::value; };
template <typename T, int N> struct Kind<T[N]> { static constexpr int value = N; };
template <typename T> struct Kind<Array<T, 2>> { static constexpr int value = 2000; };
template <typename T, int N> struct Kind<Array<T, N>> { static constexpr int value = 3000 + N; };
template <typename R, typename... Args> struct Kind<R(Args...)> { static constexpr int value = 50 + sizeof...(Args); };
template <typename T> struct Kind<T, std::enable_if_t<std::is_enum<T>::value>> { static constexpr int value = 7; };
template <> struct Kind<float> { static constexpr int value = 1; };
enum Colour { red };
template <unsigned N> struct Fibonacci { enum { value = Fibonacci<N - 1>::value + Fibonacci<N - 2>::value }; };
template <> struct Fibonacci<1> { enum { value = 1 }; };
template <> struct Fibonacci<0> { enum { value = 0 }; };
template <typename T> constexpr T pi = T(3.1415926535897932385);
template <typename T> constexpr int lanes = 16 / sizeof(T);
template <> constexpr int lanes<bool> = 1;
template <typename T> constexpr int lanes<T *> = -1;

CASE(specialisation) {
  OUT(Kind<int>::value), OUT(Kind<const float **>::value), OUT(Kind<char[9]>::value), OUT(Kind<Pair<int>>::value);
  OUT(Kind<Array<int>>::value), OUT(Kind<int (*)(int, char)>::value), OUT(Kind<Colour>::value), OUT(Fibonacci<20>::value);
  REAL(pi<float>), REAL(pi<double>), OUT(pi<int>), OUT(lanes<short>), OUT(lanes<bool>), OUT(lanes<int *>);
}

template <typename T> __device__ int by_value(T) { return Kind<T>::value; }
template <typename T> __device__ int by_reference(T &) { return Kind<T>::value; }
template <typename T> __device__ int forwarded(T &&) { return std::is_lvalue_reference<T>::value; }
template <typename To, typename From> __device__ To convert(From from) { return To(from); }
template <typename T> __device__ T clamp_to(T x, typename std::common_type<T>::type high) { return x < high ? x : high; }
struct Triple : Array<int, 3> {};
template <typename T, int N> __device__ int length(const Array<T, N> &) { return N; }

CASE(deduction) {
  const float constant = 1;
  float several[5];
  OUT(by_value(constant)), OUT(by_reference(constant)), OUT(by_value(several)), OUT(by_reference(several));
  OUT(forwarded(constant)), OUT(forwarded(1)), OUT(convert<char>(BITS(0))), REAL(clamp_to(IN(0) * 0.5f, 3));
  OUT(length(Triple{}));
}

template <typename T, std::enable_if_t<std::is_integral_v<T>, int> = 0> __device__ T half_of(T x) { return x >> 1; }
template <typename T, std::enable_if_t<!std::is_integral_v<T>, int> = 0> __device__ T half_of(T x) { return x / 2; }
template <typename T> __device__ auto total(const T &x, int) -> decltype(x.sum()) { return x.sum(); }
template <typename T> __device__ T total(const T &x, long) { return x; }
template <typename T, typename = void> struct HasX : std::false_type {};
template <typename T> struct HasX<T, std::void_t<decltype(std::declval<T>().x)>> : std::true_type {};
template <typename T> struct HasValueType {
  template <typename U> static char test(typename U::value_type *);
  template <typename U> static long test(...);
  static const bool value = sizeof(test<T>(0)) == 1;
};

CASE(substitution_failure) {
  OUT(half_of(IN(0))), REAL(half_of(float(IN(0)))), OUT(total(Pair<int>{{IN(1), 2}}, 0)), OUT(total(IN(1), 0));
  OUT(HasX<float2>::value), OUT(HasX<int>::value), OUT(HasValueType<Triple>::value), OUT(HasValueType<int>::value);
}

template <typename T> struct Plus { __device__ T operator()(T a, T b) const { return a + b; } };
template <typename T> struct Most { __device__ T operator()(T a, T b) const { return a > b ? a : b; } };
template <template <typename> class Op, typename T> __device__ T fold3(T a, T b, T c) { return Op<T>()(Op<T>{}(a, b), c); }
static __device__ int negate(int x) { return -x; }
template <int K> __device__ int times(int x) { return K * x; }
typedef int (*Transform)(int);
template <Transform f, bool twice = false> __device__ int apply(int x) { return twice ? f(f(x)) : f(x); }
template <auto Value> __device__ int size_and_value() { return sizeof(Value) * 1000 + int(Value); }
__device__ int global_offset = 12;
template <int *Where> __device__ int read() { return *Where; }

CASE(kinds_of_argument) {
  OUT(fold3<Plus>(IN(0), IN(1), IN(2))), OUT(fold3<Most>(IN(0), IN(1), IN(2)));
  OUT(apply<negate>(IN(0))), OUT(apply<&times<3>, true>(IN(0))), OUT(read<&global_offset>());
  OUT(size_and_value<'a'>()), OUT(size_and_value<5ll>()), OUT(size_and_value<red>());
}

template <typename T> struct Interval {
  T low, high;
  __device__ Interval(T low, T high) : low(low), high(high) {}
};
template <typename T> struct Boxed { T item; };
template <typename T> __host__ __device__ Boxed(T) -> Boxed<T>;

CASE(class_argument_deduction) {
  Interval interval(0.5f, float(IN(0)));
  Boxed boxed{short(IN(1))};
  REAL(interval.high - interval.low), OUT(sizeof(boxed)), OUT(boxed.item);
}
