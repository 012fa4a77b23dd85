#include "case.cuh"
#include <type_traits>

__host__ __device__ constexpr int gcd(int a, int b) { return b == 0 ? a : gcd(b, a % b); }
__host__ __device__ constexpr unsigned next_power_of_two(unsigned n) {
  unsigned power = 1;
  while (power < n) power <<= 1;
  return power;
}
__host__ __device__ constexpr unsigned fnv(const char *text) {
  unsigned hash = 2166136261u;
  for (; *text; ++text) hash = (hash ^ *text) * 16777619u;
  return hash;
}
__host__ __device__ constexpr double root(double x) {
  double guess = x;
  for (int i = 0; i < 20; ++i) guess = (guess + x / guess) / 2;
  return guess;
}
__host__ __device__ constexpr int block_size(int kind) {
  switch (kind) {
  case 0: return 32;
  case 1: return 256;
  default: return -1;
  }
}
static_assert(gcd(84, 36) == 12 && next_power_of_two(33) == 64, "evaluated while compiling");
static_assert(fnv("a") != fnv("b"));

CASE(functions) {
  int buffer[next_power_of_two(5)];
  constexpr double two = root(2);
  OUT(sizeof buffer), OUT(gcd(abs(IN(0)), 60)), REAL(two), OUT(std::integral_constant<int, block_size(1)>::value);
  switch (IN(1) > 0 ? fnv("add") : fnv("sub")) {
  case fnv("add"): OUT(1); break;
  case fnv("sub"): OUT(2); break;
  }
}

struct Shape {
  int rows, columns;
  __host__ __device__ constexpr Shape(int rows, int columns) : rows(rows), columns(columns) {}
  __host__ __device__ constexpr int size() const { return rows * columns; }
  __host__ __device__ constexpr Shape operator*(int k) const { return {rows * k, columns}; }
};
template <int N> struct Squares {
  int values[N];
  __host__ __device__ constexpr Squares() : values() {
    for (int i = 0; i < N; ++i) values[i] = i * i;
  }
};
__host__ __device__ constexpr void bump(int &x) { x += 2; }
__host__ __device__ constexpr int through_references() {
  int values[3] = {1, 2, 3};
  for (int &value : values) bump(value);
  int *p = values + 1;
  return *p * p[1];
}
__constant__ constexpr Squares<8> squares;
struct Config {
  static constexpr int warps = 4, threads = warps * 32;
  static constexpr float scale = 1.0f / threads;
  static const unsigned mask = threads - 1;
};
const int OLD_STYLE = Config::threads / 8;

CASE(objects) {
  constexpr Shape tile = Shape(2, 3) * 4;
  constexpr Squares<6> local;
  char storage[tile.size() + local.values[3] + OLD_STYLE];
  OUT(sizeof storage), OUT(tile.rows), OUT(local.values[BITS(0) % 6]), OUT(squares.values[BITS(1) % 8]);
  OUT(std::integral_constant<int, through_references()>::value), REAL(Config::scale), OUT(BITS(2) & Config::mask);
  const int count = 3;
  constexpr auto cube = [](int x) { return x * x * x; };
  int cubes[cube(count)];
  OUT(sizeof cubes);
}

template <typename T> __device__ auto widen(T x) {
  if constexpr (std::is_pointer_v<T>) return widen(*x);
  else if constexpr (std::is_floating_point_v<T>) return double(x);
  else if constexpr (std::is_class_v<T>) return x.size();
  else return (long long)x;
}
template <int N> __device__ int power(int x) {
  if constexpr (N == 0) return 1;
  else if constexpr (constexpr int rest = N / 2; N % 2 == 0) return power<rest>(x * x);
  else return x * power<N - 1>(x);
}

CASE(if_constexpr) {
  OUT(sizeof(widen(1.0f))), OUT(widen(&IN(0))), OUT(widen(Shape(IN(1), 2))), OUT(power<4>(IN(2))), OUT(power<3>(IN(2)));
}

__device__ decltype(auto) element(int *values) { return values[1]; }
template <typename A, typename B> __device__ auto product(A a, B b) -> decltype(a * b) { return a * b; }

CASE(auto_and_decltype) {
  int values[2] = {IN(0), IN(1)};
  const int &reference = values[0];
  auto copy = reference;
  auto &same = reference;
  auto *pointer = values;
  auto &&temporary = copy + 1;
  decltype(values[0]) alias = values[0];
  decltype((copy)) also_alias = copy;
  alias += 1, also_alias += 10, element(pointer) = 3;
  OUT(copy), OUT(same), OUT(temporary), OUT(values[1]), OUT(sizeof(product('a', 2.0))), OUT(product(BITS(0), 2ll));
  OUT(std::is_same_v<decltype(same), const int &>), OUT(std::is_same_v<decltype(temporary), int &&>);
  OUT(sizeof(copy++)), OUT(copy), OUT(noexcept(copy + 1));
}
