// options: -std=c++20 --expt-relaxed-constexpr
#include <algorithm>
#include <array>
#include <cuComplex.h>
#include <cuda/std/array>
#include <cuda/std/numeric>
#include <cuda/std/tuple>
#include <functional>
#include <numeric>
#include <numbers>
#include <tuple>
#include "case.cuh"

__global__ void layouts(std::array<short, 3>, std::tuple<char, char, double, int>, cuda::std::array<float, 5>,
                        cuda::std::tuple<char, char, int>) {}

struct Span {
  int start, length;
  template <int At> __device__ int get() const { return At == 0 ? start : start + length; }
};
template <> struct std::tuple_size<Span> : std::integral_constant<size_t, 2> {};
template <size_t At> struct std::tuple_element<At, Span> { using type = int; };

__device__ std::tuple<int, float, bool> three(int x) { return {x, x / 4.0f, x > 0}; }

template <class Tuple> __device__ int offset_of_second(const Tuple &whole) {
  using std::get;
  using cuda::std::get;
  return (const char *)&get<1>(whole) - (const char *)&whole;
}

CASE(tuples) {
  auto [whole, quarter, is_positive] = three(IN(0));
  OUT(whole), REAL(quarter), OUT(is_positive);
  int a, b;
  std::tie(a, b) = std::make_tuple(IN(1), IN(2));
  std::tie(a, b) = std::pair<int, int>(b, a + 1);
  OUT(a), OUT(b), OUT(std::tuple(a, b) < std::tuple(b, a)), OUT(std::apply([](int x, int y) { return x - y; }, std::tuple{a, b}));
  auto pair = cuda::std::make_tuple(a, (char)b);
  auto &[first, second] = pair;
  ++first;
  OUT(cuda::std::get<0>(pair)), OUT(second);
  OUT(offset_of_second(std::tuple<char, short, double>())), OUT(offset_of_second(cuda::std::tuple<char, char, int>()));
  const auto [start, end] = Span{IN(3), IN(4)};
  OUT(start), OUT(end);
}

CASE(arrays_and_algorithms) {
  std::array all = {IN(0), IN(1), IN(2), IN(3), IN(4)};
  constexpr std::array<int, 4> steps = {{-50, 0, 0, 50}};
  static_assert(steps.size() == 4 && steps[3] == 50 && std::accumulate(steps.begin(), steps.end(), 1) == 1);
  auto [x, y] = cuda::std::array<int, 2>{IN(5), IN(6)};
  OUT(x - y), OUT(all.back()), OUT(std::get<1>(all)), OUT(std::size(all));
  OUT(*std::max_element(all.begin(), all.end())), OUT(*std::min_element(all.begin(), all.end(), std::greater<int>()));
  OUT(std::count_if(all.begin(), all.end(), [](int each) { return each > 0; }));
  OUT(std::any_of(all.begin(), all.end(), [&](int each) { return each > x; }));
  static constexpr int sorted[] = {-50, 0, 0, 50};
  static_assert(std::upper_bound(sorted, sorted + 4, 0) - std::lower_bound(sorted, sorted + 4, -7) == 2);
  std::reverse(all.begin(), all.end());
  std::transform(all.begin(), all.end(), all.begin(), std::negate<int>());
  OUT(std::accumulate(all.begin(), all.end(), 1LL, std::multiplies<>())), OUT(all[0]);
  OUT(cuda::std::gcd(x, y)), OUT(cuda::std::lcm(x, y)), OUT(std::minmax(x, y).second);
}

CASE(complex_numbers) {
  const cuComplex a = make_cuComplex(IN(0), IN(1)), b = make_cuComplex(IN(2), IN(3));
  REAL(cuCrealf(cuCmulf(a, cuConjf(b)))), REAL(cuCimagf(cuCfmaf(a, b, cuCsubf(a, b))));
  REAL(cuCdiv(cuComplexFloatToDouble(a), make_cuDoubleComplex(2, -2)).x), REAL(cuCabs(make_cuDoubleComplex(0, IN(0))));
  const float sides[] = {2.0f * IN(0), 3.0f * IN(0), 6.0f * IN(0)};
  OUT(rintf(normf(3, sides)));
}

struct Tag {};
__global__ void takes_tuple(std::tuple<Tag, int>) {}

CASE(bytes_numbers_and_empty_elements) {
  std::byte bits{(unsigned char)BITS(0)};
  bits <<= 1;
  OUT(std::to_integer<int>((bits | std::byte{1}) ^ (~bits >> 2)));
  REAL(std::numbers::pi_v<float>), REAL(std::numbers::inv_sqrt3), REAL(std::numbers::log10e);
  std::tuple<Tag, int, float> mixed{Tag{}, IN(0), IN(1)};
  OUT(sizeof mixed), OUT(std::get<int>(mixed)), REAL(std::get<float>(mixed));
  std::pair deduced{IN(2), 0.5};
  OUT(deduced.first), OUT(std::is_trivially_copyable_v<decltype(deduced)>), OUT([]() consteval { return 3; }());
}
