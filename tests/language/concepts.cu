// options: -arch=sm_80 -std=c++20 --expt-relaxed-constexpr
#include <bit>
#include <concepts>
#include "case.cuh"

template <class T> concept Small = sizeof(T) <= 4;
template <class T> concept SmallInteger = Small<T> && std::integral<T>;
template <class T> concept Nested = requires { typename T::inner; };
template <class T> concept Marked = !std::is_class_v<T> || T::mark;
template <class T, int N> concept Wider = sizeof(T) > N;
template <class T> concept Summable = requires(T a, const T b) {
  a += b;
  { a + b } -> std::convertible_to<T>;
  { *&a } noexcept -> std::same_as<T &>;
  requires Small<T> || T::mark;
};
namespace rows { template <class T> concept all = requires { T::rows; }; }
namespace columns { template <class T> concept all = requires { T::columns; }; }

struct Plain {};
struct Rich {
  typedef int inner;
  static constexpr bool mark = true;
  static constexpr int rows = 3;
  double value;
  __device__ void operator+=(Rich other) { value += other.value; }
  __device__ Rich operator+(Rich other) const { return {value + other.value}; }
  __device__ int size() const { return 7; }
};
struct Wide { static constexpr int columns = 5; };

CASE(values) {
  OUT(Small<int>), OUT(Small<double>), OUT(SmallInteger<char>), OUT(SmallInteger<float>), OUT(Wider<long long, 4>);
  OUT(Nested<Rich>), OUT(Nested<Plain>), OUT(Nested<int>), OUT(Marked<int>), OUT(Marked<Plain>), OUT(Marked<Rich>);
  OUT(Summable<int>), OUT(Summable<double>), OUT(Summable<Rich>), OUT(Summable<Plain>), OUT(Summable<int *>), OUT(Summable<void>);
  OUT(std::regular<int>), OUT(std::regular<Rich>), OUT(std::copyable<Rich>), OUT(std::movable<const int>);
  OUT(std::totally_ordered<float>), OUT(std::unsigned_integral<bool>), OUT(std::constructible_from<Rich, double>);
}

template <class T> __device__ int kind(T) { return 0; }
template <Small T> __device__ int kind(T) { return 1; }
template <SmallInteger T> __device__ int kind(T) { return 2; }
template <class T> requires SmallInteger<T> && std::signed_integral<T> __device__ int kind(T) { return 3; }
__device__ int brief(std::integral auto x) { return x + 1; }
__device__ int brief(const std::floating_point auto &x) { return x * 2; }
__device__ int brief(Wider<4> auto *, auto... rest) { return sizeof...(rest); }
template <rows::all T> __device__ int extent(T);
template <columns::all T> __device__ int extent(T);
template <columns::all U> __device__ int extent(U) { return -U::columns; }
template <rows::all U> __device__ int extent(U) { return U::rows; }
template <class T> __device__ int measure(T x) requires requires { x.size(); } { return x.size(); }
template <class T> __device__ int measure(T) { return -1; }
template <int N> requires(N > 2) __device__ int step() { return N; }
template <int N> requires(N <= 2) __device__ int step() { return -N; }
template <Small T, class U> __device__ int both(T, U) { return 1; }
template <Small T, Small U> __device__ int both(T, U) { return 2; }
template <Small... T> __device__ int many(T...) { return 1; }
template <class... T> requires(!Small<T> || ...) __device__ int many(T...) { return 2; }

CASE(overloads) {
  OUT(kind(1.0)), OUT(kind(1.0f)), OUT(kind(1u)), OUT(kind(1));
  OUT(brief(IN(0))), OUT(brief(2.5f)), OUT(brief(out, 1, 2));
  OUT(extent(Rich())), OUT(extent(Wide())), OUT(measure(Rich())), OUT(measure(1)), OUT(step<3>()), OUT(step<2>());
  OUT(many()), OUT(many(1, 'a')), OUT(many(1, 2.0)), OUT(both(1, 1)), OUT(both(1, 1.0));
}

template <class T> struct Traits { static constexpr int id = 0; };
template <SmallInteger T> struct Traits<T> { static constexpr int id = 2; __device__ static int get(); };
template <Small T> struct Traits<T> { static constexpr int id = 1; __device__ static int get(); };
template <SmallInteger U> __device__ int Traits<U>::get() { return 20; }
template <Small U> __device__ int Traits<U>::get() { return 10; }
template <class T> constexpr int weight = 0;
template <Nested T> constexpr int weight<T> = 9;
template <class T> struct Box {
  T value;
  __device__ int get() const { return 0; }
  __device__ int get() const requires Small<T> { return 1; }
  __device__ int get() const requires SmallInteger<T>;
  __device__ int only() const requires std::integral<T> { return value; }
};
template <class U> __device__ int Box<U>::get() const requires SmallInteger<U> { return 2; }
template <class T> __device__ int probe(T x) {
  if constexpr (requires { x.only(); }) return x.only();
  else return -1;
}
template <class... T> __device__ int count_nested() { return (0 + ... + requires { typename T::inner; }); }

CASE(classes) {
  OUT(Traits<double>::id), OUT(Traits<float>::id), OUT(Traits<int>::id), OUT(Traits<float>::get()), OUT(Traits<int>::get());
  OUT(weight<int>), OUT(weight<Rich>), OUT(Box<double>().get()), OUT(Box<float>().get()), OUT(Box<int>().get());
  OUT(probe(Box<int>{IN(0)})), OUT(probe(Box<float>{1})), OUT(count_nested<Rich, int, Rich>());
  auto twice = []<std::integral T>(T x) requires Small<T> { return 2 * x; };
  std::integral auto doubled = twice(IN(1));
  OUT(doubled), OUT(std::invocable<decltype(twice), float>), OUT(std::invocable<decltype(twice), short>);
}

struct Pair {
  int a, b;
  __device__ bool operator==(int sum) const { return a + b == sum; }
};
enum class Side { left = 3, right };

CASE(rest_of_the_standard) {
  using enum Side;
  const Pair pair(IN(0), 1);
  OUT(pair != 5), OUT(IN(0) + 1 == pair), OUT(right);
  for (int all[] = {1, IN(1)}; int each : all) OUT(each);
  constexpr unsigned bits = 0x00f0;
  constexpr int counts[] = {std::popcount(bits), std::countl_zero(bits), std::countr_zero(bits), std::bit_width(bits)};
  OUT(counts[RANK % 4]), OUT(std::integral_constant<unsigned, std::bit_ceil(bits) + std::rotr(bits, 5)>::value);
}

template <Small T> __global__ void by_parameter(T *p) { *p = 1; }
template <class T> __global__ void by_clause(T *p) requires(sizeof(T) > 1) && Small<T> { *p = 1; }
__global__ void abbreviated(Small auto x, std::same_as<int> auto *p) { *p = x; }
template <class T> __global__ void in_type(std::enable_if_t<Small<T>, T> *) {}
template <class T> __global__ void in_type_qualified(std::enable_if_t<rows::all<T>, T> *) {}
template <class T> requires Small<T> void launch(T *p) { by_parameter<<<1, 1>>>(p); }
template <class T> void launch(T *p) { in_type_qualified<T><<<1, 1>>>(p); }
void host(int *p, Rich *rich) {
  launch(p), launch(rich);
  by_clause<<<1, 1>>>(p);
  abbreviated<<<1, 1>>>('a', p);
  in_type<int><<<1, 1>>>(p);
}

namespace compass {
enum class Point { north, east = 5 };
using enum Point;
}
struct Rose {
  using enum compass::Point;
};
CASE(enumerators_in_other_scopes) { OUT(int(compass::east) + IN(0)), OUT(Rose::north == compass::Point::north); }
